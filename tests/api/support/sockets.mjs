// Connections on which a test decides every byte.
import { once } from "node:events";
import net from "node:net";
import { PassThrough } from "node:stream";
import { decode, encode, messageType, methods } from "./schema.mjs";

export const PREAMBLE = Buffer.from("\0navd/1\n");

class Connection {
  received = Buffer.alloc(0);

  constructor(address) {
    this.socket = net.connect({ ...address, noDelay: true });
    this.socket.on("error", () => {});
    this.socket.on("data", (data) => (this.received = Buffer.concat([this.received, data])));
    this.closed = new Promise((resolve) => this.socket.on("close", resolve));
  }

  write(bytes) {
    this.socket.write(bytes, "latin1");
    return this;
  }

  /** Writes each byte in a packet of its own. */
  async dribble(bytes) {
    for (const byte of Buffer.from(bytes, "latin1")) {
      this.write(Buffer.of(byte));
      await new Promise((resolve) => setTimeout(resolve, 1));
    }
  }

  take(size) {
    const taken = this.received.subarray(0, size);
    this.received = this.received.subarray(size);
    return taken;
  }
}

export class RawHttp extends Connection {
  async #until(isReady) {
    const stop = new AbortController();
    this.closed.then(() => stop.abort());
    while (!isReady()) await once(this.socket, "data", { signal: stop.signal });
  }

  /** The next server-sent event, after `response()` has taken the head. */
  async event() {
    await this.#until(() => this.received.includes("\n\n"));
    const lines = this.take(this.received.indexOf("\n\n") + 2).toString();
    return JSON.parse(/^data: (.*)$/m.exec(lines)[1]);
  }

  /** The next response, as {status, head, json}. */
  async response({ hasBody = true } = {}) {
    await this.#until(() => this.received.includes("\r\n\r\n"));
    const head = this.take(this.received.indexOf("\r\n\r\n") + 4).toString();
    const size = hasBody ? Number(/Content-Length: (\d+)/.exec(head)?.[1] ?? 0) : 0;
    await this.#until(() => this.received.length >= size);
    return {
      status: Number(head.split(" ")[1]),
      head,
      json: size ? JSON.parse(this.take(size)) : null,
    };
  }
}

export function httpRequest(verb, path, body = "", headers = "") {
  const text = typeof body === "string" ? body : JSON.stringify(body);
  return `${verb} ${path} HTTP/1.1\r\nHost: localhost\r\n${headers}Content-Length: ${text.length}\r\n\r\n${text}`;
}

export function framed(bytes) {
  const length = Buffer.alloc(4);
  length.writeUInt32LE(bytes.length);
  return Buffer.concat([length, bytes]);
}

export const clientFrame = (fields) => framed(encode(messageType("ClientFrame"), fields));

export class Stream extends Connection {
  #waiting = new Map();
  #listeners = new Map();
  lastId = 0;

  constructor(address, { preamble = PREAMBLE, token } = {}) {
    super(address);
    this.write(preamble);
    if (token) this.send({ id: 1, cancel: true, token });
    this.socket.on("data", () => this.readFrames());
    this.closed.then(() => {
      const error = Object.assign(new Error("the connection closed"), { code: "closed" });
      this.#waiting.forEach(({ reject }) => reject(error));
    });
  }

  send(fields) {
    return this.write(clientFrame(fields));
  }

  /** The encoded reply to the request with this id. Id 0 gets the error that ends a connection. */
  answer(id) {
    return new Promise((resolve, reject) => this.#waiting.set(id, { resolve, reject }));
  }

  /** Calls made in one turn of the event loop leave in one write. `request` may be bytes. */
  async call(method, request = {}, { timeoutMs = 0 } = {}) {
    const { input, output } = methods[method];
    const bytes = request instanceof Uint8Array ? request : encode(input, request);
    const id = ++this.lastId;
    this.socket.cork();
    process.nextTick(() => this.socket.uncork());
    this.send({ id, method, request: Buffer.from(bytes).toString("base64"), timeoutMs });
    return decode(output, await this.answer(id));
  }

  /** Opens StreamEvents. `next()` gives each event, and `ended` the reply or the error. */
  listen(grid, options) {
    const ended = this.call("StreamEvents", { grid }, options).catch((error) => error);
    const events = new PassThrough({ objectMode: true });
    this.#listeners.set(this.lastId, events);
    const reader = events[Symbol.asyncIterator]();
    return { id: this.lastId, ended, next: async () => (await reader.next()).value };
  }

  cancel(id) {
    this.send({ id, cancel: true });
  }

  readFrames() {
    if (!this.preamble && this.received.length < PREAMBLE.length) return;
    this.preamble ??= this.take(PREAMBLE.length);
    while (this.received.length >= 4 && this.received.length >= 4 + this.received.readUInt32LE()) {
      this.onFrame(this.take(this.take(4).readUInt32LE()));
    }
  }

  onFrame(bytes) {
    const frame = decode(messageType("ServerFrame"), bytes);
    if (frame.event !== undefined) {
      const event = decode(messageType("Event"), Buffer.from(frame.event, "base64"));
      this.#listeners.get(frame.id).write(event);
      return;
    }
    const waiter = this.#waiting.get(frame.id);
    if (!waiter) throw new Error(`an answer that nothing awaits: ${JSON.stringify(frame)}`);
    this.#waiting.delete(frame.id);
    if (frame.error) waiter.reject(Object.assign(new Error(frame.error.message), frame.error));
    else waiter.resolve(Buffer.from(frame.reply, "base64"));
  }
}

/** The first byte of a WebSocket frame is one of these, with FIN added if it ends its message. */
export const opcodes = { continuation: 0, text: 1, binary: 2, close: 8, ping: 9, pong: 10 };
export const FIN = 0x80;

/** A masked WebSocket frame. */
export function webSocketFrame(first, payload = "") {
  const bytes = Buffer.from(payload);
  const mask = Buffer.of(0x5a, 0x01, 0xff, 0x80);
  const lengthSize = bytes.length < 126 ? 0 : bytes.length < 65536 ? 2 : 8;
  const head = Buffer.alloc(2 + lengthSize);
  head.set([first, 0x80 | { 0: bytes.length, 2: 126, 8: 127 }[lengthSize]]);
  if (lengthSize === 2) head.writeUInt16BE(bytes.length, 2);
  if (lengthSize === 8) head.writeUInt32BE(bytes.length, 6);
  return Buffer.concat([head, mask, bytes.map((byte, i) => byte ^ mask[i % 4])]);
}

/** The key is the one of RFC 6455's example. */
export const handshake = (headers = "", query = "") =>
  `GET /v1/stream${query} HTTP/1.1\r\nHost: localhost\r\nUpgrade: websocket\r\n` +
  "Connection: keep-alive, Upgrade\r\nSec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ==\r\n" +
  `Sec-WebSocket-Version: 13\r\n${headers}\r\n`;

export class WebSocketStream extends Stream {
  pongs = [];

  constructor(address, { preamble = handshake(), token } = {}) {
    super(address, { preamble, token });
  }

  send(fields) {
    const frame = encode(messageType("ClientFrame"), fields);
    return this.write(webSocketFrame(FIN | opcodes.binary, frame));
  }

  readFrames() {
    if (!this.head && !this.received.includes("\r\n\r\n")) return;
    this.head ??= `${this.take(this.received.indexOf("\r\n\r\n") + 4)}`;
    while (this.received.length >= 2) {
      const [first, short] = this.received;
      const start = { 126: 4, 127: 10 }[short] ?? 2;
      if (this.received.length < start) return;
      const size = start === 2 ? short : this.received.readUIntBE(start === 4 ? 2 : 6, start === 4 ? 2 : 4);
      if (this.received.length < start + size) return;
      const payload = this.take(start + size).subarray(start);
      if (this.closeCode) throw new Error("a frame after the close frame");
      if (first === (FIN | opcodes.close)) this.closeCode = payload.readUInt16BE();
      else if (first === (FIN | opcodes.pong)) this.pongs.push(`${payload}`);
      else if (first === (FIN | opcodes.binary)) this.onFrame(payload);
      else throw new Error(`a frame that starts with ${first}`);
    }
  }
}
