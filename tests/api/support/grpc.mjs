// A gRPC channel on which a test decides every header and byte.
import http2 from "node:http2";
import net from "node:net";
import { PassThrough } from "node:stream";
import { decode, encode, methods } from "./schema.mjs";

const CODES = {
  1: "canceled",
  3: "invalid_argument",
  4: "deadline_exceeded",
  5: "not_found",
  7: "permission_denied",
  8: "resource_exhausted",
  10: "aborted",
  12: "unimplemented",
  13: "internal",
  14: "unavailable",
  16: "unauthenticated",
};

export function prefixed(bytes, flag = 0) {
  const prefix = Buffer.of(flag, 0, 0, 0, 0);
  prefix.writeUInt32BE(bytes.length, 1);
  return Buffer.concat([prefix, bytes]);
}

/** One call. `next()` gives each message; `ended` gives {code, message, status}. */
class Call {
  constructor(stream) {
    this.stream = stream;
    const messages = new PassThrough({ objectMode: true });
    const reader = messages[Symbol.asyncIterator]();
    this.next = async () => (await reader.next()).value;
    const fields = {};
    let chunks = [];
    let size = 0;
    const lengthOf = () => (chunks[0].length < 5 ? Buffer.concat(chunks) : chunks[0]).readUInt32BE(1);
    stream.on("response", (head) => Object.assign(fields, head));
    stream.on("trailers", (trailers) => Object.assign(fields, trailers));
    stream.on("error", () => {});
    stream.on("data", (data) => {
      chunks.push(data);
      for (size += data.length; size >= 5 && size >= 5 + lengthOf(); size = chunks[0].length) {
        const all = Buffer.concat(chunks);
        messages.write(all.subarray(5, 5 + lengthOf()));
        chunks = [all.subarray(5 + lengthOf())];
      }
    });
    this.ended = new Promise((resolve) => stream.on("close", resolve)).then(() => {
      messages.end();
      const { "grpc-status": status, "grpc-message": message = "" } = fields;
      const code = status === "0" ? "ok" : (CODES[status] ?? `reset ${stream.rstCode}`);
      return { code, message: decodeURIComponent(message), status: fields[":status"] };
    });
  }

  end(bytes) {
    this.stream.end(bytes);
    return this;
  }

  /** The one message of a call that succeeds. */
  async reply() {
    const outcome = await this.ended;
    if (outcome.code !== "ok") throw Object.assign(new Error(outcome.message), outcome);
    return this.next();
  }
}

export class Channel {
  /** `settings` are HTTP/2's. */
  constructor(address, settings) {
    this.socket = net.connect({ ...address, noDelay: true });
    const createConnection = () => this.socket;
    this.session = http2.connect("http://localhost", { createConnection, settings });
    this.session.on("error", () => {});
    this.closed = new Promise((resolve) => this.session.on("close", resolve));
  }

  /** `method` is one of navd's, or a whole path. */
  open(method, headers = {}) {
    const path = method.startsWith("/") ? method : `/navd.v1.Nav/${method}`;
    const usual = { ":method": "POST", ":path": path, "content-type": "application/grpc" };
    return new Call(this.session.request({ ...usual, te: "trailers", ...headers }));
  }

  /** `request` may be bytes. */
  start(method, request = {}, headers = {}) {
    const bytes = request instanceof Uint8Array ? request : encode(methods[method].input, request);
    return this.open(method, headers).end(prefixed(bytes));
  }

  async call(method, request, headers) {
    return decode(methods[method].output, await this.start(method, request, headers).reply());
  }
}
