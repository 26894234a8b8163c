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
 * @property {number[]} heights
 * @property {{leg: number}[]} links
 * @property {number} milliseconds
 * @typedef {Point & {height?: number}} End The height tells floors apart.
 * @typedef {object} Choices What the user has set for one grid.
 * @property {End} from
 * @property {End} to
 * @property {number} [radius] in cells; without one, the grid's default applies
 */

const OTHER_FLOOR_OPACITY = 0.35;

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
function openCellNear(room, across, down) {
  const { layout, costs } = room;
  const { cols, rows } = layout;
  const stride = Math.ceil(Math.max(cols, rows) / 512);
  let [best, least] = [{ col: 0, row: 0 }, Infinity];
  for (let row = 0; row < rows; row += stride) {
    for (let col = 0; col < cols; col += stride) {
      const away = (col + 0.5 - across * cols) ** 2 + (row + 0.5 - down * rows) ** 2;
      if (costs[row * cols + col] && away < least) [best, least] = [{ col, row }, away];
    }
  }
  return { ...layout.centre(best), height: room.heightAt(layout.centre(best)) };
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
      if (target === element("floor"))
        room.floor = Number(/** @type {HTMLSelectElement} */ (target).value);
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

  /** The fields of a request that give the two ends. @returns {Record<string, string | number>} */
  get ends() {
    const fields = /** @type {const} */ (["from", "to"]).flatMap((name) => {
      const [{ x, y }, { height }] = [this.room.toWorld(this.choices[name]), this.choices[name]];
      if (height === undefined) return [[name, `${x},${y}`]];
      return Object.entries({ x, y, height: this.room.round(height) }).map(([part, value]) => [
        `${name}.${part}`,
        value,
      ]);
    });
    return Object.fromEntries(fields);
  }

  get #margin() {
    const cells = input("margin").disabled ? 0 : input("margin").valueAsNumber;
    return this.room.round(cells * this.room.grid.cellSize);
  }

  get #turnCost() {
    return input("turn-cost").disabled ? 0 : input("turn-cost").valueAsNumber;
  }

  /** A control is disabled where the daemon would refuse its option. */
  #showControls() {
    const [{ radius }, { grid, layout, floorCount }] = [this.body, this.room];
    input("radius").max = layout.isHexagonal ? "0.5" : "4";
    input("radius").value = String(radius / grid.cellSize);
    input("margin").disabled = !input("smooth").checked || layout.isHexagonal;
    input("turn-cost").disabled = floorCount > 1;
    element("radius-reset").hidden = this.choices.radius === undefined;
    write({
      "radius-value": radius ? number(radius) : "a point",
      "margin-value": input("margin").disabled ? "–" : number(this.#margin),
      "turn-cost-value": input("turn-cost").disabled ? "–" : number(this.#turnCost),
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
    const at = {
      x: Math.min(Math.max(x, 0.01), width - 0.01),
      y: Math.min(Math.max(y, 0.01), height - 0.01),
    };
    this.choices[end] = { ...at, height: this.room.heightAt(at) ?? this.choices[end].height };
    this.#moved();
  }

  /** @param {Point} at */
  endAt(at) {
    const ends = /** @type {const} */ (["to", "from"]);
    return ends.find((end) => distance(this.choices[end], at) * camera.scale < PIN_PIXELS * 2);
  }

  /** @param {AbortSignal} signal @returns {Promise<Path>} */
  async #findPath(signal) {
    const [margin, turnCost] = [this.#margin, this.#turnCost];
    const query = {
      ...this.ends,
      ...this.body,
      smooth: input("smooth").checked,
      partial: input("partial").checked,
      ...(this.room.floorCount > 1 ? { followGround: true } : {}),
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
    for (const end of [this.choices.from, this.choices.to]) {
      context.globalAlpha = this.room.isOnFloor(end, end.height) ? 1 : OTHER_FLOOR_OPACITY;
      drawPin(context, end, end === this.choices.from ? START : GOAL, radius);
    }
    context.globalAlpha = 1;
  }

  /** @param {CanvasRenderingContext2D} context @param {Path} path @param {number} radius */
  #drawPath(context, { status, points, heights, links }, radius) {
    const colour = status === "FOUND" ? PATH : FAILED_PATH;
    const corners = pointsOf(this.room.fromWorld(points));
    const leaps = new Set(links.map(({ leg }) => leg));
    const walks = corners
      .slice(1)
      .flatMap((to, leg) => (leaps.has(leg) ? [] : [{ from: corners[leg], to, leg }]));
    const pieces = walks.flatMap(({ from, to, leg }) =>
      this.#splitByFloor({ ...from, height: heights[leg] }, { ...to, height: heights[leg + 1] }),
    );
    /** @param {boolean} onFloor */
    const traceWalks = (onFloor) => () => {
      for (const { ends, isOnFloor } of pieces) if (isOnFloor === onFloor) trace(context, ends);
    };
    const width = Math.max(9, 2 * radius * camera.scale);
    stroke(context, { colour, width, alpha: 0.18 }, traceWalks(true));
    stroke(context, { colour, width: 3 }, traceWalks(true));
    stroke(context, { colour, width: 2, alpha: OTHER_FLOOR_OPACITY }, traceWalks(false));
    stroke(context, { colour, width: 3, isDashed: true }, () => {
      for (const leg of leaps) traceLeap(context, corners[leg], corners[leg + 1]);
    });
  }

  /** A leg may leave the floor on view, so it is judged a cell at a time. @param {Required<End>} from @param {Required<End>} to */
  #splitByFloor(from, to) {
    if (this.room.floorCount === 1) return [{ ends: [from, to], isOnFloor: true }];
    const count = Math.ceil(distance(from, to));
    /** @param {number} step */
    const at = (step) => ({
      x: from.x + ((to.x - from.x) * step) / count,
      y: from.y + ((to.y - from.y) * step) / count,
      height: from.height + ((to.height - from.height) * step) / count,
    });
    return Array.from({ length: count }, (_, i) => ({
      ends: [at(i), at(i + 1)],
      isOnFloor: this.room.isOnFloor(at(i + 0.5), at(i + 0.5).height),
    }));
  }
}
