// The protobuf wire format, for the generated encoders and decoders.
import { expected } from "./checks.js";

/** An array or a typed array. */
export type List<T> = Iterable<T> & object;

/** An enum's names, by number. */
export type Names<T extends string> = Readonly<Record<number, T>>;

export interface Codec<Request, Reply> {
  encode(writer: Writer, request: Request): void;
  decode(reader: Reader, end: number): Reply;
}

export const NO_BYTES: Uint8Array = new Uint8Array(0);

const LONGEST_VARINT = 10;
// Up to this length a loop copies ASCII faster than a call into Node does.
const SHORT_STRING = 64;

function viewOf(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
}

function integer(value: number, least: number, most: number, field: string): number {
  if (Number.isInteger(value) && value >= least && value <= most) return value;
  return expected(field, `an integer from ${least} to ${most}`, value);
}

function real(value: number, field: string): number {
  return typeof value === "number" ? value : expected(field, "a number", value);
}

export class Writer {
  size = 0;
  #bytes = Buffer.allocUnsafeSlow(1024);
  #view = viewOf(this.#bytes);

  /** What was written. It is valid until the next write. */
  get written(): Buffer {
    return this.#bytes.subarray(0, this.size);
  }

  /** Returns what was written, and starts again. */
  take(): Buffer {
    const isLarge = this.#bytes.length > 1 << 20;
    const taken = isLarge ? this.written : Buffer.from(this.written);
    this.size = 0;
    if (isLarge) this.#resize(1024);
    return taken;
  }

  #resize(capacity: number): void {
    const bytes = Buffer.allocUnsafeSlow(capacity);
    this.#bytes.copy(bytes, 0, 0, this.size);
    this.#bytes = bytes;
    this.#view = viewOf(bytes);
  }

  #reserve(size: number): void {
    if (this.size + size > this.#bytes.length) this.#resize(2 * this.size + size + 64);
  }

  /** Adds `size` bytes for the caller to fill, and returns where they are. */
  skip(size: number): number {
    this.#reserve(size);
    return (this.size += size) - size;
  }

  setFixed32(at: number, value: number): void {
    this.#view.setUint32(at, value, true);
  }

  raw(bytes: Uint8Array): void {
    const at = this.skip(bytes.length);
    this.#bytes.set(bytes, at);
  }

  varint(value: number): void {
    this.#reserve(LONGEST_VARINT);
    for (; value > 127; value = Math.floor(value / 128)) this.#bytes[this.size++] = value | 128;
    this.#bytes[this.size++] = value;
  }

  /** Starts something whose length goes before it. `finish` takes the result. */
  begin(): number {
    return this.skip(1) + 1;
  }

  finish(start: number): void {
    const length = this.size - start;
    if (length < 128) {
      this.#bytes[start - 1] = length;
      return;
    }
    const extra = Math.floor((31 - Math.clz32(length)) / 7);
    this.#reserve(extra + LONGEST_VARINT);
    this.#bytes.copyWithin(start + extra, start, this.size);
    this.size = start - 1;
    this.varint(length);
    this.size += length;
  }

  double(value: number, field: string): void {
    const at = this.skip(8);
    this.#view.setFloat64(at, real(value, field), true);
  }

  float(value: number, field: string): void {
    const at = this.skip(4);
    this.#view.setFloat32(at, real(value, field), true);
  }

  fixed32(value: number, field: string): void {
    this.setFixed32(this.skip(4), integer(value, 0, 0xffffffff, field));
  }

  uint32(value: number, field: string): void {
    this.varint(integer(value, 0, 0xffffffff, field));
  }

  uint64(value: number, field: string): void {
    this.varint(integer(value, 0, Number.MAX_SAFE_INTEGER, field));
  }

  int32(value: number, field: string): void {
    this.varint(integer(value, -0x80000000, 0x7fffffff, field) >>> 0);
    if (value >= 0) return;
    this.size--;
    this.raw(Uint8Array.of(0xf0 | (value >>> 28), 0xff, 0xff, 0xff, 0xff, 1));
  }

  sint32(value: number, field: string): void {
    integer(value, -0x80000000, 0x7fffffff, field);
    this.varint(((value << 1) ^ (value >> 31)) >>> 0);
  }

  bool(value: boolean, field: string): void {
    if (typeof value !== "boolean") expected(field, "true or false", value);
    this.varint(value ? 1 : 0);
  }

  name(value: string, names: Names<string>, field: string): void {
    const name = String(value).toUpperCase();
    for (const number in names) if (names[number] === name) return this.varint(Number(number));
    expected(field, `one of ${Object.values(names).join(", ")}`, value);
  }

  bytes(value: Uint8Array, field: string): void {
    if (!ArrayBuffer.isView(value)) expected(field, "a Uint8Array", value);
    this.varint(value.byteLength);
    this.raw(new Uint8Array(value.buffer, value.byteOffset, value.byteLength));
  }

  string(value: string, field: string): void {
    if (typeof value !== "string") expected(field, "a string", value);
    if (value.length <= SHORT_STRING && this.#ascii(value)) return;
    const size = Buffer.byteLength(value);
    this.varint(size);
    const at = this.skip(size);
    this.#bytes.write(value, at);
  }

  #ascii(value: string): boolean {
    this.#reserve(1 + value.length);
    let at = this.size;
    this.#bytes[at++] = value.length;
    for (let i = 0; i < value.length; i++) {
      const code = value.charCodeAt(i);
      if (code > 127) return false;
      this.#bytes[at++] = code;
    }
    this.size = at;
    return true;
  }
}

/** Throws a RangeError on malformed input. Nothing that it returns refers to the input. */
export class Reader {
  at = 0;
  readonly #bytes: Buffer;
  readonly #view: DataView;

  constructor(bytes: Buffer) {
    this.#bytes = bytes;
    this.#view = viewOf(bytes);
  }

  /** Reads a length, and returns where what follows it ends. */
  end(): number {
    const end = this.uint64() + this.at;
    if (end > this.#bytes.length) throw new RangeError("a length runs past the end");
    return end;
  }

  double(): number {
    return this.#view.getFloat64((this.at += 8) - 8, true);
  }

  float(): number {
    return this.#view.getFloat32((this.at += 4) - 4, true);
  }

  fixed32(): number {
    return this.#view.getUint32((this.at += 4) - 4, true);
  }

  int32(): number {
    let value = 0;
    for (let shift = 0, byte = 128; byte > 127; shift += 7) {
      byte = this.#view.getUint8(this.at++);
      if (shift < 32) value |= (byte & 127) << shift;
    }
    return value;
  }

  uint32(): number {
    return this.int32() >>> 0;
  }

  sint32(): number {
    const value = this.int32();
    return (value >>> 1) ^ -(value & 1);
  }

  uint64(): number {
    let value = 0;
    for (let scale = 1, byte = 128; byte > 127; scale *= 128) {
      byte = this.#view.getUint8(this.at++);
      value += (byte & 127) * scale;
    }
    return value;
  }

  bool(): boolean {
    return this.int32() !== 0;
  }

  /** A value from a later daemon reads as its number, in a string. */
  name<T extends string>(names: Names<T>): T {
    const number = this.int32();
    return names[number] ?? (String(number) as T);
  }

  bytes(): Uint8Array {
    const end = this.end();
    return new Uint8Array(this.#bytes.subarray(this.at, (this.at = end)));
  }

  string(): string {
    const end = this.end();
    return this.#bytes.toString("utf8", this.at, (this.at = end));
  }

  entry<T>(map: Record<string, T>, zero: T | undefined, readValue: () => T): void {
    let key = "";
    let value = zero;
    for (const end = this.end(); this.at < end;) {
      if (this.uint32() >>> 3 === 1) key = this.string();
      else value = readValue();
    }
    if (value !== undefined) map[key] = value;
  }

  skip(tag: number): void {
    const type = tag & 7;
    if (type === 0) this.int32();
    else if (type === 2) this.at = this.end();
    else if (type === 1 || type === 5) this.at += type === 1 ? 8 : 4;
    else throw new RangeError(`wire type ${type} is unknown`);
  }
}
