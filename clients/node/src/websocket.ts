// The stream in a WebSocket (RFC 6455), with or without TLS. Node 20 has no client of its own.
import { createHash, randomBytes, randomInt } from "node:crypto";
import http, { type ClientRequest, type IncomingMessage } from "node:http";
import https from "node:https";
import type { Socket } from "node:net";
import type { ConnectionOptions as TlsOptions } from "node:tls";
import { NavError } from "./errors.js";
import { LENGTH_SIZE, type Receiver, type Transport } from "./transport.js";
import { Reader, Writer } from "./wire.js";

const KEY_SUFFIX = "258EAFA5-E914-47DA-95CA-C5AB0DC85B11";
const OPCODE = { continuation: 0, binary: 2, close: 8, ping: 9, pong: 10 };
const FIN = 0x80;
const MASKED = 0x80;
// In place of a length, these say that one of 2 or of 8 bytes follows.
const MEDIUM = 126;
const LONG = 127;
const SHORTEST_HEAD = 2;
const LONGEST_REFUSAL = 4096;

export function isWebSocketAddress(address: string): boolean {
  return /^wss?:\/\//.test(address);
}

/** The HTTP URL of the handshake. An address without a path means the daemon's own route. */
function urlOf(address: string, key: string): URL {
  const plain = address.replace(/^ws/, "http");
  if (!URL.canParse(plain)) {
    throw new NavError("invalid_argument", `the address "${address}" is not a valid URL`);
  }
  const url = new URL(plain);
  if (url.pathname === "/") url.pathname = "/v1/stream";
  if (key) url.searchParams.set("key", key);
  return url;
}

function writeFrame(out: Writer, opcode: number, payload: Uint8Array): void {
  const size = payload.length;
  const lengthSize = size < MEDIUM ? 0 : size < 1 << 16 ? 2 : 8;
  const start = out.skip(SHORTEST_HEAD + lengthSize + 4 + size);
  const bytes = out.written;
  bytes[start] = FIN | opcode;
  bytes[start + 1] = MASKED | (lengthSize === 0 ? size : lengthSize === 2 ? MEDIUM : LONG);
  if (lengthSize === 2) bytes.writeUInt16BE(size, start + SHORTEST_HEAD);
  if (lengthSize === 8) bytes.writeBigUInt64BE(BigInt(size), start + SHORTEST_HEAD);
  const mask = start + SHORTEST_HEAD + lengthSize;
  const body = bytes.writeUInt32BE(randomInt(2 ** 32), mask);
  for (let i = 0; i < size; i++) bytes[body + i] = payload[i]! ^ bytes[mask + (i & 3)]!;
}

/** The daemon's own error, if that is what a response holds. */
async function errorIn(response: IncomingMessage): Promise<NavError | undefined> {
  let body = "";
  for await (const chunk of response) if ((body += String(chunk)).length > LONGEST_REFUSAL) break;
  const { code, message } = JSON.parse(body) as { code?: unknown; message?: unknown };
  return typeof code === "string" ? new NavError(code, String(message)) : undefined;
}

export class WebSocketTransport implements Transport {
  readonly #receiver: Receiver;
  readonly #handshake: ClientRequest;
  readonly #output = new Writer();
  readonly #unread = new Writer();
  readonly #fragments = new Writer();
  #socket: Socket | undefined;
  #bytesNeeded = SHORTEST_HEAD;

  constructor(address: string, key: string, tls: TlsOptions | undefined, receiver: Receiver) {
    this.#receiver = receiver;
    const url = urlOf(address, key);
    const nonce = randomBytes(16).toString("base64");
    const headers = {
      connection: "Upgrade",
      upgrade: "websocket",
      "sec-websocket-version": "13",
      "sec-websocket-key": nonce,
    };
    const { request } = url.protocol === "https:" ? https : http;
    this.#handshake = request(url, { ...tls, headers, agent: false })
      .on("error", this.#fail)
      .on("response", (response) => void this.#refused(response))
      .on("upgrade", (response, socket, head) => this.#opened(nonce, response, socket, head))
      .end();
  }

  write(frames: Buffer): void {
    for (let at = 0; at < frames.length; ) {
      const start = at + LENGTH_SIZE;
      at = start + frames.readUInt32LE(at);
      writeFrame(this.#output, OPCODE.binary, frames.subarray(start, at));
    }
    this.#flush();
  }

  destroy(): void {
    (this.#socket ?? this.#handshake).destroy();
  }

  readonly #fail = (error: Error): void =>
    this.#receiver.onLoss(error.message || String(error), error);

  #flush(): void {
    if (this.#output.size > 0) this.#socket?.write(this.#output.take());
  }

  async #refused(response: IncomingMessage): Promise<void> {
    const error = await errorIn(response).catch(() => undefined);
    if (error) this.#receiver.onRefusal(error);
    this.#receiver.onLoss(`the WebSocket was refused with HTTP status ${response.statusCode}`);
  }

  #opened(nonce: string, response: IncomingMessage, socket: Socket, head: Buffer): void {
    this.#socket = socket.setNoDelay(true).on("error", this.#fail);
    const proof = createHash("sha1").update(nonce + KEY_SUFFIX).digest("base64");
    if (response.headers["sec-websocket-accept"] !== proof) {
      this.#receiver.onLoss("it does not speak WebSocket");
      return;
    }
    socket.on("close", () => this.#receiver.onLoss("the connection was closed"));
    socket.on("end", () => socket.destroy());
    socket.on("data", (chunk: Buffer) => this.#receive(chunk));
    this.#flush();
    this.#receive(head);
  }

  #receive(chunk: Buffer): void {
    this.#receiver.onActivity();
    if (this.#unread.size > 0 || chunk.length < this.#bytesNeeded) {
      this.#unread.raw(chunk);
      if (this.#unread.size < this.#bytesNeeded) return;
      chunk = this.#unread.take();
    }
    try {
      this.#unread.raw(chunk.subarray(this.#readFrames(chunk)));
    } catch (error) {
      this.#receiver.onLoss("it does not speak the stream protocol", error);
    }
  }

  /** Returns how many bytes it used, and notes how many the next frame needs. */
  #readFrames(bytes: Buffer): number {
    const reader = new Reader(bytes);
    for (let start = 0; ; start += this.#bytesNeeded) {
      let size = bytes[start + 1] ?? 0;
      if (size & MASKED) throw new Error("a masked frame");
      const headSize = SHORTEST_HEAD + (size === MEDIUM ? 2 : size === LONG ? 8 : 0);
      this.#bytesNeeded = headSize;
      if (start + headSize > bytes.length) return start;
      if (size === LONG) size = Number(bytes.readBigUInt64BE(start + SHORTEST_HEAD));
      else if (size === MEDIUM) size = bytes.readUInt16BE(start + SHORTEST_HEAD);
      this.#bytesNeeded += size;
      const end = start + this.#bytesNeeded;
      if (end > bytes.length) return start;
      reader.at = start + headSize;
      if (bytes[start] === (FIN | OPCODE.binary)) this.#receiver.onFrame(reader, end);
      else this.#readOtherFrame(bytes[start]!, bytes.subarray(reader.at, end));
    }
  }

  /** A proxy may split messages and send pings, though the daemon does neither. */
  #readOtherFrame(first: number, payload: Buffer): void {
    const opcode = first & ~FIN;
    if (opcode === OPCODE.binary || opcode === OPCODE.continuation) {
      this.#fragments.raw(payload);
      const message = first & FIN ? this.#fragments.take() : undefined;
      if (message) this.#receiver.onFrame(new Reader(message), message.length);
    } else if (opcode === OPCODE.ping) {
      writeFrame(this.#output, OPCODE.pong, payload);
      this.#flush();
    } else if (opcode === OPCODE.close) {
      this.#receiver.onLoss("the connection was closed");
    } else if (opcode !== OPCODE.pong) {
      throw new Error(`a frame with opcode ${opcode}`);
    }
  }
}
