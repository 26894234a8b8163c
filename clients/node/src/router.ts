// Spreads keys over a bounded number of connections. A key's slot is its CRC-32 modulo that number.
// A proxy that computes the same slot sends all of a slot's keys to one daemon, so any of them can
// stand for the others when the connection opens.
import { expected } from "./checks.js";
import type { NavError } from "./errors.js";
import { Reconnector, addressOf, type ConnectOptions } from "./reconnector.js";
import { isWebSocketAddress } from "./websocket.js";

const DEFAULT_CONNECTIONS = 64;
const MOST_CONNECTIONS = 4096;
// A slot that opens again is routed afresh, which is how a daemon that has returned gets rooms.
const UNUSED_MS = 10_000;

export function crc32(text: string): number {
  let crc = ~0;
  for (const byte of Buffer.from(text)) {
    crc ^= byte;
    for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (crc & 1 ? 0xedb88320 : 0);
  }
  return ~crc >>> 0;
}

interface Slot {
  reconnector: Reconnector;
  users: number;
  closing: NodeJS.Timeout | undefined;
}

/** The use of a key's connection, which stays open until `release` is called. */
export interface Route {
  reconnector: Reconnector;
  release(): void;
}

export class Router {
  /** The connection of the empty key, and so of calls that name nothing. It always stays open. */
  readonly first: Reconnector;

  readonly #options: ConnectOptions;
  readonly #onReconnect: (reconnector: Reconnector) => void;
  readonly #count: number;
  readonly #slots = new Map<number, Slot>();
  readonly #lost = new Set<Reconnector>();

  constructor(options: ConnectOptions, onReconnect: (reconnector: Reconnector) => void) {
    const { connections = DEFAULT_CONNECTIONS } = options;
    if (!Number.isInteger(connections) || connections < 1 || connections > MOST_CONNECTIONS) {
      expected("connections", `an integer from 1 to ${MOST_CONNECTIONS}`, connections);
    }
    this.#options = options;
    this.#onReconnect = onReconnect;
    this.#count = isWebSocketAddress(addressOf(options)) ? connections : 1;
    this.first = this.#createReconnector("");
    this.#slots.set(0, { reconnector: this.first, users: 1, closing: undefined });
  }

  get isConnected(): boolean {
    return [...this.#slots.values()].every(({ reconnector }) => reconnector.connection.isOpen);
  }

  route(key: string): Route {
    const number = this.#count === 1 || this.first.isClosed ? 0 : crc32(String(key)) % this.#count;
    const slot = this.#slots.get(number) ?? this.#open(number, key);
    clearTimeout(slot.closing);
    slot.users++;
    const release = (): void => {
      if (--slot.users === 0) slot.closing = setTimeout(() => this.#close(number), UNUSED_MS).unref();
    };
    return { reconnector: slot.reconnector, release };
  }

  /** Makes one call on a key's connection. */
  use<T>(key: string, call: (reconnector: Reconnector) => Promise<T>): Promise<T> {
    if (this.#count === 1) return call(this.first);
    const { reconnector, release } = this.route(key);
    // The caller gets the promise itself, since an outage is marked on it as handled.
    const reply = call(reconnector);
    reply.then(release, release);
    return reply;
  }

  async close(): Promise<void> {
    await Promise.all([...this.#slots.values()].map(({ reconnector }) => reconnector.close()));
  }

  #open(number: number, key: string): Slot {
    const slot = { reconnector: this.#createReconnector(key), users: 0, closing: undefined };
    slot.reconnector.start();
    this.#slots.set(number, slot);
    return slot;
  }

  #close(number: number): void {
    const { reconnector } = this.#slots.get(number)!;
    this.#slots.delete(number);
    void reconnector.close();
    this.#settle(reconnector);
  }

  #createReconnector(key: string): Reconnector {
    const onLost = (reason: NavError): void => {
      if (this.#lost.size === 0) reconnector.notify(() => this.#options.onDisconnect?.(reason));
      this.#lost.add(reconnector);
    };
    const onBack = (): void => {
      this.#onReconnect(reconnector);
      this.#settle(reconnector);
    };
    const reconnector = new Reconnector(this.#options, key, { onLost, onBack });
    return reconnector;
  }

  /** The game hears of one outage, from the first connection lost to the last one back. */
  #settle(reconnector: Reconnector): void {
    if (!this.#lost.delete(reconnector) || this.#lost.size > 0 || this.first.isClosed) return;
    this.first.notify(() => this.#options.onReconnect?.());
  }
}
