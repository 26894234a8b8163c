import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { base64, block, fails, isInvalid } from "./support/client.mjs";
import { sharedDaemon } from "./support/daemon.mjs";

describe("edits", () => {
  const daemon = sharedDaemon(["--max-obstacles", "4"]);
  const put = (id, shape, cost) => ({ putObstacle: { id, shape, cost } });
  const remove = (id) => ({ removeObstacle: { id } });

  it("paints and patches terrain", async () => {
    const grid = await daemon.grid("..../..../....");
    const reply = await grid.edit(
      { set: { shape: { cells: { col: 3 } } } },
      { patch: { col: -1, row: 1, text: ["923", "9#."] } },
      { patch: { col: 2, row: 2, cols: 1, rows: 1, costBytes: base64(Uint8Array.of(4)) } },
      { patch: { col: 3, row: 2, cols: 1, rows: 1, costFloats: base64(Float32Array.of(5)) } },
    );
    assert.deepEqual(reply, { accepted: true, revision: 2, cutOff: [], stale: [] });
    assert.equal(await grid.picture(), "...#/23../#.45");
  });

  it("covers the cells that each shape overlaps", async () => {
    const shapes = [
      [block(1, 1, 9, 2), "..../.###/.###/...."],
      [{ rect: { x: 2, y: 0, width: 4, height: 2.5 } }, ".##./.##./..../...."],
      [{ circle: { x: 3, y: 3, radius: 1.2 } }, ".#../###./.#../...."],
      [{ polygon: { points: [0, 0, 6, 0, 0, 6] } }, "###./##../#.../...."],
    ];
    for (const [shape, picture] of shapes) {
      const grid = await daemon.grid(null, { cols: 4, rows: 4, cellSize: 2 });
      await grid.edit(put("a", shape));
      assert.equal(await grid.picture(), picture);
    }
  });

  it("lets obstacles overlap, move and come off", async () => {
    const grid = await daemon.grid("2222#");
    await grid.edit(
      put("mud", block(0, 0, 5), 5),
      put("tar", block(1, 0, 2), 7),
      put("rock", block(2, 0)),
    );
    assert.equal(await grid.picture(), "57#5#");
    await grid.edit(put("rock", block(0, 0)), remove("mud"), remove("unknown"));
    assert.equal(await grid.picture(), "#772#");
    await grid.edit({ clearObstacles: {} });
    assert.equal(await grid.picture(), "2222#");
  });

  it("applies nothing when one op is bad, and names it", async () => {
    const grid = await daemon.grid("...");
    const bad = [
      [{}, /^ops\[1\]: is empty/],
      [{ set: {} }, /^ops\[1\]\.set\.shape: give one of/],
      [{ set: { shape: block(0, 0), cost: 1e-60 } }, /^ops\[1\]\.set\.cost: is 1e-60/],
      [put("a", block(0, 0), 1e300), /^ops\[1\]\.putObstacle\.cost/],
      [put("", block(0, 0)), /^ops\[1\].*id/],
      [put("a", { circle: { radius: -1 } }), /^ops\[1\].*radius/],
      [
        put("a", { polygon: { points: [0, 0, 1] } }),
        /^ops\[1\]\.putObstacle\.shape\.polygon\.points/,
      ],
      [put("a", { polygon: { points: [0, 0, 1, 1] } }), /^ops\[1\].*points/],
      [
        { patch: { cols: 1, rows: 1 } },
        /^ops\[1\]\.patch\.text, .*: give one/,
      ],
      [{ patch: { text: ["..", "."] } }, /^ops\[1\]\.patch\.text\[1\]/],
      [
        { patch: { cols: 1, rows: 1, costFloats: base64(Float32Array.of(NaN)) } },
        /^ops\[1\].*cost/,
      ],
    ];
    for (const [op, message] of bad)
      await isInvalid(grid.edit(put("first", block(0, 0)), op), message);
    assert.deepEqual(await grid.call("GetGrid"), grid.info);
  });

  it("aborts unless the grid is at ifRevision", async () => {
    const grid = await daemon.grid("...");
    const edit = (ifRevision) => grid.call("Edit", { ops: [put("a", block(0, 0))], ifRevision });
    assert.equal((await edit(1)).revision, 2);
    for (const stale of [0, 1, 3])
      await assert.rejects(edit(stale), { status: 409, code: "aborted" });
  });

  it("leaves no stale answer behind", async () => {
    const grid = await daemon.grid("#####/#####/#####/#####/#####", { diagonal: "NEVER" });
    assert.equal((await grid.path([2, 3], [1, 2])).status, "START_BLOCKED");
    await grid.edit(
      { set: { shape: block(0, 0, 5, 5), cost: 1 } },
      { set: { shape: block(2, 2) } },
    );
    assert.equal((await grid.path([2, 3], [1, 2])).cost, 2);
  });

  it("refuses one obstacle more than the limit", async () => {
    const grid = await daemon.grid(".....");
    const ops = [0, 1, 2, 3, 4].map((col) => put(`tower ${col}`, block(col, 0)));
    await fails(grid.edit(...ops), "resource_exhausted", /obstacles/);
    assert.deepEqual(await grid.call("GetGrid"), grid.info);
    assert.equal((await grid.edit(...ops.slice(1))).accepted, true);
  });

  it("frees the place of an obstacle that was off the map", async () => {
    const grid = await daemon.grid("...");
    for (let i = 0; i < 6; i++) {
      await grid.edit(put(`far ${i}`, block(-10, -10)));
      assert.equal((await grid.call("GetGrid")).obstacles, 1);
      await grid.edit(remove(`far ${i}`));
    }
    assert.equal((await grid.call("GetGrid")).obstacles, 0);
  });
});
