// Draws a frame of the skirmish as a PNG: a row of views, each of which follows some agents.
import { deflateSync } from "node:zlib";

/** @typedef {import("./ground.mjs").Point} Point */
/** @typedef {Point & {facingX: number, facingY: number, radius: number, colour: number}} Figure */

const VIEW = 64; // cells along a view's side
const SCALE = 8; // pixels along a cell's
const SIDE = VIEW * SCALE;

export const COLOURS = { ground: 0, wall: 1, red: 2, blue: 3, paleRed: 4, paleBlue: 5, worker: 6 };
const PALETTE = Buffer.from("f4f1e8" + "55524c" + "c8281e" + "1e50c8" + "f08c6e" + "5ab4e6" + "b48c14", "hex");

/** @type {(bytes: Buffer) => number} */
function crc32(bytes) {
  let crc = ~0;
  for (const byte of bytes) {
    crc ^= byte;
    for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (crc & 1 ? 0xedb88320 : 0);
  }
  return ~crc >>> 0;
}

/** @type {(type: string, data: Buffer) => Buffer} */
function chunk(type, data) {
  const bytes = Buffer.concat([Buffer.alloc(4), Buffer.from(type), data, Buffer.alloc(4)]);
  bytes.writeUInt32BE(data.length);
  bytes.writeUInt32BE(crc32(bytes.subarray(4, -4)), bytes.length - 4);
  return bytes;
}

/** @type {(width: number, lines: Uint8Array) => Buffer} each line starts with a zero */
function encode(width, lines) {
  const header = Buffer.from([0, 0, 0, 0, 0, 0, 0, 0, 8, 3, 0, 0, 0]);
  header.writeUInt32BE(width);
  header.writeUInt32BE(SIDE, 4);
  return Buffer.concat([
    Buffer.from("89504e470d0a1a0a", "hex"),
    chunk("IHDR", header),
    chunk("PLTE", PALETTE),
    chunk("IDAT", deflateSync(lines)),
    chunk("IEND", Buffer.alloc(0)),
  ]);
}

/**
 * A disc with a notch where it faces.
 * @param {Figure} figure in pixels
 * @param {(x: number, y: number, colour: number) => void} plot
 */
function drawFigure({ x, y, radius, facingX, facingY, colour }, plot) {
  for (let row = Math.floor(y - radius); row < y + radius; row++) {
    for (let col = Math.floor(x - radius); col < x + radius; col++) {
      if (Math.hypot(col + 0.5 - x, row + 0.5 - y) <= radius) plot(col, row, colour);
    }
  }
  for (let out = radius / 3; out < radius; out++) {
    plot(Math.floor(x + facingX * out), Math.floor(y + facingY * out), COLOURS.ground);
  }
}

/**
 * @param {(col: number, row: number) => boolean} isOpen
 * @param {Figure[]} figures
 * @param {Point[]} centres of the views
 * @returns {Buffer}
 */
export function drawFrame(isOpen, figures, centres) {
  const width = SIDE * centres.length;
  const lines = new Uint8Array((width + 1) * SIDE);
  centres.forEach((centre, view) => {
    const [left, top] = [Math.round(centre.x) - VIEW / 2, Math.round(centre.y) - VIEW / 2];
    const plot = (x, y, colour) => {
      if (x >= 0 && y >= 0 && x < SIDE && y < SIDE) lines[y * (width + 1) + 1 + view * SIDE + x] = colour;
    };
    for (let i = 0; i < SIDE * SIDE; i++) {
      const [x, y] = [i % SIDE, Math.floor(i / SIDE)];
      if (x < 2 || !isOpen(left + Math.floor(x / SCALE), top + Math.floor(y / SCALE))) plot(x, y, COLOURS.wall);
    }
    for (const figure of figures) {
      const [x, y] = [(figure.x - left) * SCALE, (figure.y - top) * SCALE];
      drawFigure({ ...figure, x, y, radius: figure.radius * SCALE }, plot);
    }
  });
  return encode(width, lines);
}
