// The stream on TCP or a Unix socket.
import { connect, type Socket } from "node:net";
import { NavError } from "./errors.js";
import { LENGTH_SIZE, type Receiver, type Transport } from "./transport.js";
import { Reader, Writer } from "./wire.js";

const PREAMBLE = Buffer.from("\0navd/1\n");

function target(address: string): { path: string } | { host: string; port: number } {
  if (address.startsWith("unix:")) return { path: address.slice(5) };
  const [, host, port] = /^(?:http:\/\/)?\[?([^/]+?)\]?:(\d+)\/?$/.exec(address) ?? [];
  if (host && Number(port) > 0 && Number(port) < 65536) return { host, port: Number(port) };
  const message = `the address "${address}" is not HOST:PORT or unix:PATH, nor a ws:// or wss:// URL`;
  throw new NavError("invalid_argument", message);
}

export class SocketTransport implements Transport {
  readonly #receiver: Receiver;
  readonly #socket: Socket;
  readonly #unread = new Writer();
  #bytesNeeded = PREAMBLE.length;
  #hasPreamble = false;
  #hasWritten = false;

  constructor(address: string, receiver: Receiver) {
    this.#receiver = receiver;
    const buffer = Buffer.allocUnsafeSlow(64 << 10);
    const callback = (size: number): boolean => this.#receive(buffer.subarray(0, size));
    this.#socket = connect({ ...target(address), onread: { buffer, callback } });
    this.#socket.setNoDelay(true);
    this.#socket.on("error", (error) => receiver.onLoss(error.message || String(error), error));
    this.#socket.on("close", () => receiver.onLoss("the connection was closed"));
  }

  write(frames: Buffer): void {
    this.#socket.write(this.#hasWritten ? frames : Buffer.concat([PREAMBLE, frames]));
    this.#hasWritten = true;
  }

  destroy(): void {
    this.#socket.destroy();
  }

  #receive(chunk: Buffer): boolean {
    this.#receiver.onActivity();
    if (this.#unread.size > 0 || chunk.length < this.#bytesNeeded) {
      this.#unread.raw(chunk);
      if (this.#unread.size < this.#bytesNeeded) return true;
      chunk = this.#unread.take();
    }
    try {
      const used = this.#readFrames(chunk);
      if (used < chunk.length) this.#unread.raw(chunk.subarray(used));
    } catch (error) {
      this.#receiver.onLoss("it does not speak the stream protocol", error);
    }
    return true;
  }

  /** Returns how many bytes it used, and notes how many the next frame needs. */
  #readFrames(bytes: Buffer): number {
    const reader = new Reader(bytes);
    if (!this.#hasPreamble) {
      reader.at = PREAMBLE.length;
      if (!PREAMBLE.equals(bytes.subarray(0, reader.at))) throw new Error("wrong preamble");
      this.#hasPreamble = true;
    }
    for (let start = reader.at; ; start = reader.at) {
      this.#bytesNeeded =
        LENGTH_SIZE + (start + LENGTH_SIZE <= bytes.length ? reader.fixed32() : 0);
      if (start + this.#bytesNeeded > bytes.length) return start;
      this.#receiver.onFrame(reader, start + this.#bytesNeeded);
    }
  }
}
