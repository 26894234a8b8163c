// What ten times the rooms, obstacles or connections cost, in time and in the daemon's memory.
import { block, cell } from "../api/support/client.mjs";
import { timed, verdict, withLoad } from "./support.mjs";

const ROUNDS = 3;
const AT_ONCE = 100;

const trip = { from: cell(0, 0), to: cell(40, 30) };
const tower = (i) => ({
  putObstacle: { id: `${i}`, shape: block(1 + 2 * ((i * 37) % 251), 1 + 2 * ((i * 101) % 241)) },
});

/** Runs `each` for every number below `count`, the same few at a time however many there are. */
async function inWaves(count, each) {
  for (let first = 0; first < count; first += AT_ONCE) {
    await Promise.all(Array.from({ length: AT_ONCE }, (_, i) => each(first + i)));
  }
}

const loads = {
  rooms: [
    500,
    async (nav, i) => {
      const grid = `room-${i}`;
      await nav.putGrid({ grid, cloneOf: "level" });
      await nav.edit({ grid, ops: [tower(i)] });
      await nav.findPath({ grid, ...trip });
    },
  ],
  obstacles: [5000, (nav, i) => nav.edit({ grid: "level", ops: [tower(i)] })],
  connections: [300, async (nav, i, open) => (await open()).findPath({ grid: "level", ...trip })],
};

const measure = (count, add) =>
  withLoad([], async ({ open, metric }) => {
    const nav = await open();
    await nav.putGrid({ grid: "level", cols: 512, rows: 512 });
    await inWaves(AT_ONCE, () => nav.findPath({ grid: "level", ...trip }));
    const before = await metric("navd_memory_bytes");
    const time = await timed(() => inWaves(count, (i) => add(nav, i, open)));
    return { time, memory: (await metric("navd_memory_bytes")) - before };
  });

for (const [name, [count, add]] of Object.entries(loads)) {
  const [few, many] = [[], []];
  for (let round = 0; round < ROUNDS; round++) {
    few.push(await measure(count, add));
    many.push(await measure(10 * count, add));
  }
  const ratios = ["time", "memory"].map((what) => {
    const least = (runs) => Math.min(...runs.map((run) => run[what]));
    const ratio = least(many) / least(few);
    return `${what} ${ratio.toFixed(1)}x ${verdict(ratio, 12)}`;
  });
  console.log(`${10 * count} ${name} against ${count}: ${ratios.join(", ")}`);
}
