// Just enough protobuf for bulk replies. As JSON, a large grid or crowd would hold up the page.
import { send } from "./api.js";

const LENGTH_DELIMITED = 2;

class Reader {
  at = 0;

  /** @param {Uint8Array} bytes */
  constructor(bytes) {
    this.bytes = bytes;
  }

  get isDone() {
    return this.at >= this.bytes.length;
  }

  varint() {
    let value = 0;
    for (let weight = 1, byte = 128; byte >= 128; weight *= 128)
      value += ((byte = this.bytes[this.at++]) & 127) * weight;
    return value;
  }
}

/**
 * Sends a request, and gives the reply's fields by number. It must have no lone floats or doubles.
 * @param {string} method @param {string} path @param {import("./api.js").Options} options
 */
export async function callForFields(method, path, options) {
  const response = await send(method, path, { ...options, accept: "application/proto" });
  const reader = new Reader(new Uint8Array(await response.arrayBuffer()));
  /** @type {number[]} */
  const numbers = [];
  /** @type {Uint8Array[]} */
  const runs = [];
  while (!reader.isDone) {
    const [tag, value] = [reader.varint(), reader.varint()];
    if (tag % 8 === LENGTH_DELIMITED)
      runs[tag >> 3] = reader.bytes.slice(reader.at, (reader.at += value));
    else numbers[tag >> 3] = value;
  }
  return { numbers, runs };
}

/** @param {Uint8Array} bytes of a field */
export const floats = (bytes = new Uint8Array()) => new Float32Array(bytes.buffer);

/** @param {Uint8Array} bytes of a field */
export function varints(bytes = new Uint8Array()) {
  const values = [];
  for (const reader = new Reader(bytes); !reader.isDone;) values.push(reader.varint());
  return values;
}

/** @param {number} zigzag */
const signed = (zigzag) => (zigzag % 2 ? -(zigzag + 1) / 2 : zigzag / 2);

/**
 * GetCells, GetField and GetBuildable number their fields alike: a rectangle from 2, and packed
 * values from 6.
 * @typedef {import("./api.js").Rect & {packed: Uint8Array[]}} Block
 * @param {string} path @param {import("./api.js").Options} options @returns {Promise<Block>}
 */
export async function readBlock(path, options) {
  const { numbers, runs } = await callForFields("GET", path, options);
  const [col = 0, row = 0, cols = 0, rows = 0] = numbers.slice(2);
  return { col: signed(col), row: signed(row), cols, rows, packed: runs.slice(6) };
}
