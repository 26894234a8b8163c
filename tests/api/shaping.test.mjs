import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { assertNear, block, cell, isInvalid } from "./support/client.mjs";
import { sharedDaemon } from "./support/daemon.mjs";

const legsOf = (points) =>
  points.slice(2).flatMap((_, i) => (i % 2 ? [] : points.slice(i, i + 4)));

describe("the shape of a path", () => {
  const daemon = sharedDaemon();
  const wall = Array.from({ length: 14 }, (_, row) => `.......${row < 6 ? "#" : "."}.......`);

  it("is taut round what it avoids, and passes its own check", async () => {
    const grid = await daemon.grid(Array(9).fill(".".repeat(15)).join("/"), { cellSize: 2 });
    const avoid = [block(7, 0, 1, 6)];
    const path = await grid.path([0, 0], [14, 0], { smooth: true, avoid });
    assert.ok(Math.abs(path.length - 2 * (2 * Math.hypot(6.5, 5.5) + 1)) < 0.02);
    const check = await grid.call("CheckPath", { points: path.points, revision: 1 });
    assert.equal(check.state, "FRESH");
  });

  it("keeps a margin in world units", async () => {
    const grid = await daemon.grid(wall.join("/"), { cellSize: 10 });
    const isClear = async (margin) => {
      const { points } = await grid.path([3, 3], [11, 3], { smooth: true, radius: 3, margin });
      const { clear } = await grid.call("TestSight", { segments: legsOf(points), radius: 22 });
      return clear.every(Boolean);
    };
    assert.deepEqual([await isClear(0), await isClear(20)], [false, true]);
  });

  it("counts turns in its cost and its budget", async () => {
    const grid = await daemon.grid("..../..#./....", { diagonal: "NEVER" });
    const path = await grid.path([0, 0], [3, 2], { output: "CELLS", turnCost: 0.25 });
    assert.equal(path.cells.length, 6);
    assertNear(path.cost, 5.25);
    const short = await grid.path([0, 0], [3, 2], { turnCost: 0.25, maxCost: 5 });
    assert.equal(short.status, "BUDGET_EXCEEDED");
  });

  it("follows the ground over a hill", async () => {
    const heightfield = { heights: [0, 1, 2, 1, 0] };
    const grid = await daemon.grid("", { cols: 5, rows: 1, heightfield });
    assert.deepEqual((await grid.path([0, 0], [4, 0], {})).heights, [0, 0]);
    assert.deepEqual((await grid.path([0, 0], [4, 0], { followGround: true })).heights, [0, 2, 0]);
  });

  it("keeps a field any-angle in clones and snapshots", async () => {
    const grid = await daemon.grid(wall.join("/"));
    await grid.call("PutField", { field: "f", goals: [{ at: cell(14, 12) }], anyAngle: true });
    const { data } = await grid.call("ExportGrid", {});
    await daemon.rest("RestoreGrid", { grid: "restored", data });
    await daemon.rest("PutGrid", { grid: "cloned", cloneOf: grid.name });
    for (const name of [grid.name, "restored", "cloned"]) {
      const request = { grid: name, field: "f", points: [2.5, 7.5], smooth: true };
      const { directions } = await daemon.rest("SampleField", request);
      assertNear(directions[0], 12 / 13);
      assertNear(directions[1], 5 / 13);
    }
  });

  it("refuses options that do not go together", async () => {
    const grid = await daemon.grid("..../....");
    await grid.call("PutField", { field: "f", goals: [{ at: cell(3, 1) }] });
    for (const [options, message] of [
      [{ margin: 1 }, /margin.*smooth/],
      [{ margin: 1, smooth: true, agentSize: 2 }, /margin and agentSize/],
      [{ margin: -1, smooth: true }, /margin/],
      [{ margin: 57, smooth: true }, /margin.*56/],
      [{ turnCost: -1 }, /turnCost/],
      [{ followGround: true, output: "CELLS" }, /followGround.*output/],
      [{ turnCost: 1, field: "f", to: undefined }, /field and turnCost/],
    ])
      await isInvalid(
        grid.call("FindPath", { from: cell(0, 0), to: cell(3, 1), ...options }),
        message,
      );
  });
});
