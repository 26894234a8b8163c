// What part of the grid is on the screen, in CSS pixels.
import { Layout } from "./layout.js";

/** @typedef {import("../net/api.js").Point} Point */

const MARGIN = 28;
const CLOSEST = 128;

export class Camera {
  /** Where the grid's corner is. */
  x = 0;
  y = 0;
  /** Pixels along a cell. */
  scale = 1;
  width = 0;
  height = 0;
  layout = new Layout({ cols: 1, rows: 1 });
  /** Until the user moves it, it stays fitted as the window changes. */
  isFitted = true;

  get #fittingScale() {
    const [across, down] = [this.width - 2 * MARGIN, this.height - 2 * MARGIN];
    return Math.max(
      0.01,
      Math.min(across / this.layout.width, down / this.layout.height, CLOSEST / 2),
    );
  }

  fit() {
    this.scale = this.#fittingScale;
    this.x = (this.width - this.layout.width * this.scale) / 2;
    this.y = (this.height - this.layout.height * this.scale) / 2;
    this.isFitted = true;
  }

  /** Some of the grid always stays in view. @param {number} dx @param {number} dy */
  pan(dx, dy) {
    this.x = Math.min(
      Math.max(this.x + dx, MARGIN - this.layout.width * this.scale),
      this.width - MARGIN,
    );
    this.y = Math.min(
      Math.max(this.y + dy, MARGIN - this.layout.height * this.scale),
      this.height - MARGIN,
    );
    this.isFitted = false;
  }

  /** @param {number} factor @param {Point} about a pixel that stays put */
  zoom(factor, about = { x: this.width / 2, y: this.height / 2 }) {
    const cell = this.toCells(about);
    this.scale = Math.min(Math.max(this.scale * factor, this.#fittingScale / 3), CLOSEST);
    const moved = this.toPixels(cell);
    this.pan(about.x - moved.x, about.y - moved.y);
  }

  /** @param {Point} pixel */
  toCells({ x, y }) {
    return { x: (x - this.x) / this.scale, y: (y - this.y) / this.scale };
  }

  /** @param {Point} cell */
  toPixels({ x, y }) {
    return { x: this.x + x * this.scale, y: this.y + y * this.scale };
  }

  /** The cells in view. */
  get visible() {
    const high = this.toCells({ x: this.width, y: this.height });
    return this.layout.cellsIn(this.toCells({ x: 0, y: 0 }), high);
  }
}
