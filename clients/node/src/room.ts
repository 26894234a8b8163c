import { randomUUID } from "node:crypto";
import { NO_DEADLINE, type CallOptions, type Observer } from "./connection.js";
import { RoomCrowd, type CrowdOptions } from "./crowd.js";
import { NavError, ignore, isOutage, tolerant } from "./errors.js";
import { LocalField } from "./field.js";
import { RoomMethods } from "./generated/schema.js";
import type * as api from "./generated/schema.js";
import { GRIDS, Supervisor } from "./supervisor.js";
import type { Reconnector } from "./reconnector.js";
import { WatchedPath, type Destination, type PathOptions, type WatchOptions } from "./path.js";
import { CHANGING, changesOf, outcomeOf, type Change, type RebuildRecord } from "./record.js";
import { bt, type Behaviour } from "./tree.js";
import type { List } from "./wire.js";

export interface EditOptions extends Omit<api.EditRequestInput, "grid" | "ops">, CallOptions {
  /** Wait out an outage and send the edit again, so that it applies exactly once. */
  retry?: boolean | undefined;
}

export type FieldDefinition = Omit<api.PutFieldRequestInput, "grid" | "field">;

function goalOf(to: Destination): api.FindPathRequestInput {
  if (Array.isArray(to)) return { toAny: to };
  const isField = typeof to === "object" && to !== null && "field" in to;
  return isField && !("x" in to || "col" in to)
    ? { field: to.field }
    : { to: to as api.PlaceInput };
}

/** One grid, with the fields and paths that follow it. Calls take effect in the order made. */
export class Room extends RoomMethods {
  readonly name: string;
  /** Called when the daemon had lost the grid and has it again, under a new epoch. */
  onRebuild: ((room: Room) => unknown) | undefined;
  /** @internal */
  readonly supervisor: Supervisor;
  /** @internal Background work that a release cuts short has not failed. */
  readonly report = (error: unknown): void => {
    if (!this.supervisor.isStopped) this.#reconnector.report(error);
  };

  readonly #reconnector: Reconnector;
  readonly #onRelease: () => void;
  readonly #readObserver: Observer<unknown> = { onError: (error) => this.supervisor.failed(error) };
  readonly #fields = new Map<string, LocalField>();
  readonly #paths = new Map<string, WatchedPath>();
  readonly #incompletePaths = new Set<WatchedPath>();
  // Edits to send again, each woken with whether the room is ready.
  readonly #waiting = new Set<(isReady: boolean) => void>();
  #subscription: AbortController | undefined;
  #editedRevision = 0;

  /** @internal */
  constructor(
    reconnector: Reconnector,
    info: api.Grid,
    record: RebuildRecord | undefined,
    onRelease: () => void,
  ) {
    super();
    this.name = info.name;
    this.#reconnector = reconnector;
    this.#onRelease = onRelease;
    this.supervisor = new Supervisor(reconnector, GRIDS, info, record, (rebuilt) =>
      this.#recovered(rebuilt),
    );
  }

  /** The grid as it was when the room was made or last recovered. `getGrid` asks afresh. */
  get info(): api.Grid {
    return this.supervisor.info;
  }

  /** False during an outage, and until the grid has been found or rebuilt after it. */
  get isReady(): boolean {
    return this.supervisor.isReady && !this.supervisor.isStopped;
  }

  /** Roughly the memory that is held in order to rebuild the grid. */
  get recordBytes(): number {
    return this.supervisor.record?.bytes ?? 0;
  }

  /** Calls any method on this grid. */
  call<M extends api.Method>(
    method: M,
    request: Omit<api.Requests[M], "grid">,
    options?: CallOptions,
  ): Promise<api.Replies[M]> {
    return this.#send(method, { ...request, grid: this.name } as api.Requests[M], options);
  }

  findPath(from: api.PlaceInput, to: Destination, options?: PathOptions): Promise<api.Path> {
    const request = goalOf(to);
    request.grid = this.name;
    request.from = from;
    if (!options) return this.#send("FindPath", request, undefined);
    const { signal, timeoutMs, ...rest } = options;
    return this.#send("FindPath", Object.assign(request, rest), { signal, timeoutMs });
  }

  /** Applies all of the ops or none. A guard's refusal is `accepted: false`, not an error. */
  edit(ops: List<api.EditOpInput>, options: EditOptions = {}): Promise<api.EditResponse> {
    const { signal, timeoutMs, retry, ...rest } = options;
    const all = Symbol.iterator in Object(ops) ? [...ops] : ops;
    const request = { ...rest, grid: this.name, ops: all };
    const send = () => this.#send("Edit", request, { signal, timeoutMs });
    if (!retry) return send();
    request.requestId ||= randomUUID();
    return tolerant(this.#retrying(send, signal));
  }

  /** Finds a path and watches it until it is released. `signal` cancels only this first plan. */
  watchPath(
    from: api.PlaceInput,
    to: Destination,
    options: WatchOptions = {},
  ): Promise<WatchedPath> {
    const { signal, ...lasting } = options;
    const path = new WatchedPath(this, from, to, lasting);
    this.#paths.set(path.key, path);
    this.#listen();
    return releaseOnFailure(path.replan(from, to, { signal }), path);
  }

  /** Keeps a local copy of a field. With a definition it first creates or replaces that field. */
  field(name: string, definition?: FieldDefinition): Promise<LocalField> {
    const known = this.#fields.get(name);
    const field = known ?? new LocalField(this, name);
    this.#listen();
    const defined = definition ? this.putField({ ...definition, field: name }) : Promise.resolve();
    const loaded = defined.then(() => {
      this.#fields.set(name, field);
      return field.refresh();
    });
    return known ? tolerant(loaded.then(() => known)) : releaseOnFailure(loaded, field);
  }

  /** Creates an empty crowd, or replaces one. */
  createCrowd(name: string, options: CrowdOptions = {}): Promise<RoomCrowd> {
    const made = this.putCrowd({ ...options, crowd: name });
    return tolerant(made.then((state) => new RoomCrowd(this, state)));
  }

  /** Takes over a crowd that the grid already has, such as one from a snapshot. */
  resumeCrowd(name: string): Promise<RoomCrowd> {
    return tolerant(this.getCrowd({ crowd: name }).then((state) => new RoomCrowd(this, state)));
  }

  /** Creates or replaces a behaviour tree, built with `bt`. */
  tree(name: string, root: Behaviour): Promise<api.Tree> {
    return this.putTree({ tree: name, nodes: bt.flatten(root) });
  }

  /**
   * Puts a snapshot in the rebuild record now. That takes in other clients' edits, and frees a
   * clone from needing its source.
   */
  checkpoint(): Promise<void> {
    return this.supervisor.refusal() ?? tolerant(this.supervisor.save());
  }

  /** Leaves the grid to the daemon: it is no longer kept alive, followed or rebuilt. */
  release(): void {
    if (this.supervisor.isStopped) return;
    this.supervisor.stop();
    this.#subscription?.abort();
    this.#fields.clear();
    this.#paths.clear();
    this.#incompletePaths.clear();
    for (const wake of this.#waiting) wake(false);
    this.#onRelease();
  }

  /** Releases the room and deletes its grid. During an outage, that is left to its TTL. */
  async dispose(): Promise<void> {
    if (this.supervisor.isStopped) return;
    this.release();
    await this.#reconnector.connection
      .send("DeleteGrid", { grid: this.name })
      .catch(this.#reconnector.report);
  }

  /** @internal */
  notify(callback: () => unknown): void {
    this.#reconnector.notify(
      () => (this.supervisor.isStopped ? undefined : callback()),
      this.report,
    );
  }

  /** @internal */
  forgetField(field: LocalField): void {
    if (this.#fields.get(field.name) === field) this.#fields.delete(field.name);
  }

  /** @internal */
  forgetPath(path: WatchedPath): void {
    this.#incompletePaths.delete(path);
    if (!this.#paths.delete(path.key)) return;
    this.deleteWatch({ watch: path.key }, NO_DEADLINE).catch(ignore);
  }

  /** @internal */
  planned(path: WatchedPath): void {
    if (path.status === "FOUND") this.#incompletePaths.delete(path);
    else this.#incompletePaths.add(path);
    path.edited(this.#editedRevision, false);
  }

  async #retrying<T>(send: () => Promise<T>, signal: AbortSignal | undefined): Promise<T> {
    for (;;) {
      try {
        return await send();
      } catch (error) {
        if (!isOutage(error) || !(await this.#nextRecovery(signal))) throw error;
      }
    }
  }

  /** Gives false if the room is released or `signal` aborts first. */
  #nextRecovery(signal: AbortSignal | undefined): Promise<boolean> {
    return new Promise((resolve) => {
      const giveUp = (): void => wake(false);
      const wake = (isReady: boolean): void => {
        this.#waiting.delete(wake);
        signal?.removeEventListener("abort", giveUp);
        resolve(isReady);
      };
      this.#waiting.add(wake);
      signal?.addEventListener("abort", giveUp);
      if (signal?.aborted || this.supervisor.isStopped) giveUp();
    });
  }

  #send<M extends api.Method>(
    method: M,
    request: api.Requests[M],
    options: CallOptions | undefined,
  ): Promise<api.Replies[M]> {
    const refusal = this.supervisor.refusal();
    if (refusal) return refusal;
    if (method === "DeleteGrid") this.release();
    const observer = CHANGING.has(method) ? this.#observe(method, request) : undefined;
    return this.#reconnector.connection.send(
      method,
      request,
      options,
      observer ?? this.#readObserver,
    );
  }

  #observe(method: api.Method, request: object): Observer<api.Replies[api.Method]> | undefined {
    let changes: Change[];
    try {
      changes = changesOf(this.name, method, request);
    } catch {
      // A request that cannot be encoded is refused, with the cause, when it is sent.
      return undefined;
    }
    if (changes.length === 0 || !this.#reconnector.connection.isOpen) return undefined;
    const sequence = this.supervisor.beginChange();
    return {
      onReply: (reply) => {
        for (const change of changes) {
          const outcome = outcomeOf(change, reply);
          if (outcome) this.#applied(change, sequence, outcome);
        }
      },
      onError: this.supervisor.changeFailed,
    };
  }

  #applied(change: Change, sequence: number, outcome: object): void {
    const edit = change.method === "Edit" ? (outcome as api.EditResponse) : undefined;
    this.supervisor.applied(change, sequence, edit?.revision, (outcome as api.Crowd).tick);
    if (edit) this.#edited(edit.revision, edit.stale);
    const field = this.#fields.get(change.field ?? "");
    if (field && change.method === "DeleteField") field.release();
    if (field && change.method === "PutField") this.#reload(field);
  }

  #edited(revision: number, stale: Iterable<string>): void {
    this.#editedRevision = Math.max(this.#editedRevision, revision);
    for (const field of this.#fields.values()) field.edited(revision);
    for (const key of stale) this.#paths.get(key)?.edited(revision, true);
    for (const path of this.#incompletePaths) path.edited(revision, false);
  }

  #reload(field: LocalField): void {
    field.invalidate();
    field.refresh().catch(this.report);
  }

  // Other clients' edits come as events. Only a room that has a field or a path needs them.
  #listen(): void {
    if (this.#subscription || !this.isReady) return;
    const subscription = (this.#subscription = new AbortController());
    const onEvent = (event: api.Event): void => {
      if (event.kind === "EDITED") this.#edited(event.revision, event.stale);
      if (event.kind === "REPLACED") for (const field of this.#fields.values()) field.invalidate();
      if (event.kind === "REPLACED" || event.kind === "LAGGED") {
        this.#edited(event.revision, this.#paths.keys());
      }
    };
    const onEnd = (end: api.Event | NavError): void => {
      if (subscription.signal.aborted) return;
      this.#subscription = undefined;
      if (end instanceof NavError && end.code !== "not_found") this.report(end);
      else void this.supervisor.recover();
    };
    const observer = { onEvent, onReply: onEnd, onError: onEnd };
    this.#reconnector.connection
      .send("StreamEvents", { grid: this.name }, { signal: subscription.signal }, observer)
      .catch(ignore);
  }

  #recovered(wasRebuilt: boolean): void {
    this.#subscription?.abort();
    this.#subscription = undefined;
    this.#editedRevision = 0;
    if (this.#fields.size + this.#paths.size > 0) this.#listen();
    for (const wake of this.#waiting) wake(true);
    if (wasRebuilt) this.notify(() => this.onRebuild?.(this));
    for (const field of this.#fields.values()) this.#reload(field);
    for (const path of this.#paths.values()) path.invalidate();
  }
}

/** Gives `made` once `work` has succeeded, and releases it if not. */
function releaseOnFailure<T extends { release(): void }>(
  work: Promise<unknown>,
  made: T,
): Promise<T> {
  const undo = (error: unknown): never => {
    made.release();
    throw error;
  };
  return tolerant(work.then(() => made, undo));
}
