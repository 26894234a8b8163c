// Just enough protobuf for bulk replies and events. As JSON, a large grid or crowd would hold up the
// page. Field numbers are those of nav.proto and stream.proto.
import { send } from "./api.js";

const [VARINT, FIXED64, LENGTH_DELIMITED] = [0, 1, 2];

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

  /** @param {number} size */
  take(size) {
    return this.bytes.subarray(this.at, (this.at += size));
  }
}

/** A message's fields, by number. An absent field reads as zero or as empty. */
export class Message {
  /** @type {number[]} */
  #numbers = [];
  /** @type {Uint8Array[][]} */
  #runs = [];

  /** @param {Uint8Array} bytes */
  constructor(bytes) {
    for (const reader = new Reader(bytes); !reader.isDone;) {
      const tag = reader.varint();
      const [field, type] = [tag >> 3, tag & 7];
      if (type === VARINT) {
        this.#numbers[field] = reader.varint();
      } else {
        const size = type === LENGTH_DELIMITED ? reader.varint() : type === FIXED64 ? 8 : 4;
        (this.#runs[field] ??= []).push(reader.take(size));
      }
    }
  }

  /** @param {number} field */
  has(field) {
    return field in this.#numbers || field in this.#runs;
  }

  /** @param {number} field */
  unsigned(field) {
    return this.#numbers[field] ?? 0;
  }

  /** @param {number} field */
  signed(field) {
    const zigzag = this.unsigned(field);
    return zigzag % 2 ? -(zigzag + 1) / 2 : zigzag / 2;
  }

  /** @param {number} field @param {number} index in a repeated field @returns {Uint8Array} */
  bytes(field, index = 0) {
    return this.#runs[field]?.[index] ?? new Uint8Array();
  }

  /** @param {number} field @param {number} [index] */
  message(field, index) {
    return new Message(this.bytes(field, index));
  }

  /** @param {number} field */
  text(field) {
    return new TextDecoder().decode(this.bytes(field));
  }

  /** @param {number} field @returns {Float32Array} */
  floats(field) {
    return new Float32Array(this.bytes(field).slice().buffer);
  }

  /** @param {number} field */
  doubles(field) {
    return new Float64Array(this.bytes(field).slice().buffer);
  }

  /** @param {number} field */
  double(field) {
    return this.doubles(field)[0] ?? 0;
  }

  /** @param {number} field */
  varints(field) {
    const values = [];
    for (const reader = new Reader(this.bytes(field)); !reader.isDone;)
      values.push(reader.varint());
    return values;
  }

  /** Four fields in a row. @param {number} field @returns {import("./api.js").Rect} */
  rect(field) {
    const [col, row] = [this.signed(field), this.signed(field + 1)];
    return { col, row, cols: this.unsigned(field + 2), rows: this.unsigned(field + 3) };
  }
}

/** @param {number} value @returns {number[]} */
const varint = (value) => (value < 128 ? [value] : [(value & 127) | 128, ...varint(value >>> 7)]);

/** @param {Record<number, number | string | Uint8Array>} fields by number */
export function encode(fields) {
  const parts = Object.entries(fields).flatMap(([field, value]) => {
    if (typeof value === "number") return [Number(field) * 8 + VARINT, ...varint(value)];
    const bytes = typeof value === "string" ? new TextEncoder().encode(value) : value;
    return [Number(field) * 8 + LENGTH_DELIMITED, ...varint(bytes.length), ...bytes];
  });
  return new Uint8Array(parts);
}

/** @param {string} method @param {string} path @param {import("./api.js").Options} options */
export async function callForMessage(method, path, options) {
  const response = await send(method, path, { ...options, accept: "application/proto" });
  return new Message(new Uint8Array(await response.arrayBuffer()));
}

/**
 * Reads a layer with GetCells.
 * @typedef {import("./api.js").Rect & {values: Float32Array}} Block
 * @param {string} gridPath @param {import("./api.js").Options} options @returns {Promise<Block>}
 */
export async function readCells(gridPath, options) {
  const reply = await callForMessage("GET", `${gridPath}/cells`, options);
  return { ...reply.rect(2), values: reply.floats(6) };
}
