// A skirmish with no screen. Two armies of 200 march in formation, cross a choke, attack-move and
// hold, while workers shuttle and buildings go up. Start a daemon, then:
//   node examples/skirmish/main.mjs [ADDRESS] [--map FILE] [--seed N] [--fight SECONDS]
//     [--frames FOLDER] [--every SECONDS]
import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { connect } from "navd";
import { COLOURS, drawFrame } from "./frames.mjs";
import { findBases, generateMap, pointAlong, randomFrom } from "./ground.mjs";
import { Side } from "./side.mjs";

const TICKS = 20; // a second
const LONGEST_PHASE = 400 * TICKS;

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    map: { type: "string" },
    seed: { type: "string", default: "1" },
    fight: { type: "string", default: "90" },
    frames: { type: "string" },
    every: { type: "string", default: "2" },
  },
});
const random = randomFrom(Number(options.seed));
const nav = await connect(positionals[0]);
const room = await (options.map ? nav.load("skirmish", options.map) : nav.create("skirmish", { text: generateMap(random) }));
const crowd = await room.createCrowd("units");
const sides = (await findBases(room)).map((base, team) => new Side(room, crowd, team, base));
/** @type {(id: number) => Side} */
const sideOf = (id) => sides[Math.floor(id / 1000)];
const counts = { ARRIVED: 0, STUCK: 0, NO_PATH: 0, DISPLACED: 0 };
/** @type {Map<number, {end: number, target: number}>} the swings under way, by attacker */
const swings = new Map();

/** @type {(side: Side) => import("./ground.mjs").Point} */
function centreOf({ army, base }) {
  const units = [...army.keys()].map((id) => crowd.agents.get(id));
  const median = (axis) => units.map((unit) => unit[axis]).sort((a, b) => a - b)[units.length >> 1];
  return units.length ? { x: median("x"), y: median("y") } : base;
}

async function draw() {
  const { cols, rows, costFloats } = await room.getCells({});
  const costs = new Float32Array(Uint8Array.from(costFloats).buffer);
  const isOpen = (col, row) => col >= 0 && col < cols && row < rows && costs[row * cols + col] > 0;
  const figures = [...crowd.agents.values()].map((agent) => {
    const unit = sideOf(agent.id).army.get(agent.id);
    const colour = (unit?.name === "archer" ? COLOURS.paleRed : COLOURS.red) + sideOf(agent.id).team;
    return { ...agent, radius: unit?.radius ?? 0.35, colour: unit ? colour : COLOURS.worker };
  });
  const name = `${String(crowd.tick).padStart(5, "0")}.png`;
  await writeFile(join(options.frames, name), drawFrame(isOpen, figures, [...sides.map(centreOf), sides[0].base]));
}

function endSwings() {
  for (const [id, { end, target }] of swings) {
    if (end > crowd.tick) continue;
    swings.delete(id);
    const unit = sideOf(id).army.get(id);
    if (!unit) continue;
    crowd.report(id);
    sideOf(target).hurt(target, unit.damage);
  }
}

async function tick() {
  endSwings();
  for (const { id, kind, name, target } of await crowd.step(1 / TICKS)) {
    if (name === "attack" && !swings.has(id)) swings.set(id, { end: crowd.tick + TICKS, target });
    if (name === "delivery") sideOf(id).deliveries++;
    if (kind in counts) counts[kind]++;
  }
  const builder = sides[Math.floor(crowd.tick / (5 * TICKS)) % 2];
  if (crowd.tick % (5 * TICKS) === 0 && builder.buildings < 5) await builder.build(random);
  if (options.frames && crowd.tick % Math.ceil(options.every * TICKS) === 0) await draw();
}

/**
 * @param {string} story
 * @param {(seconds: number) => boolean} isOver
 */
async function play(story, isOver) {
  const start = crowd.tick;
  do await tick();
  while (!isOver((crowd.tick - start) / TICKS) && crowd.tick < start + LONGEST_PHASE);
  const armies = sides.map(({ army }) => army.size).join(" against ");
  console.log(`${story}: ${((crowd.tick - start) / TICKS).toFixed(0)} s, ${armies}`);
}

if (options.frames) await mkdir(options.frames, { recursive: true });
for (const side of sides) await side.settle();
await play("The armies muster", (seconds) => seconds >= 1);

const way = await room.findPath(sides[0].base, sides[1].base, { radius: 1, smooth: true });
const posts = [-22, 22].map((offset) => pointAlong(way.points, way.length / 2 + offset));
for (const side of sides) side.march(posts[side.team], posts[1 - side.team]);
await play("They march", () => counts.ARRIVED === sides[0].army.size + sides[1].army.size);

for (const side of sides) await side.attack(posts[1 - side.team]);
await play("They fight", (seconds) => seconds >= Number(options.fight) || sides.some(({ army }) => army.size === 0));

for (const { army } of sides) crowd.configure(army.keys(), { tree: "" }).hold(army.keys());
swings.clear();
await play("The living hold the field", (seconds) => seconds >= 3);

for (const { team, deliveries, buildings } of sides) {
  console.log(`${team ? "Blue" : "Red"}: ${deliveries} deliveries, ${buildings} houses`);
}
console.log(`Stuck: ${counts.STUCK}. No path: ${counts.NO_PATH}. Displaced: ${counts.DISPLACED}.`);
await room.dispose();
await nav.close();
