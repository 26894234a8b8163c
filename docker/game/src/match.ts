// One match: a Colyseus room that owns a navd grid.
import { Room, type Client } from "@colyseus/core";
import * as navd from "navd";
import { postDefenders, stepDefenders } from "./defenders.js";
import { State, unitAt, type Unit } from "./state.js";

const DT = 1 / 20;
const TOWER = { price: 10, range: 2.5, damage: 12 };
const CREEP = { speed: 2, everyMs: 1200, bounty: 2 };
const HERO = { speed: 5, radius: 0.3 };
const DEFENDER = { range: 7, damage: 8 };
const REFUSALS: Record<string, string> = {
  CUTS_OFF: "That would seal the maze.",
  COVERS_PLACE: "Something is in the way.",
  NOT_OPEN: "Towers need open ground.",
};

type Point = { x: number; y: number };
const apart = (a: Point, b: Point): number => Math.hypot(a.x - b.x, a.y - b.y);

export class Match extends Room<State> {
  override maxClients = 4;
  override state = new State();

  private grid!: navd.Room;
  private toBase!: navd.LocalField;
  private defenders!: navd.RoomCrowd;
  private readonly walks = new Map<string, navd.WatchedPath>();
  private towersBuilt = 0;
  private creepsSent = 0;

  override async onCreate({ nav }: { nav: navd.Nav }): Promise<void> {
    this.grid = await nav.clone("valley", `match-${this.roomId}`);
    try {
      this.toBase = await this.grid.field("toBase", { goals: [{ at: this.state.base }] });
      this.defenders = await postDefenders(this.grid);
      this.state.cols = this.grid.info.cols;
      const { costFloats } = await this.grid.getCells();
      this.state.cells.push(...new Float32Array(costFloats.buffer));
    } catch (error) {
      await this.grid.dispose(); // Colyseus skips onDispose when onCreate throws.
      throw error;
    }
    this.onClick("build", (client, at) => this.build(client, at));
    this.onClick("sell", (_, at) => this.sell(at));
    this.onClick("walk", (client, at) => this.walks.get(client.sessionId)?.replan(undefined, at));
    this.onMessage("start", () => {
      if (this.state.phase === "building") this.state.phase = "fighting";
    });
    this.clock.setInterval(() => this.sendCreep(), CREEP.everyMs);
    this.setSimulationInterval(() => this.tick(), DT * 1000);
  }

  override async onJoin({ sessionId }: Client): Promise<void> {
    const hero = unitAt({ x: 12.5, y: 4.5 + this.clients.length });
    const options = { radius: HERO.radius, smooth: true, snap: 2, partial: true };
    const walk = await this.grid.watchPath(hero, hero, options);
    walk.onStale = () => walk.replan();
    this.walks.set(sessionId, walk);
    this.state.heroes.set(sessionId, hero);
  }

  override onLeave({ sessionId }: Client): void {
    this.walks.get(sessionId)?.release();
    this.walks.delete(sessionId);
    this.state.heroes.delete(sessionId);
  }

  override onDispose(): Promise<void> {
    return this.grid.dispose();
  }

  /** Colyseus hands us what a tick or a message rejects with. An outage passes by itself. */
  override onUncaughtException(error: Error): void {
    if (!navd.isOutage(error.cause)) console.error(error);
  }

  /** Handles a message that names a cell, and gives its centre. */
  private onClick(type: string, handle: (client: Client, at: Point) => unknown): void {
    this.onMessage(type, (client, cell?: { col: number; row: number }) => {
      const { col = -1, row = -1 } = cell ?? {};
      const { cols, rows } = this.grid.info;
      const isCell = (n: number, count: number) => Number.isInteger(n) && n >= 0 && n < count;
      if (!isCell(col, cols) || !isCell(row, rows)) return client.send("refused", "No such cell.");
      return handle(client, { x: col + 0.5, y: row + 0.5 });
    });
  }

  private async build(client: Client, at: Point): Promise<void> {
    const { state } = this;
    if (state.gold < TOWER.price) return client.send("refused", "Not enough gold.");
    const id = `tower-${++this.towersBuilt}`;
    const shape = { cells: { col: Math.floor(at.x), row: Math.floor(at.y) } };
    // The spawn and every creep on the board must keep a way to the base.
    const keepConnected = { from: [state.spawn, ...state.creeps.values()], to: [state.base] };
    state.gold -= TOWER.price;
    try {
      const guards = { keepConnected, requireOpen: true, retry: true };
      const { accepted, refusal } = await this.grid.edit([{ putObstacle: { id, shape } }], guards);
      if (accepted) state.towers.set(id, unitAt(at));
      else client.send("refused", REFUSALS[refusal ?? ""]);
    } finally {
      if (!state.towers.has(id)) state.gold += TOWER.price;
    }
  }

  private async sell(at: Point): Promise<void> {
    const [id] = [...this.state.towers].find(([, tower]) => apart(tower, at) === 0) ?? [];
    if (!id) return;
    this.state.towers.delete(id);
    this.state.gold += TOWER.price / 2;
    await this.grid.edit([{ removeObstacle: { id } }], { retry: true });
  }

  private sendCreep(): void {
    if (this.state.phase !== "fighting") return;
    this.state.creeps.set(`${++this.creepsSent}`, unitAt(this.state.spawn));
  }

  private async tick(): Promise<void> {
    const { state } = this;
    if (state.phase === "lost") return;
    // Creeps and heroes need no round trip, so they walk on while the daemon is away.
    for (const [id, creep] of [...state.creeps]) this.moveCreep(id, creep);
    for (const [id, hero] of state.heroes) this.walks.get(id)?.advance(hero, HERO.speed * DT);
    for (const tower of state.towers.values()) {
      const [id, creep] = this.leadingCreep(tower, TOWER.range);
      tower.target = id ?? "";
      this.hurt(creep, TOWER.damage * DT);
    }
    // Colyseus does not wait for a tick, so keep to one step in flight.
    if (!this.defenders.isIdle) return;
    const [, intruder] = this.leadingCreep(state.base, DEFENDER.range);
    const strikes = await stepDefenders(this.defenders, state, intruder, DT);
    this.hurt(intruder, strikes * DEFENDER.damage);
  }

  private moveCreep(id: string, creep: Unit): void {
    const hasArrived = this.toBase.advance(creep, CREEP.speed * DT);
    // A creep may step under a tower just as that goes up.
    const isDead = creep.health <= 0 || !this.toBase.reachable(creep.x, creep.y);
    if (!isDead && !hasArrived) return;
    this.state.creeps.delete(id);
    if (isDead) this.state.gold += CREEP.bounty;
    else if (this.state.lives > 0 && --this.state.lives === 0) this.lose();
  }

  private lose(): void {
    this.state.phase = "lost";
    void this.lock(); // Or a player who reloads would join this match again.
  }

  /** Of the creeps in range, the one with the shortest way left. */
  private leadingCreep(from: Point, range: number): [string, Unit] | [] {
    const left = ({ x, y }: Unit): number => this.toBase.distanceAt(x, y);
    const near = [...this.state.creeps].filter(([, creep]) => apart(creep, from) <= range);
    return near.sort(([, a], [, b]) => left(a) - left(b))[0] ?? [];
  }

  /** Creeps get tougher as the match goes on. */
  private hurt(creep: Unit | undefined, damage: number): void {
    if (creep) creep.health -= damage / (40 + 2 * this.creepsSent);
  }
}
