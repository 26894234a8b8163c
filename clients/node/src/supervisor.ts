// Supervises one grid or graph: renews its TTL, records its changes, and rebuilds it when the daemon
// has lost it.
import { NO_DEADLINE, type Connection } from "./connection.js";
import { NavError, failure, ignore, isOutage } from "./errors.js";
import type { Graph, Grid } from "./generated/schema.js";
import { backOffMs, type Reconnector } from "./reconnector.js";
import { entryOf, type Change, type Entry, type RebuildRecord } from "./record.js";

const LONGEST_TIMER_MS = 2 ** 31 - 1;

function isMissing(error: unknown): boolean {
  return error instanceof NavError && error.code === "not_found";
}

/** Sending the same requests again would end the same way. */
function isPermanentFailure(error: unknown): error is NavError {
  const codes = ["aborted", "invalid_argument", "not_found", "unimplemented"];
  return error instanceof NavError && codes.includes(error.code);
}

interface Restored {
  /** Its history has started again. */
  wasRebuilt: boolean;
  losses: NavError[];
}

/** How to read a grid, or a graph, from the daemon. */
export interface ResourceKind<Info> {
  noun: string;
  get(connection: Connection, name: string): Promise<Info>;
  /** The request that makes it again as it is now. */
  snapshot(connection: Connection, info: Info): Promise<{ base: Entry; revision: number }>;
}

export const GRIDS: ResourceKind<Grid> = {
  noun: "room",
  get: (connection, grid) => connection.send("GetGrid", { grid }, NO_DEADLINE),
  async snapshot(connection, { name: grid, ttlSeconds }) {
    const { data, revision } = await connection.send("ExportGrid", { grid }, NO_DEADLINE);
    return { base: entryOf("RestoreGrid", { grid, data, ttlSeconds }), revision };
  },
};

export const GRAPHS: ResourceKind<Graph> = {
  noun: "graph",
  get: (connection, graph) => connection.send("GetGraph", { graph }, NO_DEADLINE),
  async snapshot(connection, { name: graph, ttlSeconds }) {
    const request = { graph, contents: true };
    const { contents, revision } = await connection.send("GetGraph", request, NO_DEADLINE);
    return { base: entryOf("PutGraph", { ...contents, graph, ttlSeconds }), revision };
  },
};

export class Supervisor<Info extends Grid | Graph = Grid> {
  info: Info;
  /** Unset for a grid that is somebody else's to make. */
  readonly record: RebuildRecord | undefined;
  isStopped = false;
  /** How many rebuilds have given something other than what was lost. */
  inexactRebuilds = 0;

  readonly #reconnector: Reconnector;
  readonly #kind: ResourceKind<Info>;
  readonly #onRecovered: (wasRebuilt: boolean) => void;
  // The connection on which the grid is known to be ours.
  #verified: Connection | undefined;
  #recovery: Promise<void> | undefined;
  // The part of the latest recovery that talks to the daemon. It never rejects.
  #restoring: Promise<unknown> = Promise.resolve();
  #keepAlive: NodeJS.Timeout | undefined;
  #retry: NodeJS.Timeout | undefined;
  #failures = 0;
  // Why the last attempt to get it back failed.
  #lastError: unknown;
  #sequence = 0;
  // The sequence number of the latest applied change that a clone would copy.
  #copiedSequence = 0;
  #isSaving = false;
  #isTouching = false;
  // A change was lost with its connection, so the daemon may have it while the record does not.
  #isInDoubt = false;
  // The last answered tick of each crowd. A data folder may keep the grid and not these, as when
  // its disk was full.
  readonly #crowdTicks = new Map<string, number>();
  #isHalfBuilt = false;
  // While the record starts with a clone, it depends on the source staying as it was.
  #source: Supervisor<Info> | undefined;
  #sourceSequence = 0;
  readonly #clones = new Set<Supervisor<Info>>();

  constructor(
    reconnector: Reconnector,
    kind: ResourceKind<Info>,
    info: Info,
    record: RebuildRecord | undefined,
    onRecovered: (wasRebuilt: boolean) => void,
  ) {
    this.#reconnector = reconnector;
    this.#kind = kind;
    this.info = info;
    this.record = record;
    this.#onRecovered = onRecovered;
    this.#verified = reconnector.connection;
    this.#startKeepAlive();
  }

  get isReady(): boolean {
    return this.#verified === this.#reconnector.connection && this.#verified.isOpen;
  }

  /** How many changes have been sent so far. */
  get sequence(): number {
    return this.#sequence;
  }

  /** The failure of a call that cannot be sent just now. */
  refusal(): Promise<never> | undefined {
    const { noun } = this.#kind;
    if (this.isStopped && !this.#reconnector.isClosed) {
      return failure("canceled", `the ${noun} "${this.info.name}" has been released`);
    }
    if (this.isReady || !this.record || !this.#reconnector.connection.isOpen) return undefined;
    const why = this.#lastError instanceof Error ? `: ${this.#lastError.message}` : "";
    return failure("unavailable", `the ${noun} "${this.info.name}" is being rebuilt${why}`);
  }

  /** `sequence` is the source's when the clone was asked for. */
  dependOn(source: Supervisor<Info>, sequence: number): void {
    this.#source = source;
    this.#sourceSequence = sequence;
    source.#clones.add(this);
    if (this.#hasSourceMovedOn()) this.#saveSoon();
  }

  /** Call before sending a change. Returns the change's sequence number. */
  beginChange(): number {
    for (const clone of this.#clones) clone.#saveSoon();
    return ++this.#sequence;
  }

  applied(change: Change, sequence: number, revision?: number, tick = 0): void {
    if (change.crowd && change.method === "DeleteCrowd") this.#crowdTicks.delete(change.crowd);
    else if (change.crowd) this.#crowdTicks.set(change.crowd, tick);
    else this.#copiedSequence = Math.max(this.#copiedSequence, sequence);
    this.record?.add(change, sequence, revision);
    if (this.record?.wantsSnapshot) this.#saveSoon();
  }

  /** Takes the failure of any call. What was not found may be the grid itself. */
  readonly failed = (error: NavError): void => {
    if (this.record && isMissing(error)) this.#touch();
  };

  readonly changeFailed = (error: NavError): void => {
    if (!this.#reconnector.connection.isOpen) this.#isInDoubt = true;
    this.failed(error);
  };

  async save(): Promise<void> {
    // The snapshot sorts after the changes sent so far, and before the next.
    const sequence = this.#sequence + 0.5;
    const { base, revision } = await this.#kind.snapshot(this.#reconnector.connection, this.info);
    this.record?.rebase(base, sequence, revision);
    this.#leaveSource();
  }

  /** Checks that the daemon has the grid and rebuilds it if not, trying until that works. */
  recover(): Promise<void> {
    if (this.isStopped) return Promise.resolve();
    clearTimeout(this.#retry);
    this.#verified = undefined;
    this.#recovery ??= this.#tryToRecover(this.#reconnector.connection);
    return this.#recovery;
  }

  stop(): void {
    this.isStopped = true;
    clearInterval(this.#keepAlive);
    clearTimeout(this.#retry);
    this.#leaveSource();
    if (!this.#reconnector.isClosed) this.beginChange();
  }

  #hasSourceMovedOn(): boolean {
    const source = this.#source;
    return source !== undefined && (source.#sequence !== this.#sourceSequence || source.isStopped);
  }

  #leaveSource(): void {
    if (this.#source) this.#source.#clones.delete(this);
    this.#source = undefined;
  }

  #saveSoon(): void {
    if (this.#isSaving || this.isStopped || !this.isReady || !this.record) return;
    this.#isSaving = true;
    void this.save()
      .catch(this.#reconnector.report)
      .finally(() => (this.#isSaving = false));
  }

  #startKeepAlive(): void {
    clearInterval(this.#keepAlive);
    if (!this.info.ttlSeconds) return;
    const everyMs = Math.min((this.info.ttlSeconds * 1000) / 3, LONGEST_TIMER_MS);
    this.#keepAlive = setInterval(() => this.#touch(), everyMs).unref();
  }

  #touch(): void {
    if (!this.isReady || this.isStopped || this.#isTouching) return;
    this.#isTouching = true;
    const onError = (error: unknown): void => void (isMissing(error) && this.recover());
    void this.#kind
      .get(this.#reconnector.connection, this.info.name)
      .catch(onError)
      .finally(() => (this.#isTouching = false));
  }

  async #tryToRecover(connection: Connection): Promise<void> {
    try {
      const restoring = this.#restore(connection);
      this.#restoring = restoring.catch(ignore);
      const { wasRebuilt, losses } = await restoring;
      await this.#waitForSourceAndClones();
      if (this.isStopped) return;
      this.#verified = connection;
      this.#failures = 0;
      this.#lastError = undefined;
      if (losses.length > 0) this.inexactRebuilds++;
      this.#startKeepAlive();
      const isRecordOutdated = (this.#isInDoubt && !wasRebuilt) || losses.length > 0;
      if (isRecordOutdated || this.#hasSourceMovedOn()) this.#saveSoon();
      this.#isInDoubt = false;
      this.#onRecovered(wasRebuilt);
      if (connection !== this.#reconnector.connection) this.#retrySoon();
      for (const loss of losses) this.#reconnector.report(loss);
    } catch (error) {
      if (this.isStopped) return;
      if (!isOutage(error) && !this.#lastError) this.#reconnector.report((this.#lastError = error));
      this.#retrySoon();
    } finally {
      this.#recovery = undefined;
    }
  }

  // A source takes no changes until its clones have copied it, and is ready before they are.
  async #waitForSourceAndClones(): Promise<void> {
    const absent = [...this.#clones].filter((clone) => !clone.isReady);
    for (const clone of absent) void clone.recover();
    await Promise.all(absent.map((clone) => clone.#restoring));
    if (this.#source) await this.#source.#recovery;
  }

  #retrySoon(): void {
    this.#retry = setTimeout(() => void this.recover(), backOffMs(this.#failures++)).unref();
  }

  async #hasCrowds(connection: Connection): Promise<boolean> {
    if (this.#crowdTicks.size === 0 || !this.record) return true;
    const { crowds } = await connection.send("ListCrowds", { grid: this.info.name }, NO_DEADLINE);
    return [...this.#crowdTicks].every(([name, tick]) =>
      crowds.some((crowd) => crowd.name === name && crowd.tick >= tick),
    );
  }

  async #restore(connection: Connection): Promise<Restored> {
    await (this.#source ? this.#source.#restoring : undefined);
    let losses: NavError[] = [];
    const get = (): Promise<Info> => this.#kind.get(connection, this.info.name);
    let found = await get().catch((error: unknown) => {
      if (!this.record || !isMissing(error)) throw error;
    });
    const isSame =
      found?.epoch === this.info.epoch && !this.#isHalfBuilt && (await this.#hasCrowds(connection));
    if (!isSame && this.record && !this.isStopped) {
      this.#isHalfBuilt = true;
      losses = await this.#replay(connection, this.record);
      found = await get();
      this.record.forgetRevisions();
      this.#isHalfBuilt = false;
    }
    this.info = found ?? this.info;
    return { wasRebuilt: !isSame, losses };
  }

  /** Returns the ways in which the result differs from what was lost. */
  async #replay(connection: Connection, record: RebuildRecord): Promise<NavError[]> {
    const send = (each: Entry) => connection.send(each.method, each.request, NO_DEADLINE);
    const [base, ...changes] = record.entries;
    const losses: NavError[] = [];
    const source = this.#hasSourceMovedOn() ? this.#source : undefined;
    // If the base fails, the changes must not reach some other grid of this name.
    if (base) await send(base);
    if (source && source.#copiedSequence > this.#sourceSequence) {
      losses.push(this.#loss(`from "${source.info.name}", which has changed since it was cloned`));
    }
    const refusals: NavError[] = [];
    const skip = (error: unknown): void => {
      if (!isPermanentFailure(error)) throw error;
      refusals.push(error);
    };
    await Promise.all(changes.map((each) => send(each).catch(skip)));
    const [first] = refusals;
    if (first) {
      losses.push(this.#loss(`without ${refusals.length} of its changes: ${first.message}`, first));
    }
    return losses;
  }

  #loss(how: string, cause?: unknown): NavError {
    const message = `the ${this.#kind.noun} "${this.info.name}" was rebuilt ${how}`;
    return new NavError("data_loss", message, { cause });
  }
}
