// Draws very many tiny squares straight into an image, in a fraction of the canvas's time.
import { camera } from "./stage.js";

const sheet = document.createElement("canvas");
let image = new ImageData(1, 1);
let isBlank = true;

/**
 * Pixels that it covers in part are as much less opaque, so that it moves smoothly.
 * @param {number} x @param {number} y @param {number} reach from its centre @param {number} colour
 */
export function addSpeck(x, y, reach, colour) {
  if (isBlank) prepare();
  const { width, height, data } = image;
  for (let row = Math.max(0, Math.floor(y - reach)); row < y + reach && row < height; row++) {
    const down = Math.min(row + 1, y + reach) - Math.max(row, y - reach);
    for (let col = Math.max(0, Math.floor(x - reach)); col < x + reach && col < width; col++) {
      const at = (row * width + col) * 4;
      data[at] = colour >> 16;
      data[at + 1] = (colour >> 8) & 255;
      data[at + 2] = colour & 255;
      data[at + 3] += 255 * down * (Math.min(col + 1, x + reach) - Math.max(col, x - reach));
    }
  }
}

function prepare() {
  const [width, height] = [camera.width || 1, camera.height || 1];
  if (image.width === width && image.height === height) image.data.fill(0);
  else image = new ImageData((sheet.width = width), (sheet.height = height));
  isBlank = false;
}

/** Draws those that were added since the last time. @param {CanvasRenderingContext2D} context */
export function flushSpecks(context) {
  if (isBlank) return;
  sheet.getContext("2d")?.putImageData(image, 0, 0);
  context.drawImage(sheet, 0, 0);
  isBlank = true;
}
