// Draws very many tiny squares straight into an image, in a fraction of the canvas's time.
import { camera } from "./stage.js";

const buffer = document.createElement("canvas");
let image = new ImageData(1, 1);
let isBlank = true;

/**
 * Draws one square, anti-aliased so that it moves smoothly.
 * @param {number} x @param {number} y @param {number} radius half its side @param {number} colour
 */
export function addDot(x, y, radius, colour) {
  if (isBlank) prepare();
  const { width, height, data } = image;
  for (let row = Math.max(0, Math.floor(y - radius)); row < y + radius && row < height; row++) {
    const down = Math.min(row + 1, y + radius) - Math.max(row, y - radius);
    for (let col = Math.max(0, Math.floor(x - radius)); col < x + radius && col < width; col++) {
      const at = (row * width + col) * 4;
      data[at] = colour >> 16;
      data[at + 1] = (colour >> 8) & 255;
      data[at + 2] = colour & 255;
      data[at + 3] += 255 * down * (Math.min(col + 1, x + radius) - Math.max(col, x - radius));
    }
  }
}

function prepare() {
  const [width, height] = [camera.width || 1, camera.height || 1];
  if (image.width === width && image.height === height) image.data.fill(0);
  else image = new ImageData((buffer.width = width), (buffer.height = height));
  isBlank = false;
}

/** Draws those that were added since the last time. @param {CanvasRenderingContext2D} context */
export function flushDots(context) {
  if (isBlank) return;
  buffer.getContext("2d")?.putImageData(image, 0, 0);
  context.drawImage(buffer, 0, 0);
  isBlank = true;
}
