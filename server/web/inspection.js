// One open grid, and all that is drawn on it.
import { Brush, isEditing, stopEditing } from "./brush.js";
import { Crowds } from "./crowd.js";
import { DEMO_NAME, runDemo } from "./demo.js";
import { element, find, number, setOptions, write } from "./dom.js";
import { Ground } from "./ground.js";
import { GOAL } from "./palette.js";
import { Room } from "./room.js";
import { Route, drawPin } from "./route.js";
import { camera, setScene } from "./stage.js";

/** @typedef {import("./api.js").Point} Point */

/** What the stage shows and acts on. */
class Scene {
  /** @type {Point | undefined} */
  #pointer;

  /** @param {Room} room @param {Crowds} crowds */
  constructor(room, crowds) {
    this.room = room;
    this.crowds = crowds;
    this.isDemo = room.grid.name === DEMO_NAME;
    this.route = new Route(room, () => this.ground.followRoute());
    /** @type {Ground} */
    this.ground = new Ground(this.route);
    this.brush = new Brush(room);
  }

  /** @param {CanvasRenderingContext2D} context */
  draw(context) {
    const areDone = [this.ground.draw(context), this.crowds.draw(context)];
    if (this.isDemo) drawPin(context, this.route.to, GOAL);
    else this.route.draw(context);
    if (this.#pointer && isEditing() && !this.route.endAt(this.#pointer))
      this.brush.draw(context, this.#pointer);
    return areDone.every(Boolean);
  }

  /** @param {Point} at */
  grab(at) {
    const end = this.route.endAt(at);
    if (end) return (/** @type {Point} */ to) => this.route.move(end, to);
    return isEditing() ? this.brush.press(at) : undefined;
  }

  /** @param {Point} at @param {boolean} withShift */
  click(at, withShift) {
    const centre = { x: Math.floor(at.x) + 0.5, y: Math.floor(at.y) + 0.5 };
    if (this.room.indexAt(at) >= 0) this.route.move(withShift ? "from" : "to", centre);
  }

  /** @param {Point} [at] */
  hover(at) {
    const index = at ? this.room.indexAt(at) : -1;
    this.#pointer = index < 0 ? undefined : at;
    element("readout").hidden = index < 0;
    if (!at || index < 0) return "grab";
    const { firstCell } = this.room.grid;
    const cell = `cell ${firstCell.col + Math.floor(at.x)},${firstCell.row + Math.floor(at.y)}`;
    const { x, y } = this.room.toWorld(at);
    const facts = [cell, `x ${number(x)} y ${number(y)}`, ...this.ground.describe(index)];
    write({ readout: facts.filter(Boolean).join(" · ") });
    return this.route.endAt(at) ? "move" : "crosshair";
  }
}

/** @param {import("./api.js").Grid} grid */
function showFacts({ cols, rows, cellSize, revision, ttlSeconds }) {
  const facts = [`${cols} × ${rows}`, `cell size ${cellSize}`, `revision ${number(revision)}`];
  if (ttlSeconds) facts.push(`TTL ${number(ttlSeconds)} s`);
  write({ facts: facts.join(" · ") });
}

/** @param {Room} room */
function showProfiles({ grid: { profiles }, profile }) {
  element("profile-row").hidden = profiles.length < 2;
  setOptions(
    "profile",
    profiles.map((name) => [name, name]),
  );
  find("profile", HTMLSelectElement).value = profile;
}

/**
 * Shows a grid until the returned room is left.
 * @param {import("./api.js").Grid} grid
 * @param {(why: string) => void} ended
 */
export function inspect(grid, ended) {
  const room = new Room(grid);
  const crowds = new Crowds(room);
  /** @type {Scene | undefined} */
  let scene;
  /** The grid's dimensions when the scene was made. */
  let dimensions = "";
  /** @param {import("./api.js").Rect} [changed] */
  const edited = (changed) => {
    showFacts(room.grid);
    showProfiles(room);
    scene?.route.refresh();
    scene?.ground.refresh(changed);
  };
  const replaced = () => {
    const { cols, rows, cellSize, radius } = room.grid;
    const before = dimensions;
    dimensions = [cols, rows, cellSize, radius].join();
    crowds.refresh();
    if (dimensions !== before) {
      const isFirst = !scene;
      Object.assign(camera, { cols, rows }).fit();
      setScene((scene = new Scene(room, crowds)));
      if (isFirst && scene.isDemo) runDemo(scene.route, crowds);
      else if (isFirst) crowds.watch();
    }
    edited({ col: 0, row: 0, cols, rows });
  };
  stopEditing();
  element("route").hidden = grid.name === DEMO_NAME;
  write({ name: grid.name, facts: "Loading…" });
  room.follow({ replaced, edited, ended });
  return room;
}
