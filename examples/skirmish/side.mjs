// One side of the skirmish: its army, its workers and its buildings.
import { bt } from "navd";

/** @typedef {import("navd").Room} Room */
/** @typedef {import("navd").RoomCrowd} Crowd */
/** @typedef {import("./ground.mjs").Point} Point */
/** @typedef {{radius: number, maxSpeed: number, reach: number, health: number, damage: number}} Kind */

/** @type {Record<string, Kind>} */
const KINDS = {
  soldier: { radius: 0.4, maxSpeed: 4, reach: 1.1, health: 10, damage: 1 },
  archer: { radius: 0.35, maxSpeed: 4.5, reach: 7, health: 6, damage: 0.5 },
  giant: { radius: 1, maxSpeed: 3.5, reach: 2.4, health: 50, damage: 4 },
};
const ARMY = 200;
const WORKERS = 24;
const SIGHT = 14;

/** @type {(index: number) => string} */
const kindAt = (index) => (index % 20 === 7 ? "giant" : index >= 130 ? "archer" : "soldier");

/** @type {(at: Point, size: number) => object} */
const square = ({ x, y }, size) => ({
  cells: { col: Math.floor(x - size / 2), row: Math.floor(y - size / 2), cols: size, rows: size },
});

/**
 * Fights whatever comes near, and otherwise walks on to `goal`. A wounded archer keeps its distance.
 * @param {Kind} kind
 * @param {number} enemyTeam
 * @param {Point} goal
 */
function attackMove(kind, enemyTeam, goal) {
  const enemy = { nearestOfTeams: 1 << enemyTeam, range: SIGHT };
  return bt.selector(
    bt.sequence(bt.compare("wounded", "==", true), bt.within(enemy, 5), bt.flee(enemy)),
    bt.sequence(bt.chase(enemy, kind.reach), bt.hold(), bt.emit("attack", { target: enemy, wait: true })),
    bt.moveTo({ at: goal }),
  );
}

export class Side {
  /** @type {Map<number, Kind & {name: string}>} the army's living, by id */
  army = new Map();
  /** @type {number[]} */
  workers = [];
  deliveries = 0;
  buildings = 0;

  /**
   * @param {Room} room
   * @param {Crowd} crowd
   * @param {number} team 0 or 1; its workers are two higher
   * @param {Point} base
   */
  constructor(room, crowd, team, base) {
    Object.assign(this, { room, crowd, team, base });
  }

  /** @type {(dx: number, dy: number) => Point} */
  nearBase = (dx, dy) => ({ x: this.base.x + dx, y: this.base.y + dy });

  async settle() {
    const [hall, mine] = [this.nearBase(-11, 16), this.nearBase(11, 16)];
    await this.room.edit([
      { putObstacle: { id: `hall${this.team}`, shape: square(hall, 6) } },
      { putObstacle: { id: `mine${this.team}`, shape: square(mine, 3) } },
    ]);
    const tree = `worker${this.team}`;
    await this.room.tree(
      tree,
      bt.sequenceWithMemory(bt.chase({ at: mine }), bt.wait(1), bt.chase({ at: hall }), bt.emit("delivery")),
    );
    for (let i = 0; i < WORKERS; i++) {
      const id = 1000 * this.team + 500 + i;
      this.workers.push(id);
      this.crowd.add(id, this.nearBase((i % 12) - 6, 15 + 2 * Math.floor(i / 12)), { radius: 0.35, team: this.team + 2, tree });
    }
    for (let i = 0; i < ARMY; i++) {
      const [id, name] = [1000 * this.team + i, kindAt(i)];
      const { radius, maxSpeed } = KINDS[name];
      this.army.set(id, { ...KINDS[name], name });
      const at = this.nearBase((6 - Math.floor(i / 16)) * 1.7 * (this.team ? -1 : 1), ((i % 16) - 9) * 1.7);
      this.crowd.add(id, at, { radius, maxSpeed, team: this.team });
    }
  }

  /**
   * @param {Point} to
   * @param {Point} towards what the army faces when it is there
   */
  march(to, towards) {
    const facing = { x: towards.x - to.x, y: towards.y - to.y };
    this.crowd.moveTo(this.army.keys(), to, { formation: "BOX", facing, snap: 8 });
  }

  /** @param {Point} goal */
  async attack(goal) {
    for (const [name, kind] of Object.entries(KINDS)) {
      const tree = `${name}${this.team}`;
      await this.room.tree(tree, attackMove(kind, 1 - this.team, goal));
      const ids = [...this.army].filter(([, unit]) => unit.name === name).map(([id]) => id);
      this.crowd.configure(ids, { tree });
    }
  }

  /**
   * @param {number} id
   * @param {number} damage
   */
  hurt(id, damage) {
    const unit = this.army.get(id);
    if (!unit) return;
    unit.health -= damage;
    if (unit.name === "archer" && unit.health <= 3) this.crowd.setValue(id, "wounded", true);
    if (unit.health > 0) return;
    this.army.delete(id);
    this.crowd.remove(id);
  }

  /**
   * Tries to build a house near the workers' way. It is refused if anyone stands there.
   * @param {() => number} random
   */
  async build(random) {
    const shape = square(this.nearBase(14 * random() - 6, 10 + 12 * random()), 2);
    const house = { putObstacle: { id: `house${this.team}-${this.buildings}`, shape } };
    const { accepted } = await this.room.edit([house], { requireVacant: true, requireOpen: true });
    if (accepted) this.buildings++;
  }
}
