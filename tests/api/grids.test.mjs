import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { base64, block, cell, fails, floats, isInvalid } from "./support/client.mjs";
import { sharedDaemon } from "./support/daemon.mjs";

describe("grids", () => {
  const daemon = sharedDaemon();
  const put = (fields) => daemon.rest("PutGrid", { grid: "g", ...fields });
  const importMap = (file, query = "") =>
    daemon.json("POST", `/v1/grids/imported/import${query}`, file);

  it("describes a new grid", async () => {
    const options = {
      cellSize: 0.5,
      origin: { x: -1.25, y: 7 },
      firstCell: cell(-3, 4),
      diagonal: "NEVER",
    };
    const { name, info, call } = await daemon.grid(".#3/@0.", options);
    const { epoch, bytes, ...rest } = info;
    assert.deepEqual(rest, {
      name,
      cols: 3,
      rows: 2,
      ...options,
      revision: 1,
      walkable: 3,
      obstacles: 0,
      targets: 0,
      baked: false,
      bakeOutdated: false,
      links: 0,
      profiles: ["default"],
      followingProfiles: [],
      radius: 0,
      ttlSeconds: 0,
    });
    assert.ok(epoch && bytes > 0);
    assert.deepEqual(await call("GetGrid"), info);
  });

  it("takes cells as text, bytes or floats, or starts open", async () => {
    const sources = [
      [{ text: [".#", "97"] }, [1, 0, 9, 7]],
      [{ cols: 2, rows: 2, costBytes: base64(Uint8Array.of(1, 0, 255, 7)) }, [1, 0, 255, 7]],
      [
        { cols: 2, rows: 2, costFloats: base64(Float32Array.of(0.25, 0, 1e4, 1)) },
        [0.25, 0, 1e4, 1],
      ],
      [{ cols: 2, rows: 2 }, [1, 1, 1, 1]],
    ];
    for (const [source, costs] of sources) {
      const grid = await daemon.grid(null, { ...source, firstCell: cell(-1, 5) });
      const { costFloats, ...area } = await grid.call("GetCells");
      assert.deepEqual(floats(costFloats), costs);
      assert.deepEqual(area, { revision: 1, col: -1, row: 5, cols: 2, rows: 2 });
    }
  });

  it("keeps the history across a replacement, and drops what belonged to the old grid", async () => {
    const grid = await daemon.grid("...");
    await grid.edit({ putObstacle: { id: "a", shape: block(0, 0) } });
    await grid.call("PutField", { field: "f", goals: [{ at: cell(2, 0) }] });
    const replaced = await grid.call("PutGrid", { text: [".."] });
    assert.deepEqual(
      [replaced.revision, replaced.epoch, replaced.obstacles],
      [3, grid.info.epoch, 0],
    );
    assert.deepEqual((await grid.call("ListFields")).fields, []);
  });

  it("starts a new history after a delete, which may be repeated", async () => {
    const grid = await daemon.grid("...");
    assert.deepEqual(await grid.call("DeleteGrid"), { deleted: true });
    assert.deepEqual(await grid.call("DeleteGrid"), { deleted: false });
    await assert.rejects(grid.call("GetGrid"), { status: 404, code: "not_found" });
    const again = await grid.call("PutGrid", { text: ["."] });
    assert.equal(again.revision, 1);
    assert.notEqual(again.epoch, grid.info.epoch);
  });

  it("lists grids by name", async () => {
    const made = Array.from({ length: 40 }, (_, i) => `list:${(i * 7) % 40}`);
    for (const grid of made) await put({ grid, text: ["."] });
    const names = (await daemon.rest("ListGrids")).grids.map(({ name }) => name);
    assert.deepEqual(
      names.filter((name) => name.startsWith("list:")),
      made.sort(),
    );
  });

  it("refuses a bad grid and keeps the old one", async () => {
    const before = await put({ text: [".#"] });
    const bad = [
      [{}, /cols: is 0, but must be from 1 to 8192/],
      [{ cols: 8193, rows: 1 }, /cols: is 8193/],
      [{ cols: 1, rows: 4e9 }, /rows: is 4000000000/],
      [{ text: ["..", "."] }, /text\[1\]: has 1 cells, but the first row has 2/],
      [{ text: [".", ".."] }, /text\[1\]: has 2 cells/],
      [{ text: [""] }, /text's width: is 0/],
      [{ text: [".x"] }, /text\[0\]: has 'x' at col 1/],
      [{ text: [".é"] }, /text\[0\]: has '\?' at col 1/],
      [{ text: [".."], cols: 3 }, /cols is 3/],
      [{ text: ["."], costBytes: "AQ==" }, /at most one/],
      [
        { cols: 2, rows: 1, costBytes: "AQ==" },
        /costBytes: has 1 bytes, but cols and rows ask for 2/,
      ],
      [{ cols: 1, rows: 1, costFloats: "AQ==" }, /costFloats: has 1 bytes/],
      ...[NaN, Infinity, -1, 0.001, 10001].map((cost) => [
        { cols: 1, rows: 1, costFloats: base64(Float32Array.of(cost)) },
        /cost/,
      ]),
      [{ text: ["."], cellSize: 0 }, /cellSize/],
      [{ text: ["."], origin: { x: 1e300 } }, /origin/],
      [{ text: [".."], firstCell: cell(2 ** 31 - 1, 0) }, /firstCell/],
    ];
    for (const [fields, message] of bad) await isInvalid(put(fields), message);
    assert.deepEqual(await daemon.rest("GetGrid", { grid: "g" }), before);
  });

  it("holds names to their rule", async () => {
    for (const grid of ["", ".hidden", "a b", "a/b", "é", "x".repeat(129)]) {
      await isInvalid(put({ grid, text: ["."] }), /^grid: .* is not a name/);
    }
    for (const grid of ["Az09_-.:", "x".repeat(128)]) {
      assert.equal((await put({ grid, text: ["."] })).name, grid);
    }
  });

  it("imports a Moving AI map, with options from the query string", async () => {
    const file = "type octile\r\nheight 2\r\nwidth 4\r\nmap\r\n.GS7\r\n@OTW\r\n\r\n";
    const info = await importMap(file, "?cellSize=16&origin=1,2&diagonal=always");
    assert.deepEqual([info.cellSize, info.origin, info.diagonal], [16, { x: 1, y: 2 }, "ALWAYS"]);
    const { costFloats } = await daemon.rest("GetCells", { grid: "imported" });
    assert.deepEqual(floats(costFloats), [1, 1, 1, 7, 0, 0, 0, 0]);
  });

  it("says what is wrong with a map file", async () => {
    const header = "type octile\nheight 2\nwidth 2\nmap\n";
    const bad = [
      ["", /is empty/],
      ["hello", /not a map; the formats are: Tiled/],
      [header.replaceAll("\n", ""), /--data-binary/],
      ["type octile\nheight 2\nmap\n..", /both a height and a width/],
      ["type octile\nheight 9000\n", /line 2: a side is from 1 to 8192/],
      ["type octile\nheight 8192\nwidth 8192\nmap\n..", /line 5: has 2 cells/],
      ["type octile\n", /line 2: expected type, height, width or map/],
      [`${header}..\n`, /has 1 rows, but the height is 2/],
      [`${header}..\n.!\n`, /line 6: has '!' at col 1/],
      [`${header}..\n..\n..\n`, /line 7: is past the height/],
    ];
    for (const [file, message] of bad) await isInvalid(importMap(file), message);
  });

  it("draws terrain, a path and a field", async () => {
    const grid = await daemon.grid("..#./3.#.", { diagonal: "NEVER", firstCell: cell(-2, 10) });
    await grid.edit(
      { set: { shape: block(1, 10), cost: 0.5 } },
      { set: { shape: block(1, 11), cost: 20 } },
    );
    assert.equal(await grid.picture(), "..#,/3.#+");
    assert.equal(await grid.picture({ from: cell(-2, 10), to: cell(-1, 11) }), "S*#,/3G#+");
    assert.equal(
      await grid.picture({ from: cell(-2, 10), to: cell(1, 11) }),
      "..#,/3.#+/no path: UNREACHABLE",
    );
    await grid.call("PutField", { field: "f", goals: [{ at: cell(-1, 11) }] });
    assert.equal(await grid.picture({ field: "f" }), "→↓#,/→.#+");
    await fails(grid.picture({ field: "other" }), "not_found", /no field named "other"/);
    await isInvalid(grid.picture({ from: cell(0, 0) }), /^to: is missing/);
  });
});
