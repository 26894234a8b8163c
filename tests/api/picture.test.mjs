import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { block, cell, floats, isInvalid } from "./support/client.mjs";
import { sharedDaemon } from "./support/daemon.mjs";
import { readPng } from "./support/png.mjs";

const [GROUND, WALL, OBSTACLE, PATH, START, GOAL] =
  "182030 7585a3 e0605a ffd95a 4ade80 ff5c93".split(" ");

describe("pictures", () => {
  const daemon = sharedDaemon();
  async function draw(grid, request) {
    const { data, contentType } = await daemon.connectJson("DrawGrid", {
      grid: grid.name,
      format: "PNG",
      ...request,
    });
    assert.equal(contentType, "image/png");
    const image = readPng(Buffer.from(data, "base64"));
    const scale = request?.scale ?? 32;
    return {
      ...image,
      centre: (x, y) => image.at(x * scale + (scale >> 1), y * scale + (scale >> 1)),
    };
  }

  it("marks the shapes to avoid on the profile that it draws", async () => {
    const grid = await daemon.grid("..#../..#../.....");
    await grid.edit({ putObstacle: { id: "mast", shape: block(4, 2), profiles: ["air"] } });
    const request = { from: cell(0, 0), to: cell(4, 0), profile: "air", avoid: [block(2, 1, 1, 2)] };
    assert.equal(await grid.picture(request), "S***G/..x../..x.#");
  });

  it("draws walls, obstacles, costs and a path", async () => {
    const grid = await daemon.grid("...../#9..#", {
      firstCell: cell(-2, 5),
      cellSize: 3,
      origin: { x: 7, y: 1 },
    });
    await grid.edit({ putObstacle: { id: "crate", shape: block(0, 6) } });
    const { width, height, centre } = await draw(grid, { from: cell(-2, 5), to: cell(2, 5) });
    assert.deepEqual([width, height], [160, 64]);
    assert.deepEqual(
      [0, 1, 3, 4].map((x) => centre(x, 0)),
      [START, PATH, PATH, GOAL],
    );
    assert.deepEqual(
      [0, 2, 3].map((x) => centre(x, 1)),
      [WALL, OBSTACLE, GROUND],
    );
    assert.ok(![GROUND, WALL].includes(centre(1, 1)));
    const response = await daemon.http("GET", `/v1/grids/${grid.name}/picture.png?scale=2`);
    assert.equal(readPng(response.body).width, 10);
  });

  it("draws clearance, regions, and a field as arrows or distances", async () => {
    const grid = await daemon.grid("...#./...#./...#.");
    await grid.call("PutField", { field: "f", goals: [{ at: cell(0, 0) }] });
    const [clearance, regions, arrows, distances, small] = await Promise.all(
      [
        { layer: "CLEARANCE" },
        { layer: "REGION", radius: 0.4 },
        { field: "f" },
        { field: "f", layer: "DISTANCE", scale: 4 },
        { field: "f", scale: 4 },
      ].map(async (request) => (await draw(grid, request)).centre),
    );
    assert.equal(clearance(0, 0), clearance(4, 1));
    assert.notEqual(clearance(0, 0), clearance(1, 1));
    assert.equal(regions(0, 0), regions(2, 2));
    assert.notEqual(regions(0, 0), regions(4, 0));
    assert.deepEqual([arrows(0, 0), arrows(4, 0), distances(4, 0)], [GROUND, GROUND, GROUND]);
    assert.notEqual(arrows(1, 0), GROUND);
    assert.equal(distances(2, 0), distances(0, 2));
    assert.notEqual(distances(2, 0), distances(1, 0));
    assert.equal(small(2, 0), distances(2, 0));
  });

  it("gives each of many regions its own colour", async () => {
    const grid = await daemon.grid(".#".repeat(16));
    const { centre } = await draw(grid, { layer: "REGION" });
    assert.equal(new Set(Array.from({ length: 16 }, (_, i) => centre(2 * i, 0))).size, 16);
  });

  it("draws areas, and the default's links on a following profile", async () => {
    const grid = await daemon.grid("...../.....");
    await grid.edit(
      { set: { shape: block(1, 0, 2, 1), cost: 1, area: 7 } },
      { set: { shape: block(3, 0), area: 7 } },
      { putProfile: { id: "key", areas: [{ area: 7, cost: 2 }] } },
      { putLink: { id: "jump", from: cell(0, 1), to: cell(4, 1) } },
    );
    const { centre } = await draw(grid, { layer: "AREA" });
    assert.deepEqual([centre(0, 0), centre(1, 0)], [GROUND, centre(2, 0)]);
    assert.equal(new Set([GROUND, WALL, centre(1, 0), centre(3, 0)]).size, 4);
    assert.equal((await draw(grid, { profile: "key" })).centre(0, 1), centre(0, 1));
  });

  it("draws thin walls, one-way sides and links, and takes a link without walking", async () => {
    const [THIN_WALL, ONE_WAY, LINK] = ["e4eaf5", "ffa94d", "c79bff"];
    const grid = await daemon.grid("......./.......");
    const shut = (col, side) => ({
      setExits: {
        shape: block(col, 0, 1, 2),
        exits: ["EAST", "SOUTH", "WEST", "NORTH"].filter((each) => each !== side),
      },
    });
    await grid.edit(shut(2, "EAST"), shut(3, "WEST"), shut(6, "WEST"));
    await grid.edit({ putLink: { id: "jump", from: cell(1, 0), to: cell(4, 0) } });
    await grid.edit({ putLink: { id: "air", from: cell(0, 1), to: cell(1, 1), profiles: ["air"] } });
    const { at, centre } = await draw(grid);
    assert.deepEqual([at(96, 48), at(192, 40), at(197, 48)], [THIN_WALL, ONE_WAY, ONE_WAY]);
    assert.deepEqual([centre(1, 0), at(144, 8), centre(0, 1)], [LINK, LINK, GROUND]);
    const ends = { from: cell(0, 0), to: cell(5, 0) };
    const walked = await draw(grid, ends);
    const leg = Array.from({ length: 32 }, (_, x) => walked.at(60 + x, 16));
    assert.ok(leg.includes(PATH) && leg.includes(GROUND));
    assert.equal(await grid.picture(ends), "S*..*G./.......");
  });

  it("draws heights from the lowest to the highest", async () => {
    const grid = await daemon.grid("", {
      cols: 3,
      rows: 1,
      heightfield: { heights: [-9, -5, -1] },
    });
    const { centre } = await draw(grid, { layer: "HEIGHT" });
    assert.equal(centre(2, 0), "3fc1a5");
    assert.equal(new Set([0, 1, 2].map((x) => centre(x, 0))).size, 3);
  });

  it("draws a crowd's agents", async () => {
    const grid = await daemon.grid(".../...", { cellSize: 2 });
    await grid.call("PutCrowd", { crowd: "c" });
    const commands = [{ add: { id: 7, at: cell(1, 1), radius: 0.8 } }];
    await grid.call("StepCrowd", { crowd: "c", tick: 1, dt: 0.1, commands });
    assert.equal(await grid.picture({ crowd: "c" }), ".../.o.");
    const { at } = await draw(grid, { crowd: "c" });
    assert.deepEqual([at(48, 38), at(48, 33)], ["6ee7ff", GROUND]);
  });

  it("takes a rectangle, cut to the grid, in pictures and in every layer of cells", async () => {
    const grid = await daemon.grid("1234/5#78/9.#.", { firstCell: cell(-1, -1) });
    const area = { col: 0, row: 0, cols: 2, rows: 50 };
    assert.equal(await grid.picture(area), "#7/.#");
    const { width, height, centre } = await draw(grid, {
      ...area,
      from: cell(-1, -1),
      to: { x: 1e300, y: 0 },
    });
    assert.deepEqual([width, height, centre(0, 0), centre(0, 1)], [64, 64, WALL, GROUND]);
    for (const layer of ["COST", "TERRAIN", "CLEARANCE", "REGION"]) {
      const all = floats((await grid.call("GetCells", { layer })).costFloats);
      const { col, rows, costFloats } = await grid.call("GetCells", { layer, ...area });
      assert.deepEqual([col, rows, floats(costFloats)], [0, 2, [5, 6, 9, 10].map((i) => all[i])]);
    }
  });

  it("draws a large picture in slices", async () => {
    const grid = await daemon.grid("", { cols: 700, rows: 600 });
    await grid.edit({ set: { shape: block(699, 599) } });
    const { width, at } = await draw(grid, {});
    assert.deepEqual([width, at(698, 599), at(699, 599)], [700, GROUND, WALL]);
  });

  it("says what it cannot draw", async () => {
    const grid = await daemon.grid("", { cols: 100, rows: 2 });
    await isInvalid(draw(grid, { scale: 82 }), /scale: is 82.*at most 81/);
    await isInvalid(draw(grid, { col: 100 }), /miss the grid/);
    await isInvalid(draw(grid, { layer: "DISTANCE" }), /needs a field/);
    await isInvalid(grid.picture({ scale: 2 }), /for PNG pictures only/);
  });
});
