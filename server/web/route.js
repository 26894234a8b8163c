// The start, the goal, and the path between them.
import { send } from "./api.js";
import { element, input, number, write } from "./dom.js";
import { FAILED_PATH, GOAL, GROUND, PATH, START, css } from "./palette.js";
import { camera, distance, redraw } from "./stage.js";
import { coalesce } from "./tasks.js";

/**
 * @typedef {import("./api.js").Point} Point
 * @typedef {{status: string, revision: number, cost: number, length: number, points: number[]}} Path
 */

const PIN_PIXELS = 8;

/** @type {Record<string, string | undefined>} */
const STATUS_WORDS = {
  FOUND: "Found",
  UNREACHABLE: "No way there",
  START_BLOCKED: "Start is blocked",
  GOAL_BLOCKED: "Goal is blocked",
};

/**
 * The centre of the open cell nearest to a place given as parts of the grid's size.
 * @param {import("./room.js").Room} room @param {number} across @param {number} down
 */
function openCellNear({ grid: { cols, rows }, costs }, across, down) {
  const stride = Math.ceil(Math.max(cols, rows) / 512);
  let [best, least] = [{ x: 0.5, y: 0.5 }, Infinity];
  for (let y = 0; y < rows; y += stride) {
    for (let x = 0; x < cols; x += stride) {
      const away = (x + 0.5 - across * cols) ** 2 + (y + 0.5 - down * rows) ** 2;
      if (costs[y * cols + x] && away < least) [best, least] = [{ x: x + 0.5, y: y + 0.5 }, away];
    }
  }
  return best;
}

/** @param {CanvasRenderingContext2D} context @param {Point} at @param {number} colour @param {number} radius in cells */
export function drawPin(context, at, colour, radius = 0) {
  const { x, y } = camera.toPixels(at);
  /** @type {[number, string][]} */
  const discs = [
    [Math.max(radius * camera.scale, PIN_PIXELS + 6), css(colour, 0.25)],
    [PIN_PIXELS + 1, css(GROUND)],
    [PIN_PIXELS - 1, css(colour)],
  ];
  for (const [size, fill] of discs) {
    context.beginPath();
    context.arc(x, y, size, 0, 2 * Math.PI);
    context.fillStyle = fill;
    context.fill();
  }
}

export class Route {
  /** @type {Float32Array} */
  #corners = new Float32Array();
  #isFound = false;
  #isShown = true;
  #find = coalesce(() => this.#request());

  /** @param {import("./room.js").Room} room @param {() => void} changed */
  constructor(room, changed) {
    this.room = room;
    this.changed = changed;
    this.from = openCellNear(room, 0.06, 0.12);
    this.to = openCellNear(room, 0.92, 0.86);
    write({ status: "", cost: "", length: "", time: "", revision: "" });
    input("radius").value = String(room.grid.radius / room.grid.cellSize);
    /** In world units. */
    this.radius = room.grid.radius;
    element("route").oninput = ({ target }) => {
      if (target instanceof HTMLSelectElement) room.profile = target.value;
      if (target === input("radius"))
        this.radius = room.round(input("radius").valueAsNumber * room.grid.cellSize);
      this.#moved();
    };
  }

  /** The fields of a request that say who walks. */
  get body() {
    return { radius: this.radius, profile: this.room.profile };
  }

  /** For changes that are not the user's. */
  refresh() {
    this.#find();
  }

  #moved() {
    this.#isShown = true;
    this.#find();
    this.changed();
    redraw();
  }

  /** @param {"from" | "to"} end @param {Point} at */
  move(end, { x, y }) {
    const { cols, rows } = this.room.grid;
    this[end] = {
      x: Math.min(Math.max(x, 0.01), cols - 0.01),
      y: Math.min(Math.max(y, 0.01), rows - 0.01),
    };
    this.#moved();
  }

  /** @param {Point} at */
  endAt(at) {
    const ends = /** @type {const} */ (["to", "from"]);
    return ends.find((end) => distance(this[end], at) * camera.scale < PIN_PIXELS * 2);
  }

  async #request() {
    const { room } = this;
    const [from, to] = [this.from, this.to].map((end) => Object.values(room.toWorld(end)).join());
    const query = {
      from,
      to,
      ...this.body,
      smooth: input("smooth").checked,
      partial: input("partial").checked,
    };
    const options = { query, signal: room.signal, shown: this.#isShown };
    this.#isShown = false;
    write({ "radius-value": this.radius ? number(this.radius) : "a point" });
    performance.clearResourceTimings();
    const started = performance.now();
    const response = await send("GET", `${room.path}/path`, options);
    /** @type {Path} */
    const path = await response.json();
    // The browser's own timing leaves out the time that this page spent drawing.
    const [timing] = performance.getEntriesByName(response.url);
    const milliseconds = timing?.duration ?? performance.now() - started;
    this.#corners = room.fromWorld(path.points);
    this.#isFound = path.status === "FOUND";
    element("status").classList.toggle("good", this.#isFound);
    write({
      status: STATUS_WORDS[path.status] ?? path.status,
      cost: path.points.length ? number(path.cost) : "–",
      length: path.points.length ? number(path.length) : "–",
      time: `${milliseconds.toFixed(1)} ms`,
      revision: number(path.revision),
    });
    redraw();
  }

  /** @param {CanvasRenderingContext2D} context */
  draw(context) {
    const radius = this.radius / this.room.grid.cellSize;
    const colour = this.#isFound ? PATH : FAILED_PATH;
    context.beginPath();
    for (let i = 0; i < this.#corners.length; i += 2) {
      const { x, y } = camera.toPixels({ x: this.#corners[i], y: this.#corners[i + 1] });
      context.lineTo(x, y);
    }
    context.lineCap = context.lineJoin = "round";
    for (const [lineWidth, alpha] of [
      [Math.max(9, 2 * radius * camera.scale), 0.18],
      [3, 1],
    ]) {
      Object.assign(context, { lineWidth, strokeStyle: css(colour, alpha) });
      context.stroke();
    }
    drawPin(context, this.from, START, radius);
    drawPin(context, this.to, GOAL, radius);
  }
}
