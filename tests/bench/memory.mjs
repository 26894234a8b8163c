// Measures what a room costs the daemon, as 200 clones of one level each take on more.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { connect } from "navd";
import { startDaemon } from "navd/testing";
import { seeded } from "../api/support/maps.mjs";
import { build } from "../api/support/schema.mjs";

const ROOMS = 200;
const SIDES = [64, 256, 1024];
const below = seeded(1);
const cell = (side) => ({ col: 2 + below(side - 6), row: 2 + below(side - 6) });
const square = (side, size) => ({ cells: { ...cell(side), cols: size, rows: size } });
const rock = (side) => ({ set: { shape: square(side, 3), cost: 0 } });
const tower = (id, side) => ({ putObstacle: { id, shape: square(side, 1) } });
const many = (count, make) => Array.from({ length: count }, (_, index) => make(index));

const STAGES = {
  "a clone": () => {},
  "and 50 towers": async (room, side) => {
    const keepConnected = { from: [{ col: side - 1, row: side - 1 }], to: [{ col: 0, row: 0 }] };
    await Promise.all(many(50, (id) => room.edit([tower(`t${id}`, side)], { keepConnected })));
  },
  "and a field that follows them": (room) => room.getField({ field: "base" }),
  "and 100 agents on that field": async (room, side) => {
    const crowd = await room.createCrowd("creeps");
    const ids = many(100, (id) => id);
    for (const id of ids) crowd.add(id, cell(side), { radius: 0.3 });
    await crowd.follow(ids, { field: "base" }).step(0.05);
  },
};

async function usage(nav, { pid }) {
  const resident = /VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1];
  return [(await nav.getInfo()).bytes / 1024, Number(resident)];
}

async function measure(side) {
  const daemon = await startDaemon({ binary: join(build, "navd"), args: ["--workers", "2"] });
  const nav = await connect(daemon.address);
  const level = await nav.create("level", { cols: side, rows: side });
  await level.edit(many(Math.floor(side ** 2 / 90), () => rock(side)));
  await level.putField({ field: "base", goals: [{ at: { col: 0, row: 0 } }] });
  const before = await usage(nav, daemon);
  const rooms = await Promise.all(many(ROOMS, (id) => nav.clone("level", `room-${id}`)));
  const column = [before.map(Math.round)];
  for (const stage of Object.values(STAGES)) {
    for (const room of rooms) await stage(room, side);
    const after = await usage(nav, daemon);
    column.push(after.map((kib, index) => Math.round((kib - before[index]) / ROOMS)));
  }
  await nav.close();
  await daemon.stop();
  return column.map(([counted, resident]) => `${counted} (${resident})`);
}

const columns = [];
for (const side of SIDES) columns.push(await measure(side));
const print = (cells) => console.log(`| ${cells.join(" | ")} |`);
print(["KiB counted (resident)", ...SIDES.map((side) => `${side} × ${side}`)]);
console.log("|---|---|---|---|");
["the daemon and the level", ...Object.keys(STAGES)].forEach((name, row) =>
  print([name, ...columns.map((column) => column[row])]),
);
