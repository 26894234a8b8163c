// Writes PNG images of any kind, and reads the ones that the daemon draws.
import { deflateSync, inflateSync } from "node:zlib";

function crc(bytes) {
  let sum = ~0;
  for (const byte of bytes) {
    sum ^= byte;
    for (let bit = 0; bit < 8; bit++) sum = (sum >>> 1) ^ (sum & 1 ? 0xedb88320 : 0);
  }
  return ~sum >>> 0;
}

const word = (value) => Buffer.from(new Uint32Array([value]).buffer).reverse();

function chunk(type, data) {
  const body = Buffer.concat([Buffer.from(type), Buffer.from(data)]);
  return Buffer.concat([word(data.length), body, word(crc(body))]);
}

function scanline(samples, depth) {
  const bits = samples.map((sample) => sample.toString(2).padStart(depth, "0")).join("");
  return [0, ...bits.match(/.{1,8}/g).map((byte) => parseInt(byte.padEnd(8, "0"), 2))];
}

// Each pass is its first col and row, and its steps.
const ADAM7 = ["0088", "4088", "0448", "2044", "0224", "1022", "0112"];

/** `rows` holds a list of samples for each pixel. `chunks` go before the image data. */
export function writePng(
  rows,
  { type = 0, depth = 8, interlaced = false, chunks = {}, size } = {},
) {
  const lines = (interlaced ? ADAM7 : ["0011"]).flatMap((pass) => {
    const [col, row, colStep, rowStep] = [...pass].map(Number);
    return rows
      .filter((_, y) => y % rowStep === row)
      .map((pixels) => pixels.filter((_, x) => x % colStep === col).flat())
      .flatMap((samples) => (samples.length ? scanline(samples, depth) : []));
  });
  const [width, height] = size ?? [rows[0].length, rows.length];
  return Buffer.concat([
    Buffer.from("\x89PNG\r\n\x1a\n", "latin1"),
    chunk("IHDR", [...word(width), ...word(height), depth, type, 0, 0, Number(interlaced)]),
    ...Object.entries(chunks).map(([name, data]) => chunk(name, data)),
    chunk("IDAT", deflateSync(Buffer.from(lines))),
    chunk("IEND", []),
  ]);
}

/** For unfiltered 8-bit RGB. `at` gives a pixel as "rrggbb". */
export function readPng(file) {
  const [width, height] = [file.readUInt32BE(16), file.readUInt32BE(20)];
  const packed = [];
  for (let at = 8; at < file.length; at += file.readUInt32BE(at) + 12)
    if (file.toString("latin1", at + 4, at + 8) === "IDAT")
      packed.push(file.subarray(at + 8, at + 8 + file.readUInt32BE(at)));
  const bytes = inflateSync(Buffer.concat(packed));
  const offset = (x, y) => y * (width * 3 + 1) + 1 + x * 3;
  return { width, height, at: (x, y) => bytes.toString("hex", offset(x, y), offset(x + 1, y)) };
}
