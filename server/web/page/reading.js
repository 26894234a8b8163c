// Everything that the page shows of the daemon is a Reading, which is in one of four states:
//
//   loading  there is no answer yet
//   current  the last answer still holds
//   old      the next answer is overdue, or what this reading rests on is not current
//   failed   the last attempt failed, and is being repeated
//
// This file shows the states: on each reading's panel, and in one notice above the map.
import { clearError, element, messageOf, write } from "./dom.js";
import { sleep } from "./tasks.js";

/** @typedef {"current" | "loading" | "old" | "failed"} State */

/**
 * @template T
 * @typedef {object} ReadingOptions
 * @property {AbortSignal} signal ends the reading
 * @property {string} [panel] the id of the element that carries its state
 * @property {{state: State}} [parent]
 * @property {(signal: AbortSignal) => Promise<T>} read
 * @property {(value: T | undefined) => void} [show] gets `undefined` when there is no answer
 * @property {number} [rest] the least milliseconds between two reads
 * @property {(took: number) => number} [poll] for what no event reports: the milliseconds from the
 *   start of one read to that of the next
 */

/** How long an answer may take before the last one counts as old: after a change, and in a poll. */
const [PATIENCE_MS, POLL_PATIENCE_MS] = [500, 2000];
const RETRY_MS = 1000;
const CHECK_MS = 100;

/** @type {Record<State, string>} from the best to the worst */
const STATE_WORDS = { current: "", loading: "Loading…", old: "Old", failed: "Failed" };
const STATES = Object.keys(STATE_WORDS);

/** @type {Set<{state: State, error: string, panel?: string, retry: () => void}>} */
const readings = new Set();

/** @template T */
export class Reading {
  /** @type {T | undefined} */
  value;
  error = "";
  #options;
  #hasAnswer = false;
  #isRunning = false;
  #attempt = new AbortController();
  #timer = 0;
  /** When an answer is due, for the read that is yet to begin and for the one under way. */
  #nextDue = Infinity;
  #due = Infinity;

  /** It starts reading at once. @param {ReadingOptions<T>} options */
  constructor(options) {
    this.#options = options;
    this.panel = options.panel;
    if (options.signal.aborted) return;
    readings.add(this);
    options.signal.addEventListener("abort", () => {
      readings.delete(this);
      this.#attempt.abort();
    });
    queueMicrotask(() => this.restart());
  }

  /** @returns {State} */
  get state() {
    if (this.error) return "failed";
    if (!this.#hasAnswer) return "loading";
    const isOverdue = performance.now() > Math.min(this.#due, this.#nextDue);
    return isOverdue || (this.#options.parent?.state ?? "current") !== "current"
      ? "old"
      : "current";
  }

  /** The answer may have changed. Any number of calls during a read cause one more read. */
  refresh(patience = PATIENCE_MS) {
    this.#nextDue = Math.min(this.#nextDue, performance.now() + patience);
    if (!this.#isRunning) this.#run();
  }

  /** Gives up the read under way, and begins another. */
  retry() {
    this.#attempt.abort();
    this.refresh();
  }

  /** The question is another one, so the last answer goes. */
  restart() {
    if (this.#options.signal.aborted) return;
    [this.value, this.error, this.#hasAnswer] = [undefined, "", false];
    this.#options.show?.(undefined);
    this.retry();
    showStates();
  }

  async #run() {
    const { signal, rest, poll } = this.#options;
    this.#isRunning = true;
    clearTimeout(this.#timer);
    let [started, took] = [0, 0];
    while (this.#nextDue < Infinity && !signal.aborted) {
      while (document.hidden && !signal.aborted) await sleep(250);
      started = performance.now();
      if (!signal.aborted) await this.#readOnce();
      took = performance.now() - started;
      if (rest) await sleep(rest);
    }
    this.#isRunning = false;
    if (signal.aborted || !(this.error || poll)) return;
    const wait = this.error || !poll ? RETRY_MS : started + poll(took) - performance.now();
    this.#timer = setTimeout(() => this.refresh(POLL_PATIENCE_MS), wait);
  }

  async #readOnce() {
    const { signal } = (this.#attempt = new AbortController());
    [this.#due, this.#nextDue] = [Math.min(this.#due, this.#nextDue), Infinity];
    try {
      const value = await this.#options.read(signal);
      signal.throwIfAborted();
      const hadFailed = Boolean(this.error);
      [this.value, this.error, this.#hasAnswer, this.#due] = [value, "", true, Infinity];
      this.#options.show?.(value);
      if (hadFailed) recover();
    } catch (error) {
      if (!signal.aborted) this.error = messageOf(error);
    }
    showStates();
  }
}

/** When one reading works again, the others are likely to. */
function recover() {
  clearError();
  for (const reading of readings) if (reading.error) reading.retry();
}

/** @type {Map<string, State>} by the ids of the panels */
let shown = new Map();

/** @param {string} id @param {State} state */
function showPanel(id, state) {
  element(id).dataset.state = state;
  const label = element(id).querySelector(".state");
  if (label) label.textContent = STATE_WORDS[state];
  document.dispatchEvent(new Event("readingstate"));
}

function showStates() {
  /** @type {Map<string, State>} */
  const worst = new Map();
  for (const { panel, state } of readings)
    if (panel && STATES.indexOf(state) >= STATES.indexOf(worst.get(panel) ?? "current"))
      worst.set(panel, state);
  for (const id of shown.keys()) if (!worst.has(id)) showPanel(id, "current");
  for (const [id, state] of worst) if (shown.get(id) !== state) showPanel(id, state);
  shown = worst;
  const errors = new Set([...readings].map(({ error }) => error).filter(Boolean));
  const waiting = worst.get("stage") === "old" ? "Waiting for the daemon. The map may be old." : "";
  write({ "trouble-text": [...errors].join("\n") || waiting });
  element("trouble").hidden = !errors.size && !waiting;
}

setInterval(showStates, CHECK_MS);
element("retry").onclick = () => {
  for (const reading of readings) if (reading.state !== "current") reading.retry();
};

/** The opacity for drawing a reading's answer. @param {{state: State}} reading */
export const opacityOf = ({ state }) => (state === "current" ? 1 : 0.35);

/** A poll that leaves the daemon and the page alone most of the time. @param {number} period */
export const every = (period) => (/** @type {number} */ took) => Math.max(period, 4 * took);
