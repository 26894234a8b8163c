// What it takes to make a grid or a graph again: the request that made it, then the changes since.
// When the changes outweigh that first request, a snapshot takes the place of them all. So the
// record is bounded by the size of the grid's state, and need not know what a change means.
import { batchMethods, codecs, writingMethods } from "./generated/schema.js";
import type { BatchCall, BatchResponse, EditResponse } from "./generated/schema.js";
import type { Method, Replies, Requests } from "./generated/schema.js";
import { Writer } from "./wire.js";

export interface Entry {
  method: Method;
  request: Uint8Array;
}

/** A change within a call: the call itself, or the one at `index` of a batch. */
export interface Change extends Entry {
  field?: string | undefined;
  crowd?: string | undefined;
  batched?: { index: number; key: keyof BatchCall };
}

const LEAST_LOG_BYTES = 128 << 10;
// Roughly what an entry takes in memory besides its request.
const ENTRY_BYTES = 256;

/** The calls that a rebuild repeats. It leaves watches out, since their paths are planned afresh. */
export const CHANGING = new Set<Method>(writingMethods);
CHANGING.delete("DeleteWatch");

const scratch = new Writer();

export function entryOf<M extends Method>(method: M, request: Requests[M]): Entry {
  scratch.size = 0;
  codecs[method].encode(scratch, request);
  // A copy of its own, since a small Buffer would keep its whole pool alive.
  return { method, request: new Uint8Array(scratch.take()) };
}

/** What a call will have changed if it succeeds. It is encoded now, as the caller may reuse it. */
export function changesOf(grid: string, method: Method, request: object): Change[] {
  if (method === "Batch") {
    return [...((request as Requests["Batch"]).calls ?? [])].flatMap((call, index) => {
      const [key, inner] = Object.entries(call).find(([, value]) => value) ?? [];
      const batched = { index, key: key as keyof BatchCall };
      const changes = key ? changesOf(grid, batchMethods[batched.key], inner as object) : [];
      return changes.map((change) => ({ ...change, batched }));
    });
  }
  if (!CHANGING.has(method)) return [];
  if (method !== "Edit") {
    const { field, crowd } = request as Change;
    // A rebuilt grid has another epoch.
    const unconditional = "ifEpoch" in request ? { ...request, ifEpoch: "" } : request;
    return [{ ...entryOf(method, { ...unconditional, grid }), field, crowd }];
  }
  // An edit is recorded only if its guards accepted it, so a rebuild needs just the ops.
  const { ops, dryRun } = request as Requests["Edit"];
  return dryRun ? [] : [entryOf(method, { grid, ops })];
}

/** The reply to one change, or undefined if the change was not applied. */
export function outcomeOf(change: Change, reply: Replies[Method]): object | undefined {
  const { batched } = change;
  const own = batched ? (reply as BatchResponse).results[batched.index]?.[batched.key] : reply;
  return change.method === "Edit" && !(own as EditResponse | undefined)?.accepted ? undefined : own;
}

/** Replies come in any order, so each change has a `sequence` number, in the order sent. */
export class RebuildRecord {
  #base: Entry;
  #baseSequence = 0;
  #log: (Entry & { sequence: number })[] = [];
  #logBytes = 0;
  #baseRevision = 0;
  readonly #revisions = new Set<number>();

  constructor(base: Entry) {
    this.#base = base;
  }

  get entries(): Entry[] {
    return [this.#base, ...this.#log];
  }

  get bytes(): number {
    return this.#base.request.length + this.#logBytes;
  }

  get wantsSnapshot(): boolean {
    return this.#logBytes > Math.max(LEAST_LOG_BYTES, this.#base.request.length);
  }

  /** `revision` is an edit's. One that is already here means a repeat, which applied nothing. */
  add({ method, request }: Entry, sequence: number, revision?: number): void {
    if (sequence < this.#baseSequence) return;
    if (revision !== undefined) {
      if (revision <= this.#baseRevision || this.#revisions.has(revision)) return;
      this.#revisions.add(revision);
    }
    let at = this.#log.length;
    while ((this.#log[at - 1]?.sequence ?? 0) > sequence) at--;
    this.#log.splice(at, 0, { method, request, sequence });
    this.#logBytes += ENTRY_BYTES + request.length;
  }

  /** Replaces all that was sent before `sequence` with a snapshot of that `revision`. */
  rebase(base: Entry, sequence: number, revision: number): void {
    if (sequence < this.#baseSequence) return;
    this.#base = base;
    this.#baseSequence = sequence;
    this.#baseRevision = revision;
    this.#log = this.#log.filter((entry) => entry.sequence > sequence);
    this.#logBytes = this.#log.reduce((sum, each) => sum + ENTRY_BYTES + each.request.length, 0);
    for (const each of this.#revisions) if (each <= revision) this.#revisions.delete(each);
  }

  /** The grid was made again, and its revisions count anew. */
  forgetRevisions(): void {
    this.#baseRevision = 0;
    this.#revisions.clear();
  }
}
