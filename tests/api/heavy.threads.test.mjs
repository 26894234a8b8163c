// Heavy requests leave the loop and the workers to other rooms, and still take effect in order.
import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { block, cell } from "./support/client.mjs";
import { sharedDaemon } from "./support/daemon.mjs";

const list = (length, make) => Array.from({ length }, (_, i) => make(i));

describe("heavy requests", () => {
  const daemon = sharedDaemon(["--workers", "1"]);

  it("a batch that lasts many turns of the loop keeps its order", async () => {
    const grid = await daemon.grid("..");
    const edit = (i) => ({ edit: { ops: [{ set: { shape: block(0, 0), cost: 2 + (i % 2) } }] } });
    const calls = list(4000, (i) => (i % 4 ? { getGrid: {} } : edit(i)));
    const { results } = await grid.call("Batch", { calls });
    results.forEach((result, i) =>
      assert.equal((result.edit ?? result.getGrid).revision, 2 + Math.floor(i / 4)),
    );
  });

  it("many stale watches are gone for the very next request", async () => {
    const { name: grid } = await daemon.grid("...../...../.....");
    const query = (watch) => ({ from: cell(0, 0), to: cell(4, 0), watch });
    const keys = list(5000, (i) => `unit-${i}`);
    await daemon.rest("FindPaths", { grid, queries: keys.map(query) });
    const wall = (rows) => ({ edit: { ops: [{ set: { shape: block(2, 0, 1, rows), cost: 0 } }] } });
    const calls = [
      wall(1),
      { deleteWatch: { watch: "unit-0" } },
      { path: query("unit-1") },
      wall(2),
    ];
    const { results } = await daemon.rest("Batch", { grid, calls });
    assert.deepEqual(results[0].edit.stale, keys.toSorted());
    assert.equal(results[1].deleteWatch.deleted, false);
    assert.deepEqual(results[3].edit.stale, ["unit-1"]);
  });

  it("a grid can be deleted while its stale watches are being removed", async () => {
    const { name: grid } = await daemon.grid("...");
    const queries = list(1000, (i) => ({ from: cell(0, 0), to: cell(2, 0), watch: `${i}` }));
    await daemon.rest("FindPaths", { grid, queries });
    const [{ stale }, { deleted }] = await Promise.all([
      daemon.stream("Edit", { grid, ops: [{ set: { shape: block(1, 0), cost: 0 } }] }),
      daemon.stream("DeleteGrid", { grid }),
    ]);
    assert.deepEqual([stale.length, deleted], [1000, true]);
  });
});
