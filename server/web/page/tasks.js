// Pacing the changes that the page sends, so that it has only one of a kind in flight.
import { clearError, showError } from "./dom.js";

/** @param {number} milliseconds */
export const sleep = (milliseconds) => new Promise((wake) => setTimeout(wake, milliseconds));

/**
 * Returns a function that runs `work`. Any number of calls during a run cause one more run.
 * @param {() => Promise<void>} work
 */
export function coalesce(work) {
  let isRunning = false;
  let isWanted = false;
  return async () => {
    isWanted = true;
    if (isRunning) return;
    isRunning = true;
    while (isWanted) {
      isWanted = false;
      await work().then(clearError, showError);
    }
    isRunning = false;
  };
}
