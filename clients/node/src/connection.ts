// One connection of the stream protocol, from its opening to its end.
import type { ConnectionOptions as TlsOptions } from "node:tls";
import { object } from "./checks.js";
import { NavError, ignore, isOutage } from "./errors.js";
import { codecs, readError } from "./generated/schema.js";
import type { Method, Replies, Requests } from "./generated/schema.js";
import { SocketTransport } from "./socket.js";
import { LENGTH_SIZE, type Receiver, type Transport } from "./transport.js";
import { WebSocketTransport, isWebSocketAddress } from "./websocket.js";
import { Writer, type Reader } from "./wire.js";

export interface CallOptions {
  /** Cancels the call. The promise still says whether a change was applied. */
  signal?: AbortSignal | undefined;
  /** Fail with "deadline_exceeded" after this long. 0 for no deadline. */
  timeoutMs?: number | undefined;
}

/** For the client's own calls, which nobody could repeat with more time. Silence still ends them. */
export const NO_DEADLINE: CallOptions = { timeoutMs: 0 };

/** Runs as frames are read, so before any promise's continuation. */
export interface Observer<Reply> {
  onReply?(reply: Reply): void;
  onEvent?(event: Reply): void;
  onError?(error: NavError): void;
}

export interface ConnectionOptions {
  address: string;
  /** What a proxy routes a WebSocket by; may be empty. */
  key: string;
  tls: TlsOptions | undefined;
  token: string;
  timeoutMs: number;
  silenceMs: number;
}

interface Pending {
  promise: Promise<unknown>;
  resolve(reply: unknown): void;
  reject(error: NavError): void;
  decode(reader: Reader, end: number): unknown;
  observer: Observer<unknown> | undefined;
  unlisten: (() => void) | undefined;
}

// The tags of stream.proto.
const CLIENT = { id: 8, method: 18, request: 26, timeoutMs: 32, cancel: 40, token: 50 };
const SERVER = { id: 8, reply: 18, error: 26, event: 34 };

export class Connection {
  /** Gives the reason once the connection has ended. It never rejects. */
  readonly ended: Promise<NavError>;
  #announceEnd: (reason: NavError) => void = ignore;
  #reason: NavError | undefined;

  readonly #options: ConnectionOptions;
  readonly #transport: Transport;
  readonly #pending = new Map<number, Pending>();
  readonly #output = new Writer();
  readonly #heartbeat: NodeJS.Timeout;
  // The daemon still answers what it has read. This goes to the calls that are then left.
  #refusal: NavError | undefined;
  #isFlushDue = false;
  #silentTicks = 0;
  #lastId = 0;

  constructor(options: ConnectionOptions) {
    this.#options = options;
    this.ended = new Promise((resolve) => (this.#announceEnd = resolve));
    const receiver: Receiver = {
      onActivity: () => (this.#silentTicks = 0),
      onFrame: (reader, end) => this.#readFrame(reader, end),
      onLoss: (why, cause) => this.#lose(why, cause),
      onRefusal: (reason) => (this.#refusal = reason),
    };
    this.#transport = isWebSocketAddress(options.address)
      ? new WebSocketTransport(options.address, options.key, options.tls, receiver)
      : new SocketTransport(options.address, receiver);
    this.#heartbeat = setInterval(() => this.#heartbeatTick(), options.silenceMs / 4).unref();
    // The token goes in a frame that cancels no request, which is small and has no answer.
    if (options.token) this.#writeCancel(1, options.token);
  }

  get isOpen(): boolean {
    return this.#reason === undefined;
  }

  /** `request` may be already encoded. With `onEvent` there is no default deadline. */
  send<M extends Method>(
    method: M,
    request: Requests[M] | Uint8Array,
    options?: CallOptions,
    observer?: Observer<Replies[M]>,
  ): Promise<Replies[M]> {
    const pending = { decode: codecs[method]?.decode, observer, unlisten: undefined } as Pending;
    const promise = new Promise<Replies[M]>((resolve, reject) => {
      pending.resolve = resolve;
      pending.reject = reject;
    });
    pending.promise = promise;
    const start = this.#output.size;
    try {
      if (this.#reason) throw this.#reason;
      if (!pending.decode) throw new NavError("unimplemented", `unknown method "${method}"`);
      const signal = options?.signal;
      if (signal?.aborted) throw new NavError("canceled", "aborted", { cause: signal.reason });
      const timeoutMs = options?.timeoutMs ?? (observer?.onEvent ? 0 : this.#options.timeoutMs);
      const id = this.#writeRequest(method, request, timeoutMs);
      if (signal) pending.unlisten = onAbort(signal, () => this.#writeCancel(id));
      this.#pending.set(id, pending);
    } catch (error) {
      this.#output.size = start;
      const isOurs = error instanceof NavError;
      fail(pending, isOurs ? error : new NavError("invalid_argument", String(error)));
    }
    return promise;
  }

  /** Resolves when every call made so far, subscriptions apart, has been answered. */
  async settled(): Promise<void> {
    const calls = [...this.#pending.values()].filter((each) => !each.observer?.onEvent);
    await Promise.allSettled(calls.map((each) => each.promise));
  }

  /** Fails every open call with `reason`, and every later one as unavailable. */
  end(reason: NavError): void {
    if (this.#reason) return;
    this.#reason = new NavError("unavailable", reason.message, { cause: reason.cause });
    clearInterval(this.#heartbeat);
    this.#transport.destroy();
    this.#announceEnd(reason);
    for (const pending of this.#pending.values()) fail(pending, reason);
    this.#pending.clear();
  }

  #lose(why: string, cause?: unknown): void {
    const message = `navd at ${this.#options.address} is unavailable: ${why}`;
    this.end(this.#refusal ?? new NavError("unavailable", message, { cause }));
  }

  // Heartbeats are counted, not timed, so that a stall of this process is not blamed on the daemon.
  #heartbeatTick(): void {
    const ticks = this.#silentTicks++;
    if (ticks === 1) this.send("CheckHealth", {}).catch(ignore);
    if (ticks === 4) this.#lose(`it was silent for ${this.#options.silenceMs} ms`);
  }

  #beginFrame(id: number): number {
    const start = this.#output.skip(LENGTH_SIZE);
    this.#output.varint(CLIENT.id);
    this.#output.varint(id);
    return start;
  }

  #finishFrame(start: number): void {
    this.#output.setFixed32(start, this.#output.size - start - LENGTH_SIZE);
    if (this.#isFlushDue) return;
    this.#isFlushDue = true;
    setImmediate(this.#flush);
  }

  readonly #flush = (): void => {
    this.#isFlushDue = false;
    if (this.isOpen) this.#transport.write(this.#output.take());
  };

  #writeRequest<M extends Method>(
    method: M,
    request: Requests[M] | Uint8Array,
    timeoutMs: number,
  ): number {
    do this.#lastId = (this.#lastId % 0x3fffffff) + 1;
    while (this.#pending.has(this.#lastId));
    const out = this.#output;
    const start = this.#beginFrame(this.#lastId);
    out.varint(CLIENT.method);
    out.string(method, "method");
    out.varint(CLIENT.request);
    const body = out.begin();
    if (request instanceof Uint8Array) out.raw(request);
    else codecs[method].encode(out, object(request, "the request"));
    out.finish(body);
    if (timeoutMs) {
      out.varint(CLIENT.timeoutMs);
      out.uint32(Math.ceil(timeoutMs), "timeoutMs");
    }
    this.#finishFrame(start);
    return this.#lastId;
  }

  #writeCancel(id: number, token?: string): void {
    const start = this.#beginFrame(id);
    this.#output.varint(CLIENT.cancel);
    this.#output.varint(1);
    if (token) {
      this.#output.varint(CLIENT.token);
      this.#output.string(token, "token");
    }
    this.#finishFrame(start);
  }

  #readFrame(reader: Reader, end: number): void {
    let id = 0;
    let kind = 0;
    let body = 0;
    while (reader.at < end) {
      const tag = reader.uint32();
      if (tag === SERVER.reply || tag === SERVER.error || tag === SERVER.event) {
        kind = tag;
        body = reader.at;
      }
      if (tag === SERVER.id) id = reader.uint32();
      else reader.skip(tag);
    }
    reader.at = body;
    if (kind) this.#answer(id, kind, reader);
    reader.at = end;
  }

  #answer(id: number, kind: number, reader: Reader): void {
    const pending = this.#pending.get(id);
    if (kind === SERVER.error) {
      const { code, message } = readError(reader, reader.end());
      this.#pending.delete(id);
      if (pending) fail(pending, new NavError(code, message));
      if (id === 0) this.#refusal = new NavError(code, message);
    } else if (kind === SERVER.event) {
      pending?.observer?.onEvent?.(pending.decode(reader, reader.end()));
    } else if (pending) {
      const reply = pending.decode(reader, reader.end());
      this.#pending.delete(id);
      pending.unlisten?.();
      pending.observer?.onReply?.(reply);
      pending.resolve(reply);
    }
  }
}

function fail(pending: Pending, error: NavError): void {
  pending.unlisten?.();
  pending.observer?.onError?.(error);
  if (isOutage(error)) pending.promise.catch(ignore);
  pending.reject(error);
}

// A signal gets one listener however many calls share it, since Node warns of more than ten.
const abortActions = new WeakMap<AbortSignal, Set<() => void>>();

function onAbort(signal: AbortSignal, action: () => void): () => void {
  const actions = abortActions.get(signal) ?? new Set();
  if (!abortActions.has(signal)) {
    abortActions.set(signal, actions);
    signal.addEventListener("abort", () => actions.forEach((each) => each()), { once: true });
  }
  actions.add(action);
  return () => actions.delete(action);
}
