import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { assertNear, block, cell, fails, floats, isInvalid } from "./support/client.mjs";
import { sharedDaemon } from "./support/daemon.mjs";
import { CostMap, seeded } from "./support/maps.mjs";

describe("fields", () => {
  const daemon = sharedDaemon();
  const field = "f";

  async function read(grid) {
    const reply = await grid.call("GetField", { field, distances: true });
    return {
      ...reply,
      directions: [...Buffer.from(reply.directions, "base64")],
      distances: floats(reply.distances),
    };
  }

  it("gives a direction and a distance for every cell", async () => {
    const grid = await daemon.grid("..3.#.", { firstCell: cell(-2, 7) });
    const made = await grid.call("PutField", { field, goals: [{ at: cell(-1, 7) }] });
    assert.deepEqual(made, { name: field, revision: 1, goalCount: 1, group: 0 });
    assert.deepEqual(await read(grid), {
      ...{ revision: 1, col: -2, row: 7, cols: 6, rows: 1 },
      directions: [0, 255, 4, 4, 255, 255],
      distances: [1, 0, 1, 4, -1, -1],
      shutSteps: "",
      aims: "",
      cornerClearance: 0,
      links: [],
      parts: [],
      heights: "",
      copies: "",
    });
    assert.equal((await grid.call("GetField", { field })).distances, "");
  });

  it("gives a goal with influence a head start", async () => {
    const grid = await daemon.grid("......");
    await grid.call("PutField", {
      field,
      goals: [{ at: cell(0, 0), influence: 2 }, { at: cell(5, 0) }],
    });
    assert.deepEqual((await read(grid)).distances, [0, 1, 2, 3, 3, 2]);
  });

  it("follows edits", async () => {
    const grid = await daemon.grid("....");
    await grid.call("PutField", { field, goals: [{ at: cell(0, 0) }] });
    await grid.edit({ putObstacle: { id: "gate", shape: block(2, 0) } });
    const closed = await read(grid);
    assert.deepEqual([closed.revision, closed.distances], [2, [0, 1, -1, -1]]);
    await grid.edit({ removeObstacle: { id: "gate" } });
    assert.deepEqual((await read(grid)).distances, [0, 1, 2, 3]);
  });

  it("samples points, on the grid and off it", async () => {
    const grid = await daemon.grid("../..", { cellSize: 10 });
    await grid.call("PutField", { field, goals: [{ at: { x: 15, y: 15 } }] });
    const sample = await grid.call("SampleField", {
      field,
      points: [1, 1, 12, 3, 15, 15, -5, 1e300],
    });
    assert.deepEqual(sample.directions, [Math.SQRT1_2, Math.SQRT1_2, 0, 1, 0, 0, 0, 0]);
    [Math.SQRT2, 1, 0, -1].forEach((distance, i) => assertNear(sample.distances[i], distance));
    await isInvalid(grid.call("SampleField", { field, points: [1] }), /^points: has 1 numbers/);
  });

  it("agrees with paths and with samples on a grid that is read in bands", async () => {
    const random = seeded(3);
    const map = CostMap.random(random, 700, 500, [0, 4]);
    const grid = await daemon.grid(null, map.source);
    await grid.edit({ set: { shape: block(340, 240, 20, 20), cost: 1 } });
    await grid.call("PutField", { field, goals: [{ at: cell(350, 250) }] });
    const { distances } = await read(grid);
    const cells = Array.from({ length: 3000 }, () => map.randomCell(random));
    const expected = cells.map(({ col, row }) => distances[row * map.cols + col]);
    const points = cells.flatMap(({ col, row }) => [col + 0.5, row + 0.5]);
    assert.deepEqual((await grid.call("SampleField", { field, points })).distances, expected);
    const queries = cells.slice(0, 10).map((from) => ({ from, to: cell(350, 250) }));
    const { paths } = await grid.call("FindPaths", { queries });
    paths.forEach((path, i) =>
      assertNear(expected[i], path.status === "FOUND" ? path.cost : -1, 0.05),
    );
  });

  it("lists, replaces and deletes fields", async () => {
    const grid = await daemon.grid("...");
    const goal = { at: cell(0, 0) };
    for (const name of ["b", "a", "c"]) await grid.call("PutField", { field: name, goals: [goal] });
    await grid.call("PutField", { field: "b", goals: [goal, goal] });
    assert.deepEqual(await grid.call("DeleteField", { field: "c" }), { deleted: true });
    assert.deepEqual(await grid.call("DeleteField", { field: "c" }), { deleted: false });
    const { fields } = await grid.call("ListFields");
    assert.deepEqual(
      fields.map(({ name, goalCount }) => [name, goalCount]),
      [
        ["a", 1],
        ["b", 2],
      ],
    );
    await fails(grid.call("GetField", { field: "c" }), "not_found", /no field named "c"/);
  });

  it("keeps the old field when the new one is bad", async () => {
    const grid = await daemon.grid("..");
    await grid.call("PutField", { field, goals: [{ at: cell(0, 0) }] });
    await isInvalid(grid.call("PutField", { field, goals: [{}] }), /^goals\[0\]\.at: is missing/);
    await isInvalid(grid.call("PutField", { field }), /goals/);
    await isInvalid(grid.call("PutField", { field: "a b" }), /^field: .* is not a name/);
    assert.deepEqual((await read(grid)).distances, [0, 1]);
  });
});
