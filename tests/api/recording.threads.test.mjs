// The recorder's thread and the reader of --maps, beside busy workers.
import assert from "node:assert/strict";
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { it } from "node:test";
import { block, cell } from "./support/client.mjs";
import { temporaryDirectory, withDaemon } from "./support/daemon.mjs";

const SIDE = 32;
const LEVEL = `${".".repeat(SIDE)}\n`.repeat(SIDE);

async function playRoom(daemon, grid) {
  await daemon.stream("PutGrid", { grid, cloneOf: "level" });
  const path = { from: cell(0, 0), to: cell(SIDE - 1, SIDE - 1) };
  for (let tick = 1; tick <= 30; tick++) {
    const edit = { ops: [{ putObstacle: { id: "crate", shape: block(tick, 5) } }] };
    const { results } = await daemon.stream("Batch", { grid, calls: [{ edit }, { path }] });
    assert.deepEqual([results[0].edit.revision, results[1].path.status], [tick + 1, "FOUND"]);
  }
}

it("records rooms while their level is reloaded", async () => {
  const [maps, folder] = [temporaryDirectory(), temporaryDirectory()];
  writeFileSync(join(maps, "level.txt"), LEVEL);
  const flags = ["--maps", maps, "--record", folder, "--max-record", "64K", "--workers", "4"];
  await withDaemon(flags, async (daemon) => {
    for (let round = 2; round <= 5; round++) {
      writeFileSync(join(maps, "level.txt"), LEVEL.replace(".", round));
      daemon.child.kill("SIGHUP");
      await Promise.all([1, 2, 3, 4].map((room) => playRoom(daemon, `room-${round}-${room}`)));
    }
  });
  assert.ok(readdirSync(folder).some((name) => name.startsWith("room-5")));
});
