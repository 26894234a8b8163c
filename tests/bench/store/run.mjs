// Measures what --data-dir costs pipelined edits: node run.mjs
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import { block } from "../../api/support/client.mjs";
import { Daemon } from "../../api/support/daemon.mjs";
import { seeded } from "../../api/support/maps.mjs";
import { build, encode, methods } from "../../api/support/schema.mjs";
import { clientFrame, framed } from "../../api/support/sockets.mjs";

const SIDE = 256;
const ROOMS = 16;
const ROUNDS = 3;
const TARGET = 0.5;
// Connections, and edits in flight on each.
const SHAPES = [
  [50, 16],
  [1, 256],
  [1, 1],
];

// Not in the system's temporary folder, which may be in memory.
const folder = mkdtempSync(join(build, "store-"));
process.on("exit", () => rmSync(folder, { recursive: true, force: true }));

for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(1));

const below = seeded(5);
const edits = Array.from({ length: 4096 }, (_, i) => {
  const shape = block(below(SIDE), below(SIDE), 2, 2);
  const ops = [{ putObstacle: { id: `unit-${below(64)}`, shape } }];
  const bytes = encode(methods.Edit.input, { grid: `room-${i % ROOMS}`, ops });
  const request = Buffer.from(bytes).toString("base64");
  return framed(clientFrame({ id: i + 1, method: "Edit", request }));
});

async function start(flags) {
  const daemon = await new Daemon().start(flags);
  await daemon.rest("PutGrid", { grid: "level", cols: SIDE, rows: SIDE });
  for (let i = 0; i < ROOMS; i++)
    await daemon.rest("PutGrid", { grid: `room-${i}`, cloneOf: "level" });
  return daemon;
}

function rateOf(daemon, shape) {
  const args = ["stream", daemon.address.port, ...shape, 1].map(String);
  return Math.round(
    execFileSync(join(build, "navd-load"), args, { input: Buffer.concat(edits) }).toString(),
  );
}

const stored = (sync) => start(["--data-dir", join(folder, sync), "--data-sync", sync]);
const daemons = [await start([]), await stored("os"), await stored("disk")];
for (const shape of SHAPES) {
  const rounds = Array.from({ length: ROUNDS }, () => daemons.map((each) => rateOf(each, shape)));
  const [memory, os, disk] = daemons.map((_, i) => Math.max(...rounds.map((round) => round[i])));
  const share = (rate) => `${rate}/s ${(rate / memory).toFixed(2)}x`;
  const verdict = ` (at least ${TARGET}: ${os / memory >= TARGET ? "met" : "MISSED"})`;
  console.log(
    `edits, ${shape.join(" x ")} deep`.padEnd(22),
    `memory ${memory}/s`.padEnd(18),
    `--data-dir ${share(os)}${shape[1] > 1 ? verdict : ""}`.padEnd(50),
    `--data-sync disk ${share(disk)}`,
  );
}
for (const daemon of daemons) await daemon.stop();
