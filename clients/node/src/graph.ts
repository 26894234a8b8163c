import type { CallOptions, Observer } from "./connection.js";
import type * as api from "./generated/schema.js";
import { GRAPHS, Keeper } from "./keeper.js";
import type { Link } from "./link.js";
import { entryOf, type Entry, type RebuildRecord } from "./record.js";
import type { List } from "./wire.js";

export type GraphDefinition = Omit<api.PutGraphRequestInput, "graph">;
export type GraphPathOptions = Omit<api.FindGraphPathRequestInput, "graph" | "from" | "to"> &
  CallOptions;
export type GraphEditOptions = Omit<api.EditGraphRequestInput, "graph" | "ops"> & CallOptions;

/** A waypoint graph that is kept alive and rebuilt, as a room's grid is. */
export class WaypointGraph {
  readonly name: string;
  /** Called when the daemon had lost the graph and has it again, under a new epoch. */
  onRebuild: ((graph: WaypointGraph) => unknown) | undefined;
  /** @internal */
  readonly keeper: Keeper<api.Graph>;

  readonly #link: Link;
  readonly #onRelease: () => void;

  /** @internal */
  constructor(link: Link, info: api.Graph, record: RebuildRecord, onRelease: () => void) {
    this.name = info.name;
    this.#link = link;
    this.#onRelease = onRelease;
    this.keeper = new Keeper(link, GRAPHS, info, record, (wasRebuilt) => {
      if (wasRebuilt) link.notify(() => this.onRebuild?.(this));
    });
  }

  /** False during an outage, and until the graph has been found or rebuilt after it. */
  get isReady(): boolean {
    return this.keeper.isReady && !this.keeper.isStopped;
  }

  /** Calls any method on this graph. */
  call<M extends api.Method>(
    method: M,
    request: Omit<api.Requests[M], "graph">,
    options?: CallOptions,
  ): Promise<api.Replies[M]> {
    const refusal = this.keeper.refusal();
    if (refusal) return refusal;
    if (method === "DeleteGraph") this.release();
    const whole = { ...request, graph: this.name } as api.Requests[M];
    return this.#link.connection.send(method, whole, options, this.#observe(method, whole));
  }

  findPath(from: string, to: string, options: GraphPathOptions = {}): Promise<api.GraphPath> {
    const { signal, timeoutMs, ...rest } = options;
    return this.call("FindGraphPath", { ...rest, from, to }, { signal, timeoutMs });
  }

  /** Applies all of the ops or none. */
  edit(ops: List<api.GraphOpInput>, options: GraphEditOptions = {}): Promise<api.EditGraphResponse> {
    const { signal, timeoutMs, ...rest } = options;
    const all = Symbol.iterator in Object(ops) ? [...ops] : ops;
    return this.call("EditGraph", { ...rest, ops: all }, { signal, timeoutMs });
  }

  /** Leaves the graph to the daemon: it is no longer kept alive or rebuilt. */
  release(): void {
    if (this.keeper.isStopped) return;
    this.keeper.stop();
    this.#onRelease();
  }

  /** Releases the graph and deletes it. During an outage, that is left to its TTL. */
  async dispose(): Promise<void> {
    if (this.keeper.isStopped) return;
    this.release();
    await this.#link.connection.send("DeleteGraph", { graph: this.name }).catch(this.#link.report);
  }

  #observe(method: api.Method, request: object): Observer<object> {
    const change = this.#link.connection.isOpen ? changeOf(method, request) : undefined;
    if (!change) return { onError: this.keeper.failed };
    const turn = this.keeper.beginChange();
    return {
      onReply: (reply) => {
        const edit = method === "EditGraph" ? (reply as api.EditGraphResponse) : undefined;
        this.keeper.applied(change, turn, edit?.revision);
      },
      onError: this.keeper.changeFailed,
    };
  }
}

function changeOf(method: api.Method, request: api.EditGraphRequestInput): Entry | undefined {
  const { graph, ops, dryRun } = request;
  try {
    if (method === "EditGraph" && !dryRun) return entryOf(method, { graph, ops });
    return method === "PutGraph" ? entryOf(method, request) : undefined;
  } catch {
    // Sending it fails in the same way, and tells the caller.
    return undefined;
  }
}
