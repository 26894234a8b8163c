// A grid's agents. They are read and never stepped, except in the demo.
import { call } from "./api.js";
import { element, number, write } from "./dom.js";
import { AGENTS, css } from "./palette.js";
import { addDot, flushDots } from "./dots.js";
import { camera, redraw } from "./stage.js";
import { repeat } from "./tasks.js";
import { callForFields, floats, varints } from "./wire.js";

/**
 * @typedef {{tick: number, ids: number[], positions: Float32Array, radii: Float32Array}} CrowdState
 * @typedef {object} Interpolation A crowd's last two states, in cells, to interpolate between.
 * @property {CrowdState} state
 * @property {Float32Array} from
 * @property {Float32Array} to
 * @property {number} time
 * @property {number} duration
 * @property {boolean} [isOutdated] it must be read again, even at the same tick
 */

const MAX_CROWDS = 16;
const WATCH_MS = 50;
const IDLE_MS = 1000;
const MAX_INTERPOLATION_MS = 500;
const DEFAULT_RADIUS = 0.35;
const LARGEST_DOT = 2.5;
const FILLS = AGENTS.map((colour) => css(colour));

/**
 * For the methods that reply with a Crowd.
 * @param {Parameters<typeof callForFields>} request @returns {Promise<CrowdState>}
 */
export async function callForCrowd(...request) {
  const { numbers, runs } = await callForFields(...request);
  return {
    tick: numbers[2] ?? 0,
    ids: varints(runs[5]),
    positions: floats(runs[6]),
    radii: floats(runs[10]),
  };
}

export class Crowds {
  /** @type {Map<string, Interpolation>} */
  #interpolations = new Map();

  /** @param {import("./room.js").Room} room */
  constructor(room) {
    this.room = room;
    element("crowd").hidden = true;
  }

  watch() {
    const { path, signal } = this.room;
    write({ "crowd-note": "Shown as the room steps them." });
    repeat(signal, async () => {
      /** @type {{crowds: {name: string, tick: number}[]}} */
      const { crowds } = await call("GET", `${path}/crowds`, { signal });
      for (const name of this.#interpolations.keys())
        if (!crowds.some((crowd) => crowd.name === name)) this.show(name, undefined);
      for (const { name, tick } of crowds.slice(0, MAX_CROWDS)) {
        const seen = this.#interpolations.get(name);
        if (seen?.state.tick === tick && !seen.isOutdated) continue;
        this.show(
          name,
          await callForCrowd("GET", `${path}/crowds/${encodeURIComponent(name)}`, { signal }),
        );
      }
      return crowds.length ? WATCH_MS : IDLE_MS;
    });
  }

  /** For when the grid is new or has moved, so that the same tick may look different. */
  refresh() {
    for (const seen of this.#interpolations.values()) seen.isOutdated = true;
  }

  /** @param {string} name @param {CrowdState | undefined} state */
  show(name, state) {
    const before = this.#interpolations.get(name);
    if (state) {
      const [to, time] = [this.room.fromWorld(state.positions), performance.now()];
      const isSame =
        before?.to.length === to.length && state.ids.every((id, i) => id === before.state.ids[i]);
      const duration = Math.min(time - (before?.time ?? 0), MAX_INTERPOLATION_MS);
      this.#interpolations.set(name, { state, from: isSame ? before.to : to, to, time, duration });
    } else {
      this.#interpolations.delete(name);
    }
    const states = [...this.#interpolations.values()].map((each) => each.state);
    element("crowd").hidden = !states.length;
    write({
      agents: number(states.reduce((sum, { ids }) => sum + ids.length, 0)),
      tick: number(Math.max(0, ...states.map(({ tick }) => tick))),
    });
    redraw();
  }

  /** Returns false while they are moving. @param {CanvasRenderingContext2D} context */
  draw(context) {
    let isSettled = true;
    for (const interpolation of this.#interpolations.values()) {
      const part = Math.min(
        1,
        (performance.now() - interpolation.time) / (interpolation.duration || 1),
      );
      isSettled &&= part === 1;
      this.#drawAgents(context, interpolation, part);
    }
    flushDots(context);
    return isSettled;
  }

  /** @param {CanvasRenderingContext2D} context @param {Interpolation} interpolation @param {number} part */
  #drawAgents(context, { state: { ids, radii }, from, to }, part) {
    const { scale, width, height } = camera;
    for (let i = 0; i < ids.length; i++) {
      const size = Math.max(0.8, (radii[i] / this.room.grid.cellSize || DEFAULT_RADIUS) * scale);
      const x = camera.x + (from[2 * i] + (to[2 * i] - from[2 * i]) * part) * scale;
      const y = camera.y + (from[2 * i + 1] + (to[2 * i + 1] - from[2 * i + 1]) * part) * scale;
      if (x < -size || y < -size || x > width + size || y > height + size) continue;
      if (size < LARGEST_DOT) {
        addDot(x, y, size * 0.9, AGENTS[ids[i] % AGENTS.length]);
      } else {
        context.fillStyle = FILLS[ids[i] % FILLS.length];
        context.beginPath();
        context.arc(x, y, size, 0, 2 * Math.PI);
        context.fill();
      }
    }
  }
}
