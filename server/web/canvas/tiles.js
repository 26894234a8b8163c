// Draws the cells from small cached images, so that a frame costs what the window shows and not what
// the grid holds. A pixel of a tile at level n stands for 2^n cells each way.

const SIDE = 256;
const MAX_SAMPLES = 4;
const MAX_TILES = 400;
const FRAME_MS = 10;

/** @typedef {{x: number, y: number, step: number, image: HTMLCanvasElement, isStale: boolean}} Tile */

export class Tiles {
  /** @type {Map<string, Tile>} the least recently painted first */
  #tiles = new Map();

  /** @param {import("./layout.js").Layout} layout @param {(index: number) => number} colourOf */
  constructor({ cols, rows }, colourOf) {
    this.cols = cols;
    this.rows = rows;
    this.colourOf = colourOf;
  }

  /** A stale tile is shown until it is painted again. @param {import("../net/api.js").Rect} rect */
  invalidate({ col, row, cols, rows } = { col: 0, row: 0, cols: this.cols, rows: this.rows }) {
    for (const tile of this.#tiles.values()) {
      const span = SIDE * tile.step;
      tile.isStale ||=
        col < tile.x + span && col + cols > tile.x && row < tile.y + span && row + rows > tile.y;
    }
  }

  /**
   * Returns false if it ran out of time, and needs another frame.
   * @param {CanvasRenderingContext2D} context in device pixels
   * @param {import("./camera.js").Camera} camera
   */
  draw(context, camera) {
    const deadline = performance.now() + FRAME_MS;
    const scale = camera.scale * devicePixelRatio;
    const step = 2 ** Math.max(0, Math.round(-Math.log2(scale)));
    const tiles = this.#cover(camera, step);
    // Oldest first, so that a stream of edits cannot starve any of them.
    for (const tile of [...this.#tiles.values()])
      if (tile.isStale && tiles.includes(tile) && performance.now() < deadline) this.#paint(tile);
    const hasGaps = tiles.some((tile) => !tile.image.width);
    const backdrop = hasGaps ? [...this.#tiles.values()].filter((tile) => tile.step !== step) : [];
    context.imageSmoothingEnabled = scale < 2;
    for (const tile of [...backdrop, ...tiles]) this.#show(context, camera, tile);
    for (const [key, tile] of this.#tiles)
      if (this.#tiles.size > MAX_TILES && !tiles.includes(tile)) this.#tiles.delete(key);
    return !tiles.some((tile) => tile.isStale);
  }

  /** @param {import("./camera.js").Camera} camera @param {number} step */
  #cover({ visible }, step) {
    const span = SIDE * step;
    const tiles = [];
    for (let y = visible.row - (visible.row % span); y < visible.row + visible.rows; y += span) {
      for (let x = visible.col - (visible.col % span); x < visible.col + visible.cols; x += span) {
        const tile = this.#tiles.get(`${x},${y},${step}`) ?? {
          ...{ x, y, step, isStale: true },
          image: Object.assign(document.createElement("canvas"), { width: 0 }),
        };
        this.#tiles.set(`${x},${y},${step}`, tile);
        tiles.push(tile);
      }
    }
    return tiles;
  }

  /**
   * Edges are whole pixels, or seams would show between tiles.
   * @param {CanvasRenderingContext2D} context @param {import("./camera.js").Camera} camera @param {Tile} tile
   */
  #show(context, camera, { x, y, step, image }) {
    if (!image.width) return;
    const { pitch } = camera.layout;
    const low = camera.toPixels({ x: x * pitch.x, y: y * pitch.y });
    const high = camera.toPixels({
      x: (x + image.width * step) * pitch.x,
      y: (y + image.height * step) * pitch.y,
    });
    const [left, top, right, bottom] = [low.x, low.y, high.x, high.y].map((edge) =>
      Math.round(edge * devicePixelRatio),
    );
    context.drawImage(image, left, top, right - left, bottom - top);
  }

  /** @param {Tile} tile */
  #paint(tile) {
    const { x, y, step, image } = tile;
    const width = Math.min(SIDE, Math.ceil((this.cols - x) / step));
    const height = Math.min(SIDE, Math.ceil((this.rows - y) / step));
    const pixels = new Uint32Array(width * height);
    for (let row = 0, i = 0; row < height; row++)
      for (let col = 0; col < width; col++)
        pixels[i++] = this.#average(x + col * step, y + row * step, step);
    Object.assign(image, { width, height });
    image
      .getContext("2d")
      ?.putImageData(new ImageData(new Uint8ClampedArray(pixels.buffer), width), 0, 0);
    tile.isStale = false;
    this.#tiles.delete(`${x},${y},${step}`);
    this.#tiles.set(`${x},${y},${step}`, tile);
  }

  /** As a pixel of ImageData. @param {number} left @param {number} top @param {number} step */
  #average(left, top, step) {
    const stride = Math.max(1, step / MAX_SAMPLES);
    const right = Math.min(left + step, this.cols);
    const bottom = Math.min(top + step, this.rows);
    let red = 0,
      green = 0,
      blue = 0,
      count = 0;
    for (let row = top; row < bottom; row += stride) {
      for (let col = left; col < right; col += stride, count++) {
        const colour = this.colourOf(row * this.cols + col);
        red += colour >> 16;
        green += (colour >> 8) & 255;
        blue += colour & 255;
      }
    }
    return (255 << 24) | ((blue / count) << 16) | ((green / count) << 8) | (red / count);
  }
}
