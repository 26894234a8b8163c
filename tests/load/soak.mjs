// Plays rooms that come and go, and checks answers against a plain model:
// node soak.mjs [SECONDS [ROOMS [AGENTS [DATA_DIR]]]]
// With AGENTS, each room also steps a crowd of that many.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { assertNear, block } from "../api/support/client.mjs";
import { CostMap, seeded } from "../api/support/maps.mjs";
import { Room } from "../api/support/room.mjs";
import { percentile, withLoad } from "./support.mjs";

const [seconds = 600, roomCount = 500, agentCount = 0] = process.argv.slice(2, 5).map(Number);
const flags = process.argv[5] ? ["--data-dir", process.argv[5]] : [];
const TICK_MS = 50;
const SIDE = 64;
const CONNECTIONS = 10;
const CHECK_EVERY = 1000; // ticks
const MOST_GROWTH = 1.1;

const random = seeded(9);
const level = new Room(CostMap.random(random, SIDE, SIDE, [0, 0, 3]));
function openCell() {
  for (;;) {
    const place = level.randomCell(random);
    if (level.at(place.col, place.row)) return place;
  }
}
const base = openCell();
const tally = { ticks: 0, matches: 0, checks: 0, times: [], memory: [] };

class Match {
  grid = `match-${++tally.matches}`;
  revision = 1;
  obstacles = new Map();
  crowdTick = 0;

  constructor(nav) {
    this.nav = nav;
  }

  edit() {
    const id = `${random(30)}`;
    const put = { putObstacle: { id, shape: block(random(SIDE), random(SIDE), 2, 2), cost: 0 } };
    const op = random(4) ? put : { removeObstacle: { id } };
    this.obstacles.set(id, op);
    return { edit: { ops: [op], requestId: `${++this.revision}` } };
  }

  /** The first step makes the crowd. Every tenth sends one agent somewhere else. */
  crowdCalls() {
    const step = { crowd: "units", tick: ++this.crowdTick, dt: TICK_MS / 1000, commands: [] };
    if (step.tick === 1) {
      for (let id = 0; id < agentCount; id++) step.commands.push({ add: { id, at: openCell() } });
      return [{ putCrowd: { crowd: step.crowd } }, { step }];
    }
    if (!random(10)) step.commands.push({ moveTo: { ids: [random(agentCount)], to: openCell() } });
    return [{ step }];
  }

  async tick() {
    const [from, to] = [openCell(), openCell()];
    const calls = [
      ...(random(5) ? [] : [this.edit()]),
      ...(agentCount ? this.crowdCalls() : []),
      { path: { from, to, output: "CELLS" } },
      { sample: { field: "base", points: [from.col + 0.5, from.row + 0.5] } },
    ];
    const sent = performance.now();
    const { results } = await this.nav.batch({ grid: this.grid, calls });
    if (random(10) === 0) tally.times.push(performance.now() - sent);
    for (const { error } of results) assert.equal(error, undefined);
    const [{ path }, { sample }] = results.slice(-2);
    assert.deepEqual([path.revision, sample.revision], [this.revision, this.revision]);
    if (++tally.ticks % CHECK_EVERY === 0) this.check(from, to, path, sample.distances[0]);
  }

  check(from, to, path, distance) {
    const model = level.edited([...this.obstacles.values()]);
    const [cost, toBase] = [to, base].map((goal) => model.distancesTo([goal])[model.index(from)]);
    assert.equal(path.status === "FOUND", cost < Infinity);
    if (cost < Infinity) assertNear(model.walk([...path.cells], from, to), cost, cost * 1e-4);
    if (toBase < Infinity) assertNear(distance, toBase, toBase * 1e-4);
    else assert.equal(distance, -1);
    tally.checks++;
  }
}

/** One match after another, each a tenth of the run or less. A late tick is skipped. */
async function host(nav, end) {
  let due = performance.now() + random(TICK_MS);
  while (performance.now() < end) {
    const match = new Match(nav);
    await nav.putGrid({ grid: match.grid, cloneOf: "level", ttlSeconds: 600 });
    const last = Math.min(end, performance.now() + seconds * (20 + random(80)));
    while (performance.now() < last) {
      await match.tick();
      due += TICK_MS * Math.max(1, Math.ceil((performance.now() - due) / TICK_MS));
      await sleep(due - performance.now());
    }
    await nav.deleteGrid({ grid: match.grid });
  }
}

async function watchMemory(metric, end) {
  while (performance.now() < end - 1000) {
    const names = ["navd_memory_bytes", "process_resident_memory_bytes"];
    tally.memory.push(await Promise.all(names.map(metric)));
    await sleep(seconds * 5);
  }
}

await withLoad(flags, async ({ open, metric }) => {
  const clients = await Promise.all(Array.from({ length: CONNECTIONS }, open));
  await clients[0].putGrid({ grid: "level", cols: SIDE, rows: SIDE, costBytes: level.costs });
  await clients[0].putField({ grid: "level", field: "base", goals: [{ at: base }] });
  const end = performance.now() + seconds * 1000;
  const hosts = Array.from({ length: roomCount }, (_, i) => host(clients[i % CONNECTIONS], end));
  await Promise.all([...hosts, watchMemory(metric, end)]);
  assert.equal(await metric("navd_grids"), 1);
});

const rate = tally.ticks / seconds / roomCount;
const [median, tail] = [0.5, 0.99].map((share) => percentile(tally.times, share).toFixed(1));
console.log(`${roomCount} rooms for ${seconds} s: ${tally.matches} matches, ${tally.ticks} ticks`);
console.log(`${rate.toFixed(1)} of ${1000 / TICK_MS} ticks a second in each room`);
console.log(`a tick's round trip: median ${median} ms, 99th percentile ${tail} ms`);
console.log(`no error; ${tally.checks} paths and field samples agreed with the model`);
const growths = ["counted", "resident"].map((name, column) => {
  const quarter = Math.floor(tally.memory.length / 4);
  const sizes = tally.memory.map((sample) => sample[column] / 2 ** 20);
  const parts = [sizes.slice(quarter, 2 * quarter), sizes.slice(-quarter)];
  const [early, late] = parts.map((part) => percentile(part, 0.5));
  const figures = `${early.toFixed(1)} MiB in the second quarter, ${late.toFixed(1)} in the last`;
  console.log(`${name} memory: ${figures}`);
  return late / early;
});
assert.ok(tally.checks > 0, "the run was too short to check anything");
assert.ok(Math.max(...growths) <= MOST_GROWTH, "memory is not flat");
assert.ok(rate >= (0.95 * 1000) / TICK_MS, "the rooms could not keep their tick rate");
