// The demo: a grid of the page's own, with a crowd that the page steps and the user commands.
import { drawPin, stroke, trace } from "../canvas/pen.js";
import { camera, distance } from "../canvas/stage.js";
import { call, gridPath, hasCode } from "../net/api.js";
import { chosen, element, number, write } from "../page/dom.js";
import { GOAL, PATH } from "../page/palette.js";
import { Reading } from "../page/reading.js";
import { callForCrowd } from "./crowd.js";
import { AGENT_COUNT, COLS, ROWS, landscape, muster } from "./demo-map.js";

/** @typedef {import("../net/api.js").Point} Point */

const TICK_MS = 50;
const CROWD = "runners";
const SMALLEST_BOX_PIXELS = 5;
/** The most that the daemon takes in one formation. */
const MAX_SELECTED = 16384;
const [NAME_KEY, GOAL_KEY] = ["navd-demo", "navd-demo-goal"];

/** Each tab has its own, so that two do not step one crowd. It outlasts a reload. */
export const DEMO_NAME =
  sessionStorage.getItem(NAME_KEY) ?? `crowd-demo-${Math.random().toString(36).slice(2, 6)}`;

export async function createDemo() {
  const path = gridPath(DEMO_NAME);
  sessionStorage.setItem(NAME_KEY, DEMO_NAME);
  sessionStorage.removeItem(GOAL_KEY);
  await call("PUT", path, { json: { cols: COLS, rows: ROWS, ttlSeconds: 120 } });
  await call("POST", `${path}/edit`, { json: { ops: landscape() } });
}

/** Steps the crowd towards the route's goal, until the room is left. */
export class Demo {
  /** @type {number | undefined} the crowd's tick, if it is known */
  #tick;
  /** @type {Point | undefined} where the field leads */
  #goal;
  /** @type {object[]} for the next step */
  #commands = [];
  /** @type {{from: Point, to: Point} | undefined} */
  #box;

  /** @param {import("../grid/route.js").Route} route @param {import("./crowd.js").Crowds} crowds */
  constructor(route, crowds) {
    this.route = route;
    this.crowds = crowds;
    this.path = `${route.room.path}/crowds/${CROWD}`;
    const saved = sessionStorage.getItem(GOAL_KEY);
    route.choices.to = saved ? JSON.parse(saved) : { x: COLS / 2, y: ROWS / 2 };
    if (saved) this.#goal = route.choices.to;
    /** @type {Reading<void>} */
    this.reading = new Reading({
      ...route.room.dependent("crowd"),
      read: (signal) => this.#advance({ signal, renews: true }),
      poll: () => TICK_MS,
    });
    element("deselect").onclick = () => this.#select([]);
    const onKey = (/** @type {KeyboardEvent} */ { key }) => key === "Escape" && this.#select([]);
    document.addEventListener("keydown", onKey, { signal: route.room.signal });
    this.#select([]);
  }

  /** Goes on with the grid's crowd, or makes one. @param {import("../net/api.js").Options} options */
  async #join(options) {
    const found = await callForCrowd("GET", this.path, options).catch((error) =>
      hasCode(error, "not_found") ? undefined : Promise.reject(error),
    );
    if (found?.tick) return found.tick;
    await call("PUT", this.path, { ...options, json: {} });
    [this.#commands, this.#goal] = [muster(this.route.room), undefined];
    return 0;
  }

  /** @param {import("../net/api.js").Options} options */
  async #rally(options) {
    const {
      room,
      choices: { to },
    } = this.route;
    const json = { goals: [{ at: room.toWorld(to) }], radius: 0.35, snap: 20 };
    await call("PUT", `${room.path}/fields/rally`, { ...options, json, shown: true });
    this.#commands.push({ follow: { ids: [...Array(AGENT_COUNT).keys()], field: "rally" } });
    sessionStorage.setItem(GOAL_KEY, JSON.stringify((this.#goal = to)));
  }

  /** A step that fails may or may not have happened, so the next one asks for the tick. @param {import("../net/api.js").Options} options */
  async #advance(options) {
    const tick = this.#tick ?? (await this.#join(options));
    this.#tick = undefined;
    if (this.#goal !== this.route.choices.to) await this.#rally(options);
    const started = performance.now();
    const json = { tick: tick + 1, dt: TICK_MS / 1000, commands: this.#commands.splice(0) };
    const shown = json.commands.some((command) => "moveTo" in command);
    const state = await callForCrowd("POST", `${this.path}/step`, { ...options, json, shown });
    options.signal?.throwIfAborted();
    this.crowds.show(CROWD, state);
    this.#tick = tick + 1;
    const time = Math.round(performance.now() - started);
    if (tick % 10 === 0) write({ "crowd-note": `A tick is one request, which took ${time} ms.` });
  }

  /** @param {number[]} ids */
  #select(ids) {
    this.crowds.selected = new Set(ids.slice(0, MAX_SELECTED));
    document.body.classList.toggle("has-selection", ids.length > 0);
    write({ selected: number(this.crowds.selected.size) });
  }

  /** @param {Point} from @returns {import("../canvas/stage.js").Drag} */
  beginSelecting(from) {
    const end = () => {
      const to = this.#box?.to;
      this.#box = undefined;
      if (!to || distance(from, to) * camera.scale < SMALLEST_BOX_PIXELS) return;
      /** @param {Point} at */
      const isInside = ({ x, y }) =>
        (x - from.x) * (x - to.x) <= 0 && (y - from.y) * (y - to.y) <= 0;
      this.#select(
        [...this.crowds.bodies()].filter(({ body }) => isInside(body)).map(({ id }) => id),
      );
    };
    return { move: (to) => (this.#box = { from, to }), end };
  }

  /** Returns false if no agent is selected. @param {Point} at */
  sendSelected(at) {
    const [ids, to] = [[...this.crowds.selected], this.route.room.toWorld(at)];
    if (ids.length)
      this.#commands.push({ moveTo: { ids, to, formation: chosen("formation"), snap: 20 } });
    return ids.length > 0;
  }

  /** @param {CanvasRenderingContext2D} context */
  draw(context) {
    drawPin(context, this.route.choices.to, GOAL);
    if (!this.#box) return;
    const { from, to } = this.#box;
    const corners = [from, { x: to.x, y: from.y }, to, { x: from.x, y: to.y }, from];
    stroke(context, { colour: PATH, width: 1.5 }, () => trace(context, corners));
  }
}
