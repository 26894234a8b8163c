import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { block, cell } from "./support/client.mjs";
import { withDaemon } from "./support/daemon.mjs";

const [from, to, field] = [cell(0, 0), cell(69, 69), "f"];
const wall = (id) => [{ putObstacle: { id, shape: block(30, 0, 1, 69) } }];

/** Resolves to null if there was no memory for the request. */
const attempt = (reply) =>
  reply.catch((error) => {
    assert.match(
      `${error.code}: ${error.message}`,
      /^resource_exhausted: .*memory|^closed|^canceled/,
    );
    return null;
  });

async function playRoom(stream, grid) {
  const closed = stream.closed.then(() => null);
  const call = (method, request) =>
    Promise.race([attempt(stream.call(method, { grid, ...request })), closed]);
  if (!(await call("PutGrid", { cloneOf: "level", ttlSeconds: 1000 }))) return false;
  stream.listen(grid);
  const watched = await call("FindPath", { from, field, watch: "w" });
  const edit = { ops: wall("a"), requestId: "1", keepConnected: { from: [from], to: [to] } };
  const edited = await call("Edit", edit);
  const info = await call("GetGrid");
  if (info) assert.equal(info.revision, edited ? 2 : 1);
  if (edited && watched) assert.deepEqual(edited.stale, ["w"]);
  const calls = [{ edit }, { getField: { field, allowStale: true } }, { flood: { from } }];
  await call("Batch", { calls, requestId: "2" });
  const file = await call("ExportGrid");
  if (file) await call("RestoreGrid", { data: file.data });
  return Boolean(watched && edited);
}

describe("a daemon at its memory limit", () => {
  it("drops fields to make room, and builds them again the same", async () => {
    await withDaemon(["--max-memory", "12M"], async (daemon) => {
      const grid = await daemon.grid(null, { cols: 512, rows: 512 });
      const sample = (i) => grid.call("SampleField", { field: `f${i}`, points: [400.5, 9.5] });
      const samples = [];
      for (let i = 0; i < 30; i++) {
        await grid.call("PutField", { field: `f${i}`, goals: [{ at: cell(i, 9 * i) }] });
        samples.push(await sample(i));
      }
      assert.ok((await daemon.metric("navd_cache_drops_total")) > 0);
      await grid.call("PutCrowd", { crowd: "c" });
      const commands = [{ add: { id: 1, at: cell(9, 0) } }, { follow: { ids: [1], field: "f0" } }];
      for (const tick of [1, 2, 3]) {
        const step = { crowd: "c", tick, dt: 2, commands: tick === 1 ? commands : [] };
        const { positions } = await grid.call("StepCrowd", step);
        if (tick === 3) assert.ok(positions[0] < 1, `${positions}`);
      }
      for (let i = 0; i < 30; i++) assert.deepEqual(await sample(i), samples[i]);
    });
  });

  it("fails a room's requests whole, and leaks nothing", async () => {
    for (const limit of ["600K", "777K", "1100K", "1500K"]) {
      await withDaemon(["--max-memory", limit, "--workers", "2"], async (daemon) => {
        await daemon.rest("PutGrid", { grid: "level", cols: 70, rows: 70 });
        await daemon.rest("PutField", { grid: "level", field, goals: [{ at: to }] });
        const stream = daemon.openStream();
        attempt(stream.answer(0));
        const outcomes = [];
        for (let i = 0; i < 30; i++) outcomes.push(await playRoom(stream, `room-${i}`));
        assert.ok(outcomes[0] && !outcomes.at(-1), `${limit}: ${outcomes}`);
      });
    }
  });
});
