import type { CallOptions, Observer } from "./connection.js";
import type * as api from "./generated/schema.js";
import { GRAPHS, Supervisor } from "./supervisor.js";
import type { Reconnector } from "./reconnector.js";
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
  readonly supervisor: Supervisor<api.Graph>;

  readonly #reconnector: Reconnector;
  readonly #onRelease: () => void;

  /** @internal */
  constructor(
    reconnector: Reconnector,
    info: api.Graph,
    record: RebuildRecord,
    onRelease: () => void,
  ) {
    this.name = info.name;
    this.#reconnector = reconnector;
    this.#onRelease = onRelease;
    this.supervisor = new Supervisor(reconnector, GRAPHS, info, record, (wasRebuilt) => {
      if (wasRebuilt) reconnector.notify(() => this.onRebuild?.(this));
    });
  }

  /** False during an outage, and until the graph has been found or rebuilt after it. */
  get isReady(): boolean {
    return this.supervisor.isReady && !this.supervisor.isStopped;
  }

  /** Calls any method on this graph. */
  call<M extends api.Method>(
    method: M,
    request: Omit<api.Requests[M], "graph">,
    options?: CallOptions,
  ): Promise<api.Replies[M]> {
    const refusal = this.supervisor.refusal();
    if (refusal) return refusal;
    if (method === "DeleteGraph") this.release();
    const whole = { ...request, graph: this.name } as api.Requests[M];
    return this.#reconnector.connection.send(method, whole, options, this.#observe(method, whole));
  }

  findPath(from: string, to: string, options: GraphPathOptions = {}): Promise<api.GraphPath> {
    const { signal, timeoutMs, ...rest } = options;
    return this.call("FindGraphPath", { ...rest, from, to }, { signal, timeoutMs });
  }

  /** Applies all of the ops or none. */
  edit(
    ops: List<api.GraphOpInput>,
    options: GraphEditOptions = {},
  ): Promise<api.EditGraphResponse> {
    const { signal, timeoutMs, ...rest } = options;
    const all = Symbol.iterator in Object(ops) ? [...ops] : ops;
    return this.call("EditGraph", { ...rest, ops: all }, { signal, timeoutMs });
  }

  /** Leaves the graph to the daemon: it is no longer kept alive or rebuilt. */
  release(): void {
    if (this.supervisor.isStopped) return;
    this.supervisor.stop();
    this.#onRelease();
  }

  /** Releases the graph and deletes it. During an outage, that is left to its TTL. */
  async dispose(): Promise<void> {
    if (this.supervisor.isStopped) return;
    this.release();
    await this.#reconnector.connection
      .send("DeleteGraph", { graph: this.name })
      .catch(this.#reconnector.report);
  }

  #observe(method: api.Method, request: object): Observer<object> {
    const change = this.#reconnector.connection.isOpen ? changeOf(method, request) : undefined;
    if (!change) return { onError: this.supervisor.failed };
    const sequence = this.supervisor.beginChange();
    return {
      onReply: (reply) => {
        const edit = method === "EditGraph" ? (reply as api.EditGraphResponse) : undefined;
        this.supervisor.applied(change, sequence, edit?.revision);
      },
      onError: this.supervisor.changeFailed,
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
