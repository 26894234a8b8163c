// Keeps a connection to the daemon, through outages.
import type { ConnectionOptions as TlsOptions } from "node:tls";
import { Connection, NO_DEADLINE, type ConnectionOptions } from "./connection.js";
import { NavError, isOutage } from "./errors.js";

export interface ConnectOptions {
  /** HOST:PORT, unix:PATH, or a ws:// or wss:// URL. Default: $NAVD_ADDRESS, or 127.0.0.1:7420. */
  address?: string | undefined;
  /** For a WebSocket: the most connections, which must match the proxy's slots. Default 64. */
  connections?: number | undefined;
  /** For wss://, such as `{ ca }`. */
  tls?: TlsOptions | undefined;
  /** A bearer token. Default: $NAVD_TOKEN. */
  token?: string | undefined;
  /** Keep trying the first connection for this long. Default 0, one try. */
  waitMs?: number | undefined;
  /** The deadline of your calls that give none. Default 0, none. */
  timeoutMs?: number | undefined;
  /** A daemon that answers nothing for this long counts as gone. Default 10,000. */
  silenceMs?: number | undefined;
  /** The connection was lost. Calls fail with "unavailable" until it is back. */
  onDisconnect?: ((reason: NavError) => unknown) | undefined;
  /** The connection is back. Rooms may still be rebuilding. */
  onReconnect?: (() => unknown) | undefined;
  /** Background work or a callback failed, other than by an outage. Default: a process warning. */
  onError?: ((error: unknown) => void) | undefined;
}

const FIRST_DELAY_MS = 25;
const LONGEST_DELAY_MS = 2000;

/** Doubles with each attempt, with jitter so that many clients do not come back together. */
export function backOffMs(attempt: number): number {
  return Math.min(FIRST_DELAY_MS * 2 ** attempt, LONGEST_DELAY_MS) * (0.5 + Math.random() / 2);
}

export function addressOf(options: ConnectOptions): string {
  return options.address ?? process.env["NAVD_ADDRESS"] ?? "127.0.0.1:7420";
}

export interface ConnectionListener {
  onLost(reason: NavError): void;
  onBack(): void;
}

export class Reconnector {
  /** The last connection that worked. Once that has ended, it fails every call. */
  connection!: Connection;
  isClosed = false;

  readonly #options: ConnectOptions;
  readonly #settings: ConnectionOptions;
  readonly #listener: ConnectionListener;
  #abandonAttempt: (() => void) | undefined;

  constructor(options: ConnectOptions, key: string, listener: ConnectionListener) {
    this.#options = options;
    this.#listener = listener;
    this.#settings = {
      address: addressOf(options),
      key,
      tls: options.tls,
      token: options.token ?? process.env["NAVD_TOKEN"] ?? "",
      timeoutMs: options.timeoutMs ?? 0,
      silenceMs: options.silenceMs ?? 10_000,
    };
  }

  async open(): Promise<void> {
    const until = performance.now() + (this.#options.waitMs ?? 0);
    await this.#connect((error) => {
      if (!isOutage(error) || performance.now() >= until) throw error;
    });
    void this.#stayConnected();
  }

  /** As `open`, but calls can be sent at once, and fail if the daemon turns out to be away. */
  start(): void {
    this.connection = new Connection(this.#settings);
    void this.#stayConnected();
  }

  async close(): Promise<void> {
    this.isClosed = true;
    this.#abandonAttempt?.();
    await this.connection.settled();
    this.connection.end(closed());
  }

  /** Runs a user's callback outside our own stack, and catches whatever it throws or rejects. */
  notify(callback: () => unknown, report = this.report): void {
    Promise.resolve().then(callback).catch(report);
  }

  readonly report = (error: unknown): void => {
    if (isOutage(error)) return;
    if (this.#options.onError) this.#options.onError(error);
    else process.emitWarning(error instanceof Error ? error : String(error));
  };

  async #connect(onFailure: (error: unknown) => void): Promise<void> {
    for (let attempt = 0; !this.isClosed; attempt++) {
      const connection = new Connection(this.#settings);
      this.#abandonAttempt = () => connection.end(closed());
      try {
        await connection.send("GetInfo", {}, NO_DEADLINE);
        this.#abandonAttempt = undefined;
        this.connection = connection;
        return;
      } catch (error) {
        connection.end(closed());
        onFailure(error);
      }
      if (!this.isClosed) await this.#pause(backOffMs(attempt));
    }
  }

  #pause(ms: number): Promise<void> {
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, ms);
      this.#abandonAttempt = () => resolve(clearTimeout(timer));
    });
  }

  async #stayConnected(): Promise<void> {
    for (;;) {
      const reason = await this.connection.ended;
      if (this.isClosed) return;
      this.#listener.onLost(reason);
      await this.#connect(this.report);
      if (this.isClosed) return;
      this.#listener.onBack();
    }
  }
}

export function closed(): NavError {
  return new NavError("unavailable", "the client is closed");
}
