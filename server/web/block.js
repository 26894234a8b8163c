// Replies with a value for each cell. They are read as protobuf: a large grid in base64 would hold
// up the page for seconds.
import { send } from "./api.js";

/**
 * GetCells, GetField and GetBuildable number their fields alike: the revision, a rectangle, and
 * then packed bytes.
 * @typedef {import("./api.js").Rect & {revision: number, packed: Uint8Array[]}} Block
 */

const LENGTH_DELIMITED = 2;
const FIRST_PACKED = 6;

/** @param {number} zigzag */
const signed = (zigzag) => (zigzag % 2 ? -(zigzag + 1) / 2 : zigzag / 2);

/** @param {Uint8Array} bytes @returns {Block} */
function decode(bytes) {
  let at = 0;
  const varint = () => {
    let value = 0;
    for (let weight = 1, byte = 128; byte >= 128; weight *= 128)
      value += ((byte = bytes[at++]) & 127) * weight;
    return value;
  };
  const numbers = [0, 0, 0, 0, 0, 0];
  const packed = [];
  while (at < bytes.length) {
    const [tag, value] = [varint(), varint()];
    if (tag % 8 === LENGTH_DELIMITED)
      packed[(tag >> 3) - FIRST_PACKED] = bytes.slice(at, (at += value));
    else numbers[tag >> 3] = value;
  }
  const [, revision, col, row, cols, rows] = numbers;
  return { revision, col: signed(col), row: signed(row), cols, rows, packed };
}

/** @param {string} path @param {import("./api.js").Options} options */
export async function readBlock(path, options) {
  const response = await send("GET", path, { ...options, accept: "application/proto" });
  return decode(new Uint8Array(await response.arrayBuffer()));
}

/** @param {Uint8Array} bytes from a block */
export const floats = (bytes) => new Float32Array(bytes.buffer);
