import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { assertNear, base64, block, cell, isInvalid } from "./support/client.mjs";
import { sharedDaemon } from "./support/daemon.mjs";

describe("paths", () => {
  const daemon = sharedDaemon();
  const fourWay = { diagonal: "NEVER" };

  // Pruned and plain searches must agree. `expected` is a cost or a status.
  async function assertPath(grid, from, to, expected) {
    for (const pruning of [true, false]) {
      const path = await grid.path(from, to, { pruning });
      assert.equal(path.status, typeof expected === "string" ? expected : "FOUND");
      if (path.status === "FOUND") assertNear(path.cost, expected);
      else assert.deepEqual(path.points, []);
    }
  }

  it("returns each output", async () => {
    const grid = await daemon.grid("...#/##.#/##..", { cellSize: 2, origin: { x: 10, y: 20 } });
    const find = (output) =>
      grid.call("FindPath", { from: { x: 11, y: 21 }, to: cell(3, 2), output });
    const { expanded, ...points } = await find("POINTS");
    assert.ok(expanded > 0);
    const common = {
      status: "FOUND",
      revision: 1,
      cost: 5,
      length: 10,
      startSnapped: false,
      goalSnapped: false,
      heights: [],
      links: [],
    };
    assert.deepEqual(points, { ...common, points: [11, 21, 15, 21, 15, 25, 17, 25], cells: [] });
    assert.deepEqual((await find("CELLS")).cells, [0, 0, 2, 0, 2, 2, 3, 2]);
    assert.deepEqual((await find("STEPS")).cells, [0, 0, 1, 0, 2, 0, 2, 1, 2, 2, 3, 2]);
    const cost = await find("COST");
    assert.deepEqual([cost.cost, cost.points, cost.cells], [5, [], []]);
  });

  it("runs from the exact start to the exact goal", async () => {
    const grid = await daemon.grid("....");
    const { points } = await grid.call("FindPath", {
      from: { x: 0.1, y: 0.2 },
      to: { x: 3.7, y: 0.9 },
    });
    assert.deepEqual([...points.slice(0, 2), ...points.slice(-2)], [0.1, 0.2, 3.7, 0.9]);
  });

  it("leaks no state between searches", async () => {
    const grid = await daemon.grid(".../.../...");
    const first = await grid.path([0, 0], [2, 2]);
    assertNear(first.cost, 2.8284);
    assert.deepEqual(await grid.path([0, 0], [2, 2]), first);
  });

  it("is optimal on diagonals", async () => {
    await assertPath(await daemon.grid("...../...../....."), [0, 0], [4, 2], 4.8284);
  });

  it("is optimal with costs below 1", async () => {
    const costFloats = base64(Float32Array.from({ length: 10 }, (_, i) => (i < 5 ? 1 : 0.25)));
    await assertPath(
      await daemon.grid(null, { cols: 5, rows: 2, costFloats, ...fourWay }),
      [0, 0],
      [4, 0],
      2.25,
    );
  });

  it("does not jump over weights or walls", async () => {
    await assertPath(await daemon.grid(".9./...", fourWay), [0, 0], [2, 0], 4);
    await assertPath(await daemon.grid("...#."), [0, 0], [4, 0], "UNREACHABLE");
    await assertPath(await daemon.grid("#.#../...../#..../.....", fourWay), [1, 0], [4, 3], 6);
  });

  it("follows each diagonal rule", async () => {
    const rules = {
      NEVER: ["UNREACHABLE", 2],
      NO_CORNER_CUTTING: ["UNREACHABLE", 2],
      ONE_CORNER: ["UNREACHABLE", Math.SQRT2],
      ALWAYS: [Math.SQRT2, Math.SQRT2],
    };
    for (const [diagonal, [between, beside]] of Object.entries(rules)) {
      await assertPath(await daemon.grid(".#/#.", { diagonal }), [0, 0], [1, 1], between);
      await assertPath(await daemon.grid(".#/..", { diagonal }), [0, 0], [1, 1], beside);
    }
  });

  it("finds one point when the start is the goal", async () => {
    const path = await (await daemon.grid(".")).path([0, 0], [0, 0]);
    assert.deepEqual([path.status, path.cost, path.points], ["FOUND", 0, [0.5, 0.5]]);
  });

  it("reports an end in a wall or off the grid as a status", async () => {
    const grid = await daemon.grid("#../.../...");
    for (const blocked of [
      [0, 0],
      [5, 0],
      [-1, 0],
      [2 ** 31 - 1, -(2 ** 31)],
    ]) {
      await assertPath(grid, blocked, [2, 0], "START_BLOCKED");
      await assertPath(grid, [2, 0], blocked, "GOAL_BLOCKED");
    }
    const far = await grid.call("FindPath", { from: { x: 1e300, y: 0 }, to: cell(2, 0) });
    assert.equal(far.status, "START_BLOCKED");
  });

  it("returns the whole of a very long path", async () => {
    const rows = Array.from({ length: 513 }, (_, row) => {
      if (row % 2 === 0) return ".".repeat(513);
      return row % 4 === 1 ? `${"#".repeat(512)}.` : `.${"#".repeat(512)}`;
    });
    const path = await (
      await daemon.grid(rows.join("/"))
    ).path([0, 0], [512, 512], { output: "STEPS" });
    const steps = 257 * 512 + 512;
    assert.deepEqual([path.cost, path.cells.length], [steps, 2 * (steps + 1)]);
  });

  it("does not scan the map for an unreachable goal", async () => {
    const grid = await daemon.grid(null, { cols: 1024, rows: 1024 });
    await grid.edit(
      { set: { shape: block(899, 899, 3, 3) } },
      { set: { shape: block(900, 900), cost: 1 } },
    );
    const path = await grid.path([0, 0], [900, 900]);
    assert.equal(path.status, "UNREACHABLE");
    assert.ok(path.expanded < 1000, `expanded ${path.expanded}`);
  });

  it("refuses a place that is missing or half given", async () => {
    const grid = await daemon.grid("..");
    await isInvalid(grid.call("FindPath", { to: cell(0, 0) }), /^from: is missing/);
    for (const to of [{}, { x: 1 }, { x: 1, row: 0 }, { x: 1, y: 0, col: 1, row: 0 }]) {
      await isInvalid(grid.call("FindPath", { from: cell(0, 0), to }), /^to: give either/);
    }
  });

  it("answers many queries in order, as it answers each", async () => {
    const grid = await daemon.grid("..#../..#../....#");
    const queries = Array.from({ length: 15 }, (_, i) => ({
      from: cell(0, 0),
      to: cell(i % 5, i % 3),
    }));
    const paths = await Promise.all(queries.map((query) => grid.call("FindPath", query)));
    assert.deepEqual(await grid.call("FindPaths", { queries }), { revision: 1, paths });
    assert.deepEqual(await grid.call("FindPaths"), { revision: 1, paths: [] });
    await isInvalid(
      grid.call("FindPaths", { queries: [...queries, {}, {}, {}] }),
      /^queries\[15\]\.from/,
    );
    await isInvalid(
      grid.call("FindPaths", { queries: [{ grid: "other" }] }),
      /^queries\[0\]\.grid/,
    );
  });

  it("says whether a held path is fresh, changed or blocked", async () => {
    const grid = await daemon.grid(".../.#./.#./.#.");
    const { points, revision } = await grid.path([0, 1], [2, 1]);
    const check = (more) => grid.call("CheckPath", { points, revision, ...more });
    assert.deepEqual(await check({ epoch: grid.info.epoch }), { state: "FRESH", revision: 1 });
    assert.equal((await check({ epoch: "another" })).state, "CHANGED");
    assert.equal((await check({ revision: 99 })).state, "CHANGED");
    await grid.edit({ set: { shape: block(0, 3) } });
    assert.equal((await check()).state, "FRESH");
    await grid.edit({ set: { shape: block(1, 1), cost: 1 } });
    assert.equal((await check()).state, "CHANGED");
    await grid.edit({ set: { shape: block(1, 0) } });
    assert.deepEqual(await check(), { state: "BLOCKED", revision: 4, segment: 1 });
    await isInvalid(check({ points: [1, 2, 3] }), /^points: has 3 numbers/);
    await isInvalid(check({ points: [] }), /points/);
  });
});
