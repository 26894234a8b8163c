// A grid's links: ladders, jumps and teleports.
import { fill, pointsOf, stroke, traceCircle, traceLeap } from "../canvas/pen.js";
import { camera } from "../canvas/stage.js";
import { listAll } from "../net/api.js";
import { LINK, css } from "../page/palette.js";
import { Reading, opacityOf } from "../page/reading.js";

/**
 * @typedef {import("../canvas/layout.js").Cell} Cell
 * @typedef {{x?: number, y?: number, col?: number, row?: number, height?: number}} Place
 * @typedef {{id: string, kind: string, data: string, cost: number, twoWay: boolean}} LinkFacts
 * @typedef {LinkFacts & {from: Cell, to: Cell}} Link
 */

const MAX_DRAWN = 2000;

export class Links {
  /** @param {import("./room.js").Room} room @param {() => void} changed */
  constructor(room, changed) {
    this.room = room;
    /** @type {Reading<Link[]>} */
    this.reading = new Reading({
      ...room.dependent("colours"),
      read: (signal) => this.#read(signal),
      show: changed,
      rest: 150,
    });
  }

  get #all() {
    return this.reading.value ?? [];
  }

  /** @param {AbortSignal} signal @returns {Promise<Link[]>} */
  async #read(signal) {
    const { room } = this;
    /** @type {(LinkFacts & {from: Place, to: Place, profiles: string[]})[]} */
    const links = room.grid.links ? await listAll(room.path, "links", signal) : [];
    /** @param {Place} end */
    const isOnFloor = (end) => room.isOnFloor(room.layout.centre(this.#cellOf(end)), end.height);
    return links
      .filter((link) => room.isReachedBy(link) && [link.from, link.to].some(isOnFloor))
      .map((link) => ({ ...link, from: this.#cellOf(link.from), to: this.#cellOf(link.to) }));
  }

  /** @param {Place} place */
  #cellOf({ x, y = 0, col = 0, row = 0 }) {
    const { room } = this;
    if (x === undefined) return room.fromGridCell({ col, row });
    return room.layout.cellAt(pointsOf(room.fromWorld([x, y]))[0]);
  }

  /** Those that start or end in a cell. @param {Cell} cell */
  at({ col, row }) {
    return this.#all.filter(({ from, to }) =>
      [from, to].some((end) => end.col === col && end.row === row),
    );
  }

  /** @returns {[number, string][]} */
  get legend() {
    return this.#all.length ? [[LINK, "Link"]] : [];
  }

  get note() {
    return this.#all.length > MAX_DRAWN ? "At most 2,000 links are drawn. Zoom in for others." : "";
  }

  /** A link has a ring where it arrives, and a dot where it only starts. @param {CanvasRenderingContext2D} context */
  draw(context) {
    const { col, row, cols, rows } = camera.visible;
    const links = this.#all
      .filter(
        ({ from, to }) =>
          Math.max(from.col, to.col) >= col && Math.min(from.col, to.col) < col + cols,
      )
      .filter(
        ({ from, to }) =>
          Math.max(from.row, to.row) >= row && Math.min(from.row, to.row) < row + rows,
      )
      .slice(0, MAX_DRAWN)
      .map(({ from, to, twoWay }) => ({
        from: this.room.layout.centre(from),
        to: this.room.layout.centre(to),
        twoWay,
      }));
    const [radius, alpha] = [Math.max(3, camera.scale * 0.28), opacityOf(this.reading)];
    stroke(context, { colour: LINK, width: 1.5, alpha, isDashed: true }, () => {
      for (const { from, to } of links) traceLeap(context, from, to);
    });
    stroke(context, { colour: LINK, width: 2, alpha }, () => {
      for (const { from, to, twoWay } of links)
        for (const end of twoWay ? [from, to] : [to]) traceCircle(context, end, radius);
    });
    fill(context, css(LINK, alpha), () => {
      for (const { from, twoWay } of links) if (!twoWay) traceCircle(context, from, radius * 0.6);
    });
  }
}
