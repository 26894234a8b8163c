import type { CallOptions } from "./connection.js";
import { NavError, ignore, tolerant } from "./errors.js";
import type * as api from "./generated/schema.js";
import type { Room } from "./room.js";

export type CrowdOptions = Omit<api.PutCrowdRequestInput, "grid" | "crowd">;
export type AgentOptions = Omit<api.CrowdCommandAddInput, "id" | "at">;
export type AgentChanges = Omit<api.CrowdCommandConfigureInput, "ids">;
export type MoveOptions = Omit<api.CrowdCommandMoveToInput, "ids" | "to">;
export type NearbyOptions = Omit<api.FindAgentsRequestInput, "grid" | "crowd" | "points">;
export type Ids = number | Iterable<number>;

/** An agent as of the last step. The same object is updated by every step. */
export interface Agent {
  readonly id: number;
  x: number;
  y: number;
  /** Of the ground under it; 0 on a grid without heights. */
  height: number;
  vx: number;
  vy: number;
  /** A unit vector: the way that it last moved. */
  facingX: number;
  facingY: number;
}

interface Step {
  tick: number;
  dt: number;
  commands: api.CrowdCommandInput[];
}

// After these the daemon may or may not have stepped, so the same tick is sent again.
const IN_DOUBT = new Set(["unavailable", "deadline_exceeded", "canceled"]);

const listOf = (ids: Ids): number[] => (typeof ids === "number" ? [ids] : [...ids]);

/** A place as it is now, since a game's own object may move before the step is sent. */
const copyOf = ({ x, y, col, row }: api.PlaceInput): api.PlaceInput => ({ x, y, col, row });

/** A crowd of a room. Commands are gathered here, and the next `step` sends them all. */
export class RoomCrowd {
  readonly name: string;
  /** The last tick that was stepped. */
  tick = 0;

  readonly #room: Room;
  readonly #agents = new Map<number, Agent>();
  #commands: api.CrowdCommandInput[] = [];
  #unanswered: Step | undefined;
  #previous: Promise<unknown> = Promise.resolve();
  #unfinished = 0;
  #inexactRebuilds: number;

  /** @internal */
  constructor(room: Room, state: api.Crowd) {
    this.name = state.name;
    this.#room = room;
    this.#inexactRebuilds = room.supervisor.inexactRebuilds;
    this.#take(state);
  }

  /** By id, as of the last step. */
  get agents(): ReadonlyMap<number, Readonly<Agent>> {
    return this.#agents;
  }

  /** Whether a step would leave at once: none is in flight, and there is no outage. */
  get isIdle(): boolean {
    return this.#unfinished === 0 && this.#room.isReady;
  }

  add(id: number, at: api.PlaceInput, options: AgentOptions = {}): this {
    return this.#queue({ add: { ...options, id, at: copyOf(at) } });
  }

  moveTo(ids: Ids, to: api.PlaceInput, options: MoveOptions = {}): this {
    const facing = options.facing ? { x: options.facing.x, y: options.facing.y } : undefined;
    return this.#queue({ moveTo: { ...options, facing, ids: listOf(ids), to: copyOf(to) } });
  }

  /** They stand, and are walked round and not pushed, until their next order. */
  hold(ids: Ids): this {
    return this.#queue({ hold: { ids: listOf(ids) } });
  }

  /** They walk at a velocity until their next order. `velocities` is flat x,y, one for each id. */
  steer(ids: Ids, velocities: Iterable<number>): this {
    return this.#queue({ steer: { ids: listOf(ids), velocities: [...velocities] } });
  }

  follow(ids: Ids, what: { field: string } | { group: number }): this {
    return this.#queue({ follow: { ...what, ids: listOf(ids) } });
  }

  configure(ids: Ids, changes: AgentChanges): this {
    return this.#queue({ configure: { ...changes, ids: listOf(ids) } });
  }

  stop(ids: Ids): this {
    return this.#queue({ stop: { ids: listOf(ids) } });
  }

  remove(ids: Ids): this {
    return this.#queue({ remove: { ids: listOf(ids) } });
  }

  /** `points` is flat x,y, with a point for each id. */
  setPositions(ids: Ids, points: Iterable<number>): this {
    return this.#queue({ setPositions: { ids: listOf(ids), points: [...points] } });
  }

  /** Writes to the agents' blackboards. */
  setValue(ids: Ids, key: string, value: number | boolean): this {
    return this.#queue({ setValue: { ids: listOf(ids), key, value: Number(value) } });
  }

  /** Ends the `emit` that the agents wait in; with `event`, only one of that name. */
  report(ids: Ids, success = true, event?: string): this {
    return this.#queue({ report: { ids: listOf(ids), success, event } });
  }

  reset(ids: Ids): this {
    return this.#queue({ reset: { ids: listOf(ids) } });
  }

  /**
   * Sends the commands so far, moves on by `dt` seconds, updates `agents` and gives the events.
   * Steps run one at a time, in order. After an outage, the next call repeats the unanswered step
   * in place of its own. A command that the daemon refuses is dropped, and the others wait for the
   * next step.
   */
  step(dt: number, options?: CallOptions): Promise<api.AgentEvent[]> {
    const run = (): Promise<api.AgentEvent[]> =>
      this.#step(dt, options).finally(() => this.#unfinished--);
    // With none before it, it leaves now, and so keeps its place among the room's other calls.
    const events = this.#unfinished++ ? this.#previous.then(run) : run();
    this.#previous = events.catch(ignore);
    return tolerant(events);
  }

  /** The agents near each point as of the last step, nearest first. `points` is flat x,y. */
  nearby(points: Iterable<number>, query: NearbyOptions = {}, options?: CallOptions): Promise<api.FindAgentsResponseResult[]> {
    const request = { ...query, crowd: this.name, points: [...points] };
    return tolerant(this.#room.findAgents(request, options).then(({ results }) => results));
  }

  /** What each agent is doing as of the last step, by id. */
  details(options?: CallOptions): Promise<Map<number, api.AgentDetails>> {
    const state = this.#room.getCrowd({ crowd: this.name, details: true }, options);
    return tolerant(state.then(({ details }) => new Map(details.map((each) => [each.id, each]))));
  }

  #queue(command: api.CrowdCommandInput): this {
    this.#commands.push(command);
    return this;
  }

  async #step(dt: number, options: CallOptions | undefined): Promise<api.AgentEvent[]> {
    if (this.#inexactRebuilds !== this.#room.supervisor.inexactRebuilds)
      await this.#reload(options);
    const step = this.#unanswered ?? {
      tick: this.tick + 1,
      dt,
      commands: this.#commands.splice(0),
    };
    this.#unanswered = undefined;
    const request = { ...step, crowd: this.name, changedOnly: true };
    const state = await this.#room.stepCrowd(request, options).catch((error: unknown) => {
      this.#recover(step, error);
      throw error;
    });
    for (const { remove } of step.commands) {
      for (const id of remove?.ids ?? []) this.#agents.delete(id);
    }
    this.#take(state);
    return state.events;
  }

  // The rebuild may have left out steps, and then the daemon would refuse our next tick.
  async #reload(options: CallOptions | undefined): Promise<void> {
    const { inexactRebuilds } = this.#room.supervisor;
    const state = await this.#room.getCrowd({ crowd: this.name }, options);
    const kept = new Set(state.ids);
    for (const id of this.#agents.keys()) if (!kept.has(id)) this.#agents.delete(id);
    this.#take(state);
    if (this.#unanswered) this.#unanswered.tick = this.tick + 1;
    this.#inexactRebuilds = inexactRebuilds;
  }

  #recover(step: Step, error: unknown): void {
    if (!(error instanceof NavError)) return;
    if (IN_DOUBT.has(error.code)) {
      this.#unanswered = step;
      return;
    }
    // If no command is named and `dt` is not at fault, keeping them might fail every later step.
    const blamed = /^commands\[(\d+)\]/.exec(error.message)?.[1];
    if (blamed === undefined && !error.message.startsWith("dt")) return;
    const kept = step.commands.filter((_, index) => String(index) !== blamed);
    this.#commands = kept.concat(this.#commands);
  }

  #take({ tick, ids, positions, heights, velocities, facings }: api.Crowd): void {
    this.tick = tick;
    ids.forEach((id, index) => {
      let agent = this.#agents.get(id);
      if (!agent) {
        agent = { id, x: 0, y: 0, height: 0, vx: 0, vy: 0, facingX: 1, facingY: 0 };
        this.#agents.set(id, agent);
      }
      agent.x = positions[2 * index] ?? 0;
      agent.y = positions[2 * index + 1] ?? 0;
      agent.height = heights[index] ?? 0;
      agent.vx = velocities[2 * index] ?? 0;
      agent.vy = velocities[2 * index + 1] ?? 0;
      agent.facingX = facings[2 * index] ?? 1;
      agent.facingY = facings[2 * index + 1] ?? 0;
    });
  }
}
