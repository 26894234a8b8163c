// One open grid, and all that is drawn on it.
import { camera, redraw, setScene } from "./canvas/stage.js";
import { Crowds } from "./crowd/crowd.js";
import { DEMO_NAME, Demo } from "./crowd/demo.js";
import { Brush, isEditing, stopEditing } from "./grid/brush.js";
import { Ground } from "./grid/ground.js";
import { Links } from "./grid/links.js";
import { Room } from "./grid/room.js";
import { Route } from "./grid/route.js";
import { Sides } from "./grid/sides.js";
import { element, find, make, number, setOptions, write } from "./page/dom.js";
import { css } from "./page/palette.js";
import { opacityOf } from "./page/reading.js";
import { Picked } from "./picked.js";

/** @typedef {import("./net/api.js").Point} Point */

const AGENT_PIXELS = 5;

/** What the stage shows and acts on. */
class Scene {
  /** @type {Point | undefined} */
  #pointer;

  /** @param {Room} room */
  constructor(room) {
    const showLegend = () => this.#showLegend();
    this.room = room;
    /** @type {Route} */
    this.route = new Route(room, () => this.ground.followRoute());
    this.ground = new Ground(this.route, showLegend);
    this.sides = new Sides(room, showLegend);
    this.links = new Links(room, showLegend);
    this.brush = new Brush(room);
    this.crowds = new Crowds(room);
    this.picked = new Picked(room, this.links, this.crowds);
    this.demo = room.name === DEMO_NAME ? new Demo(this.route, this.crowds) : undefined;
    this.crowdReading = this.demo?.reading ?? this.crowds.watch();
  }

  /** @param {import("./net/api.js").Rect} [changed] */
  refresh(changed) {
    this.route.refresh();
    this.ground.refresh(changed);
    this.crowds.refresh();
    for (const part of [this.sides, this.links, this.picked]) part.reading.refresh();
  }

  #showLegend() {
    const parts = [this.ground, this.sides, this.links];
    const items = parts
      .flatMap(({ legend }) => legend)
      .map(([colour, words]) => {
        const swatch = make("i", {});
        swatch.style.background = css(colour);
        return make("li", {}, swatch, words);
      });
    element("legend").replaceChildren(...items);
    write({
      "colours-note": parts
        .map(({ note }) => note)
        .join(" ")
        .trim(),
    });
    redraw();
  }

  /** @param {CanvasRenderingContext2D} context */
  draw(context) {
    const isWhole = this.ground.draw(context);
    this.sides.draw(context);
    this.links.draw(context);
    context.globalAlpha = opacityOf(this.crowdReading);
    const isSettled = this.crowds.draw(context);
    context.globalAlpha = 1;
    (this.demo ?? this.route).draw(context);
    this.picked.draw(context);
    if (this.#pointer && isEditing() && !this.#endAt(this.#pointer))
      this.brush.draw(context, this.#pointer);
    this.#showReadout();
    return isWhole && isSettled;
  }

  /** The pin at a position. The demo has no start. @param {Point} at */
  #endAt(at) {
    const end = this.route.endAt(at);
    return this.demo && end === "from" ? undefined : end;
  }

  /** @param {Point} at @returns {import("./canvas/stage.js").Drag | undefined} */
  grab(at) {
    const end = this.#endAt(at);
    if (end) return { move: (to) => this.route.move(end, to), isNeverClick: true };
    if (isEditing()) return { move: this.brush.press(at), isNeverClick: true };
    return this.demo?.beginSelecting(at);
  }

  /** A click picks what is there, and otherwise moves an end of the path. @param {Point} at @param {boolean} withShift */
  click(at, withShift) {
    const { layout, costs, terrain } = this.room;
    const [cell, index] = [layout.cellAt(at), layout.indexAt(at)];
    if (index < 0 || this.demo?.sendSelected(at)) return;
    const agent = this.crowds.agentAt(at, this.demo ? 0 : AGENT_PIXELS);
    const isTaken = agent || costs[index] !== terrain[index] || this.links.at(cell).length;
    if (withShift && !this.demo) return this.route.move("from", layout.centre(cell));
    this.picked.pick(agent ? { agent } : { cell });
    if (!isTaken) this.route.move("to", layout.centre(cell));
  }

  /** @param {Point} [at] */
  hover(at) {
    this.#pointer = at && this.room.layout.indexAt(at) >= 0 ? at : undefined;
    if (!this.#pointer) return "grab";
    return this.#endAt(this.#pointer) ? "move" : "crosshair";
  }

  #showReadout() {
    const [{ room }, at] = [this, this.#pointer];
    element("readout").hidden = !at;
    if (!at) return;
    const cell = room.layout.cellAt(at);
    const [{ col, row }, { x, y }] = [room.toGridCell(cell), room.toWorld(at)];
    const facts = [`cell ${col},${row}`, `x ${number(x)} y ${number(y)}`];
    facts.push(...this.ground.describe(room.layout.indexOf(cell)), this.sides.describe(cell));
    write({ readout: facts.filter(Boolean).join(" · ") });
  }
}

/** @param {Room} room */
function showGrid({
  grid: { cols, rows, cellSize, revision, ttlSeconds, profiles },
  profile,
  layout,
  floorCount,
}) {
  const facts = [`${cols} × ${rows}`, `cell size ${cellSize}`, `revision ${number(revision)}`];
  if (ttlSeconds) facts.push(`TTL ${number(ttlSeconds)} s`);
  if (layout.isHexagonal) facts[0] += " hexagons";
  write({ facts: facts.join(" · ") });
  element("floor-row").hidden = floorCount < 2;
  setOptions(
    "floor",
    Array.from({ length: floorCount }, (_, i) => [String(i), String(i)]),
  );
  element("profile-row").hidden = profiles.length < 2;
  setOptions(
    "profile",
    profiles.map((name) => [name, name]),
  );
  find("profile", HTMLSelectElement).value = profile;
}

/**
 * Shows a grid until the returned room is left.
 * @param {string} name
 * @param {{resized: () => void, ended: (why: string) => void}} listener
 */
export function inspect(name, listener) {
  /** @type {Scene | undefined} */
  let scene;
  /** @param {import("./net/api.js").Rect} [changed] */
  const updated = (changed) => {
    showGrid(room);
    camera.layout = room.layout;
    if (scene) return scene.refresh(changed);
    camera.fit();
    setScene((scene = new Scene(room)));
  };
  const room = new Room(name, { ...listener, updated });
  stopEditing();
  setOptions("floor", []);
  document.body.classList.toggle("demo", name === DEMO_NAME);
  return room;
}
