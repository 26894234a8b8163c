// The start, the goal, and the path between them.
import { PIN_PIXELS, drawPin, pointsOf, stroke, trace, traceLeap } from "../canvas/pen.js";
import { camera, distance, redraw } from "../canvas/stage.js";
import { send } from "../net/api.js";
import { hasRequestAbout } from "../net/curl.js";
import { element, input, number, write } from "../page/dom.js";
import { FAILED_PATH, GOAL, PATH, START } from "../page/palette.js";
import { Reading, opacityOf } from "../page/reading.js";

/**
 * @typedef {import("../net/api.js").Point} Point
 * @typedef {object} Path
 * @property {string} status
 * @property {number} revision
 * @property {number} cost
 * @property {number} length
 * @property {number[]} points
 * @property {{leg: number}[]} links
 * @property {number} milliseconds
 * @typedef {object} Choices What the user has set for one grid.
 * @property {Point} from
 * @property {Point} to
 * @property {number} [radius] in cells; without one, the grid's default applies
 */

/** @type {Record<string, string | undefined>} */
const STATUS_WORDS = {
  FOUND: "Found",
  UNREACHABLE: "No way there",
  START_BLOCKED: "Start is blocked",
  GOAL_BLOCKED: "Goal is blocked",
};

/** @type {Map<string, Choices>} by the grid's name, so that they outlast loading its map again */
const choicesByGrid = new Map();

/**
 * The centre of the open cell nearest to a place given as parts of the grid's size.
 * @param {import("./room.js").Room} room @param {number} across @param {number} down
 */
function openCellNear({ layout, costs }, across, down) {
  const { cols, rows } = layout;
  const stride = Math.ceil(Math.max(cols, rows) / 512);
  let [best, least] = [{ col: 0, row: 0 }, Infinity];
  for (let row = 0; row < rows; row += stride) {
    for (let col = 0; col < cols; col += stride) {
      const away = (col + 0.5 - across * cols) ** 2 + (row + 0.5 - down * rows) ** 2;
      if (costs[row * cols + col] && away < least) [best, least] = [{ col, row }, away];
    }
  }
  return layout.centre(best);
}

/** @param {import("./room.js").Room} room @returns {Choices} */
function choicesFor(room) {
  const { from, to, radius } = choicesByGrid.get(room.name) ?? {};
  const choices = {
    from: from && room.layout.indexAt(from) >= 0 ? from : openCellNear(room, 0.06, 0.12),
    to: to && room.layout.indexAt(to) >= 0 ? to : openCellNear(room, 0.92, 0.86),
    radius,
  };
  choicesByGrid.set(room.name, choices);
  return choices;
}

/** @param {Path} [path] */
function showPath(path) {
  const hasPoints = path?.points.length;
  element("status").classList.toggle("good", path?.status === "FOUND");
  write({
    status: path ? (STATUS_WORDS[path.status] ?? path.status) : "",
    cost: hasPoints ? number(path.cost) : "–",
    length: hasPoints ? number(path.length) : "–",
    time: path ? `${path.milliseconds.toFixed(1)} ms` : "–",
    revision: path ? number(path.revision) : "–",
  });
  redraw();
}

export class Route {
  #isShown;

  /** @param {import("./room.js").Room} room @param {() => void} changed */
  constructor(room, changed) {
    this.room = room;
    this.changed = changed;
    this.choices = choicesFor(room);
    this.#isShown = !hasRequestAbout(room.path);
    /** @type {Reading<Path>} */
    this.reading = new Reading({
      ...room.dependent("route"),
      read: (signal) => this.#findPath(signal),
      show: showPath,
    });
    element("route").oninput = ({ target }) => {
      if (target === element("profile"))
        room.profile = /** @type {HTMLSelectElement} */ (target).value;
      if (target === input("radius")) this.choices.radius = input("radius").valueAsNumber;
      this.#moved();
    };
    element("radius-reset").onclick = () => {
      this.choices.radius = undefined;
      this.#moved();
    };
    this.#showControls();
  }

  /** The fields of a request that say who walks. */
  get body() {
    const { room, choices } = this;
    const own = choices.radius === undefined ? undefined : choices.radius * room.grid.cellSize;
    return {
      radius: own === undefined ? room.grid.radius : room.round(own),
      profile: room.profile,
    };
  }

  /** The fields of a request that give the two ends. */
  get ends() {
    const { from, to } = this.choices;
    const [start, goal] = [from, to].map((end) => Object.values(this.room.toWorld(end)).join());
    return { from: start, to: goal };
  }

  get #margin() {
    const cells = input("smooth").checked ? input("margin").valueAsNumber : 0;
    return this.room.round(cells * this.room.grid.cellSize);
  }

  #showControls() {
    const [{ radius }, turnCost] = [this.body, input("turn-cost").valueAsNumber];
    input("radius").value = String(radius / this.room.grid.cellSize);
    input("margin").disabled = !input("smooth").checked;
    element("radius-reset").hidden = this.choices.radius === undefined;
    write({
      "radius-value": radius ? number(radius) : "a point",
      "margin-value": input("smooth").checked ? number(this.#margin) : "–",
      "turn-cost-value": number(turnCost),
    });
  }

  refresh() {
    this.#showControls();
    this.reading.refresh();
  }

  #moved() {
    this.#isShown = true;
    this.refresh();
    this.changed();
    redraw();
  }

  /** @param {"from" | "to"} end @param {Point} at */
  move(end, { x, y }) {
    const { width, height } = this.room.layout;
    this.choices[end] = {
      x: Math.min(Math.max(x, 0.01), width - 0.01),
      y: Math.min(Math.max(y, 0.01), height - 0.01),
    };
    this.#moved();
  }

  /** @param {Point} at */
  endAt(at) {
    const ends = /** @type {const} */ (["to", "from"]);
    return ends.find((end) => distance(this.choices[end], at) * camera.scale < PIN_PIXELS * 2);
  }

  /** @param {AbortSignal} signal @returns {Promise<Path>} */
  async #findPath(signal) {
    const [margin, turnCost] = [this.#margin, input("turn-cost").valueAsNumber];
    const query = {
      ...this.ends,
      ...this.body,
      smooth: input("smooth").checked,
      partial: input("partial").checked,
      ...(margin ? { margin } : {}),
      ...(turnCost ? { turnCost } : {}),
    };
    const options = { query, signal, shown: this.#isShown };
    this.#isShown = false;
    performance.clearResourceTimings();
    const started = performance.now();
    const response = await send("GET", `${this.room.path}/path`, options);
    const path = await response.json();
    // The browser's own timing leaves out the time that this page spent drawing.
    const [timing] = performance.getEntriesByName(response.url);
    return { ...path, milliseconds: timing?.duration ?? performance.now() - started };
  }

  /** @param {CanvasRenderingContext2D} context */
  draw(context) {
    const radius = this.body.radius / this.room.grid.cellSize;
    context.globalAlpha = opacityOf(this.reading);
    if (this.reading.value) this.#drawPath(context, this.reading.value, radius);
    context.globalAlpha = 1;
    drawPin(context, this.choices.from, START, radius);
    drawPin(context, this.choices.to, GOAL, radius);
  }

  /** @param {CanvasRenderingContext2D} context @param {Path} path @param {number} radius */
  #drawPath(context, { status, points, links }, radius) {
    const colour = status === "FOUND" ? PATH : FAILED_PATH;
    const corners = pointsOf(this.room.fromWorld(points));
    const starts = [0, ...links.map(({ leg }) => leg + 1)];
    const traceWalks = () =>
      starts.forEach((start, i) => trace(context, corners.slice(start, starts[i + 1])));
    const width = Math.max(9, 2 * radius * camera.scale);
    stroke(context, { colour, width, alpha: 0.18 }, traceWalks);
    stroke(context, { colour, width: 3 }, traceWalks);
    stroke(context, { colour, width: 3, isDashed: true }, () => {
      for (const { leg } of links) traceLeap(context, corners[leg], corners[leg + 1]);
    });
  }
}
