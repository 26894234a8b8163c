// What carries a connection's frames: a bare socket, or a WebSocket.
import type { NavError } from "./errors.js";
import type { Reader } from "./wire.js";

/** Of the little-endian length before each frame on a bare socket. */
export const LENGTH_SIZE = 4;

export interface Transport {
  /** `frames` are each after their length. */
  write(frames: Buffer): void;
  destroy(): void;
}

export interface Receiver {
  /** Bytes have arrived, though perhaps not a whole frame. */
  onActivity(): void;
  /** The frame is from `reader.at` to `end`, and is valid only during this call. It may throw. */
  onFrame(reader: Reader, end: number): void;
  onLoss(why: string, cause?: unknown): void;
  /** The other side will not serve this client, and has said why. */
  onRefusal(reason: NavError): void;
}
