// Pacing the page's requests, so that it never has more than one of a kind in flight.
import { showError } from "./dom.js";

/** @param {number} milliseconds */
export const sleep = (milliseconds) => new Promise((wake) => setTimeout(wake, milliseconds));

/**
 * Returns a function that runs `work`. Any number of calls during a run cause one more run.
 * @param {() => Promise<void>} work
 * @param {number} rest milliseconds between runs
 */
export function coalesce(work, rest = 0) {
  let isRunning = false;
  let isWanted = false;
  return async () => {
    isWanted = true;
    if (isRunning) return;
    isRunning = true;
    while (isWanted) {
      isWanted = false;
      await work().catch(showError);
      if (rest) await sleep(rest);
    }
    isRunning = false;
  };
}

/**
 * Waits until the tab is shown, and gives a signal that also ends when it is hidden. A browser has
 * six connections to a host for all its tabs, so hidden ones must not hold any.
 * @param {AbortSignal} signal
 */
export async function whileShown(signal) {
  while (document.hidden && !signal.aborted) await sleep(250);
  signal.throwIfAborted();
  const hiding = new AbortController();
  document.onvisibilitychange = () => hiding.abort();
  return AbortSignal.any([signal, hiding.signal]);
}

/**
 * Runs `work` until the signal, and not while the tab is hidden.
 * @param {AbortSignal} signal
 * @param {() => Promise<number>} work gives the milliseconds from its start to its next
 */
export async function repeat(signal, work) {
  while (!signal.aborted) {
    const started = performance.now();
    const period = document.hidden ? 250 : await work().catch((error) => (showError(error), 1000));
    await sleep(period - (performance.now() - started));
  }
}
