// A grid's agents. They are read and never stepped, except in the demo.
import { addDot, flushDots } from "../canvas/dots.js";
import { camera, redraw } from "../canvas/stage.js";
import { call, hasCode } from "../net/api.js";
import { callForMessage } from "../net/wire.js";
import { element, number, write } from "../page/dom.js";
import { AGENTS, PATH, WALL, css } from "../page/palette.js";
import { Reading } from "../page/reading.js";

/**
 * @typedef {import("../net/api.js").Point} Point
 * @typedef {{tick: number, ids: number[], positions: Float32Array, heights: Float32Array, radii: Float32Array}} CrowdState
 * @typedef {object} Motion A crowd's last two states, as positions to interpolate between.
 * @property {CrowdState} state
 * @property {Float64Array} from
 * @property {Float64Array} to
 * @property {number} time
 * @property {number} duration
 */

const WATCH_MS = 50;
/** A crowd may be replaced by another at the same tick, so it is read this often at least. */
const IDLE_MS = 1000;
const MAX_INTERPOLATION_MS = 500;
const DEFAULT_RADIUS = 0.35;
const LARGEST_DOT = 2.5;
const FILLS = new Map([...AGENTS, PATH, WALL].map((colour) => [colour, css(colour)]));

/**
 * For the methods that reply with a Crowd.
 * @param {Parameters<typeof callForMessage>} request @returns {Promise<CrowdState>}
 */
export async function callForCrowd(...request) {
  const reply = await callForMessage(...request);
  return {
    tick: reply.unsigned(2),
    ids: reply.varints(5),
    positions: reply.floats(6),
    heights: reply.floats(9),
    radii: reply.floats(10),
  };
}

/** How far a crowd is on its way to its last state, from 0 to 1. @param {Motion} motion */
const progressOf = ({ time, duration }) =>
  Math.min(1, (performance.now() - time) / (duration || 1));

export class Crowds {
  /** @type {Map<string, Motion>} */
  #motions = new Map();
  /** @type {Set<number>} the ids that are drawn as selected */
  selected = new Set();

  /** @param {import("../grid/room.js").Room} room */
  constructor(room) {
    this.room = room;
    this.#showCounts();
  }

  /** Follows all the grid's crowds. @returns {Reading<void>} */
  watch() {
    write({ "crowd-note": "Shown as the room steps them. Click on one to see what it is doing." });
    return new Reading({
      ...this.room.dependent("crowd"),
      read: (signal) => this.#readAll(signal),
      poll: () => (this.#motions.size ? WATCH_MS : IDLE_MS),
    });
  }

  /** @param {AbortSignal} signal */
  async #readAll(signal) {
    const path = `${this.room.path}/crowds`;
    /** @type {{crowds: {name: string, tick: number}[]}} */
    const { crowds } = await call("GET", path, { signal });
    const names = new Set(crowds.map(({ name }) => name));
    for (const name of this.#motions.keys()) if (!names.has(name)) this.show(name, undefined);
    const reads = crowds.map(async ({ name, tick }) => {
      const seen = this.#motions.get(name);
      if (seen?.state.tick === tick && performance.now() - seen.time < IDLE_MS) return;
      const state = await callForCrowd("GET", `${path}/${encodeURIComponent(name)}`, {
        signal,
      }).catch((error) => (hasCode(error, "not_found") ? undefined : Promise.reject(error)));
      if (!signal.aborted) this.show(name, state);
    });
    await Promise.all(reads);
  }

  /** For when the grid's window may have moved. */
  refresh() {
    for (const motion of this.#motions.values()) {
      const to = this.room.fromWorld(motion.state.positions);
      if (to[0] !== motion.to[0] || to[1] !== motion.to[1]) motion.from = motion.to = to;
    }
  }

  /** @param {string} name @param {CrowdState | undefined} state */
  show(name, state) {
    const before = this.#motions.get(name);
    if (state) {
      const [to, time] = [this.room.fromWorld(state.positions), performance.now()];
      const isLater =
        before?.to.length === to.length &&
        state.tick > before.state.tick &&
        state.ids.every((id, i) => id === before.state.ids[i]);
      const duration = isLater ? Math.min(time - before.time, MAX_INTERPOLATION_MS) : 0;
      this.#motions.set(name, { state, from: isLater ? before.to : to, to, time, duration });
    } else {
      this.#motions.delete(name);
    }
    this.#showCounts();
    redraw();
  }

  #showCounts() {
    const states = [...this.#motions.values()].map((each) => each.state);
    element("crowd").hidden = !states.length;
    write({
      "agents-title": states.length > 1 ? `In ${number(states.length)} crowds` : "Agents",
      agents: number(states.reduce((sum, { ids }) => sum + ids.length, 0)),
      tick: number(states.reduce((latest, { tick }) => Math.max(latest, tick), 0)),
    });
  }

  /** An agent as it is drawn. @param {Motion} motion @param {number} i @param {number} part */
  #body({ state, from, to }, i, part) {
    return {
      x: from[2 * i] + (to[2 * i] - from[2 * i]) * part,
      y: from[2 * i + 1] + (to[2 * i + 1] - from[2 * i + 1]) * part,
      radius: state.radii[i] / this.room.grid.cellSize || DEFAULT_RADIUS,
    };
  }

  /** @param {{crowd: string, id: number}} agent */
  bodyOf({ crowd, id }) {
    const motion = this.#motions.get(crowd);
    const index = motion?.state.ids.indexOf(id) ?? -1;
    return motion && index >= 0 ? this.#body(motion, index, progressOf(motion)) : undefined;
  }

  /** Every agent, as it is drawn. */
  *bodies() {
    for (const [crowd, motion] of this.#motions) {
      const part = progressOf(motion);
      for (const [i, id] of motion.state.ids.entries())
        yield { crowd, id, body: this.#body(motion, i, part) };
    }
  }

  /** The agent at a position, or within some pixels of it. @param {Point} at @param {number} pixels */
  agentAt(at, pixels) {
    let [nearest, least] = [
      /** @type {{crowd: string, id: number} | undefined} */ (undefined),
      Infinity,
    ];
    for (const { crowd, id, body } of this.bodies()) {
      const away = Math.hypot(body.x - at.x, body.y - at.y);
      if (away < least && away < Math.max(body.radius, pixels / camera.scale))
        [nearest, least] = [{ crowd, id }, away];
    }
    return nearest;
  }

  /** Returns false while they are moving. @param {CanvasRenderingContext2D} context */
  draw(context) {
    let isSettled = true;
    for (const motion of this.#motions.values()) {
      const part = progressOf(motion);
      isSettled &&= part === 1;
      this.#drawAgents(context, motion, part);
    }
    flushDots(context);
    return isSettled;
  }

  /** @param {CanvasRenderingContext2D} context @param {Motion} motion @param {number} part */
  #drawAgents(context, motion, part) {
    const [{ scale, width, height }, { ids }] = [camera, motion.state];
    for (let i = 0; i < ids.length; i++) {
      const body = this.#body(motion, i, part);
      const [x, y] = [camera.x + body.x * scale, camera.y + body.y * scale];
      const size = Math.max(0.8, body.radius * scale);
      if (x < -size || y < -size || x > width + size || y > height + size) continue;
      const own = this.selected.has(ids[i]) ? PATH : AGENTS[ids[i] % AGENTS.length];
      const colour = this.room.isOnFloor(body, motion.state.heights[i]) ? own : WALL;
      if (size < LARGEST_DOT) {
        addDot(x, y, size * 0.9, colour);
      } else {
        context.fillStyle = FILLS.get(colour) ?? "";
        context.beginPath();
        context.arc(x, y, size, 0, 2 * Math.PI);
        context.fill();
      }
    }
  }
}
