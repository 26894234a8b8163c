import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { assertNear, block, cell, fails, floats, isInvalid } from "./support/client.mjs";
import { sharedDaemon } from "./support/daemon.mjs";

describe("bodies and path options", () => {
  const daemon = sharedDaemon();

  it("keeps every smoothed leg a radius from the wall", async () => {
    const grid = await daemon.grid(".#./...");
    const { status, points } = await grid.path([0, 0], [2, 1], { radius: 0.4, smooth: true });
    assert.equal(status, "FOUND");
    for (let i = 2; i < points.length; i += 2) {
      for (let part = 0; part <= 1; part += 1 / 256) {
        const [x, y] = [0, 1].map((k) => points[i + k - 2] * (1 - part) + points[i + k] * part);
        assert.ok(Math.hypot(Math.max(1 - x, x - 2, 0), Math.max(y - 1, 0)) >= 0.4 - 1e-6);
      }
    }
  });

  it("has no points to smooth when there is no path", async () => {
    const path = await (await daemon.grid(".#.")).path([0, 0], [2, 0], { smooth: true });
    assert.deepEqual([path.status, path.points], ["UNREACHABLE", []]);
  });

  it("never reports a partial path as an arrival", async () => {
    const partial = async (rows, from, to) => {
      const { status, cost, points } = await (
        await daemon.grid(rows)
      ).path(from, to, { partial: true });
      return [status, cost, points.slice(-2), points.length];
    };
    assert.deepEqual(await partial(".#.", [0, 0], [2, 0]), ["UNREACHABLE", 0, [0.5, 0.5], 2]);
    assert.deepEqual(await partial("..#", [0, 0], [2, 0]), ["GOAL_BLOCKED", 1, [1.5, 0.5], 4]);
    assert.equal((await partial(".../.#./...", [2, 2], [1, 1]))[1], 1);
  });

  it("snaps a unit out of a wall, and says so", async () => {
    const grid = await daemon.grid("#..");
    assert.equal((await grid.path([0, 0], [2, 0])).status, "START_BLOCKED");
    const path = await grid.path([0, 0], [2, 0], { snap: 1 });
    assert.deepEqual(
      [path.points, path.startSnapped, path.goalSnapped],
      [[1.5, 0.5, 2.5, 0.5], true, false],
    );
    assert.equal((await grid.path([2, 0], [0, 0], { snap: 1 })).goalSnapped, true);
  });

  it("keeps a wide body out of a narrow gap", async () => {
    const grid = await daemon.grid("...../...../.....");
    await grid.edit(
      ...[0, 2].map((row) => ({ putObstacle: { id: `${row}`, shape: block(2, row) } })),
    );
    assert.equal((await grid.path([0, 0], [3, 0], { agentSize: 2 })).status, "UNREACHABLE");
    await grid.edit({ removeObstacle: { id: "0" } });
    assert.equal((await grid.path([0, 0], [3, 0], { agentSize: 2 })).cost, 3);
  });

  it("gives the grid's radius to bodies that have none", async () => {
    const grid = await daemon.grid("..#../...../..#..", { radius: 0.6 });
    const { points } = await grid.path([0, 1], [4, 1], { radius: 0 });
    assert.equal((await grid.path([0, 1], [4, 1])).status, "UNREACHABLE");
    assert.equal((await grid.path([0, 1], [4, 1], { radius: 9 })).status, "START_BLOCKED");
    assert.equal(
      (await grid.path([0, 1], [4, 1], { agentSize: 2 ** 32 - 1 })).status,
      "START_BLOCKED",
    );
    const check = async (body) =>
      (await grid.call("CheckPath", { points, revision: 1, ...body })).state;
    assert.deepEqual([await check({ radius: 0.5 }), await check({})], ["FRESH", "BLOCKED"]);
  });

  it("takes every option in a list of queries too", async () => {
    const grid = await daemon.grid("......../........");
    await grid.call("PutField", { field: "a", goals: [{ at: cell(7, 0) }] });
    await grid.call("PutField", { field: "b", goals: [{ at: cell(0, 1) }] });
    const to = cell(7, 0);
    const cases = [
      [{ toAny: [to, cell(3, 0)] }, "FOUND", 3, 1],
      [{ to, within: 2 }, "FOUND", 5],
      [{ to, maxCost: 2 }, "BUDGET_EXCEEDED", 2],
      [{ to, maxCost: 0 }, "BUDGET_EXCEEDED", 0],
      [{ to, avoid: [block(3, 0, 1, 2)] }, "UNREACHABLE", 0],
      [{ field: "a" }, "FOUND", 7],
      [{ field: "b" }, "FOUND", 1],
      [{ field: "a", maxSteps: 4 }, "BUDGET_EXCEEDED", 4],
    ];
    const queries = cases.map(([options]) => ({ from: cell(0, 0), ...options }));
    const { paths } = await grid.call("FindPaths", { queries });
    for (const [i, [, status, cost, goalIndex]] of cases.entries()) {
      assert.deepEqual(
        [paths[i].status, paths[i].cost, paths[i].goalIndex],
        [status, cost, goalIndex],
      );
      assert.deepEqual(await grid.call("FindPath", queries[i]), paths[i]);
    }
    const unknown = ["x", "y", "z", "a"].map((field) => ({ from: to, field }));
    await fails(grid.call("FindPaths", { queries: unknown }), "not_found", /"x"/);
  });

  it("names the fields of a contradiction", async () => {
    const grid = await daemon.grid("...");
    const [from, to, field] = [cell(0, 0), cell(2, 0), "f"];
    await grid.call("PutField", { field, goals: [{ at: to }] });
    for (const [options, message] of [
      [{ to, radius: -1 }, /radius/],
      [{ to, radius: 0, agentSize: 2 }, /radius and agentSize/],
      [{ to, toAny: [to] }, /to and toAny/],
      [{ to, field }, /field and to /],
      [{ toAny: [to], field }, /field and toAny/],
      [{ field, radius: 1 }, /field and radius/],
      [{ toAny: [to, { x: 1 }] }, /toAny\[1\]: /],
      [{ to, avoid: [{}] }, /avoid\[0\]: /],
      [{ to, smooth: true, output: "COST" }, /smooth.*output/],
      [{ to, maxSteps: 1 }, /maxSteps.*field/],
      [{ field, allowStale: true, watch: "w" }, /allowStale/],
      [{ to, watch: "w".repeat(257) }, /watch: has 257/],
    ]) {
      await isInvalid(grid.call("FindPath", { from, ...options }), message);
      await isInvalid(
        grid.call("FindPaths", { queries: [{ from, ...options }] }),
        /^queries\[0\]\./,
      );
    }
    await isInvalid(
      grid.call("PutField", { field, goals: [{ at: to }], group: 1 }),
      /goals.*group|group.*goals/,
    );
    await isInvalid(grid.call("PutField", { field, group: 3 }), /group/);
    await isInvalid(grid.call("GetCells", { radius: 1 }), /radius.*layer/);
    await isInvalid(grid.call("TestSight", { segments: [1, 2] }), /segments/);
    await isInvalid(grid.call("GetBuildable"), /keepConnected/);
  });
});

describe("other questions", () => {
  const daemon = sharedDaemon(["--max-flood", "4"]);

  it("floods cheapest first, up to the limits", async () => {
    const grid = await daemon.grid("#.3....");
    const flood = (options) => grid.call("Flood", { from: cell(1, 0), ...options });
    const { cells, costs } = await flood({ maxCost: 4 });
    assert.deepEqual(
      [cells, costs],
      [
        [1, 0, 2, 0, 3, 0],
        [0, 3, 4],
      ],
    );
    assert.equal((await flood({ maxCells: 4 })).truncated, true);
    assert.deepEqual((await flood({ avoid: [block(3, 0)] })).costs, [0, 3]);
    assert.equal((await flood({ from: cell(0, 0) })).startBlocked, true);
    assert.equal((await flood({ from: cell(0, 0), snap: 1, maxCost: 0 })).startSnapped, true);
    await fails(flood({}), "resource_exhausted", /--max-flood/);
  });

  it("says where sight is stopped, in world units", async () => {
    const grid = await daemon.grid("...#.", { cellSize: 2, origin: { x: 10, y: 0 } });
    const { clear, stops } = await grid.call("TestSight", {
      segments: [11, 1, 15, 1, 11, 1, 19, 1],
      radius: 0.5,
    });
    assert.deepEqual(clear, [true, false]);
    [15, 1, 15.5, 1].forEach((value, i) => assertNear(stops[i], value));
  });

  it("gives the same clearances and regions in probes and in layers", async () => {
    const grid = await daemon.grid("...#./.2.#./...#.");
    await grid.edit({ putObstacle: { id: "o", shape: block(4, 1) } });
    const places = Array.from({ length: 15 }, (_, i) => cell(i % 5, Math.floor(i / 5)));
    const { results } = await grid.call("Probe", { places });
    const layer = async (name) => floats((await grid.call("GetCells", { layer: name })).costFloats);
    for (const name of ["cost", "clearance", "region"]) {
      assert.deepEqual(
        await layer(name),
        results.map((result) => result[name]),
      );
    }
    assert.deepEqual([new Set(await layer("region")).size, (await layer("terrain"))[9]], [4, 1]);
  });

  it("draws only reachable places, the same for the same seed", async () => {
    const grid = await daemon.grid("...#..");
    const draw = async (options) =>
      (await grid.call("GetRandomPlaces", { from: cell(0, 0), count: 50, ...options })).cells;
    const cols = (cells) => [...new Set(cells.filter((_, i) => i % 2 === 0))].sort();
    assert.deepEqual(
      [cols(await draw()), cols(await draw({ within: 1 }))],
      [
        [0, 1, 2],
        [0, 1],
      ],
    );
    assert.deepEqual(await draw({ seed: 4 }), await draw({ seed: 4 }));
    assert.notDeepEqual(await draw({ seed: 4 }), await draw({ seed: 5 }));
  });
});
