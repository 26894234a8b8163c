import assert from "node:assert/strict";
import { cpSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import { sharedDaemon, temporaryDirectory } from "../api/support/daemon.mjs";
import { KEEP, drawn, fixture } from "../api/support/import.mjs";
import { root } from "../api/support/schema.mjs";
import { sharedBrowser } from "./browser.mjs";

const LOAD = "#import .primary";

describe("loading maps in the inspector", () => {
  const daemon = sharedDaemon();
  const open = sharedBrowser(daemon);

  it("takes a folder, and an LDtk project with its levels' folder", async (t) => {
    const [tiled, ldtk] = [temporaryDirectory(), temporaryDirectory()];
    cpSync(join(root, "tests/maps/parts"), join(tiled, "parts"), { recursive: true });
    writeFileSync(join(tiled, "folded.tmx"), fixture("keep.tmx"));
    const view = await open(t, "");
    await view.dropPaths(tiled);
    await view.shows("name", "folded");
    assert.equal(await drawn(daemon, "folded"), KEEP);
    await view.shows("status", /./);
    await view.page.click("#copy");
    const command = await view.page.evaluate(() => navigator.clipboard.readText());
    assert.match(command, /folded\/import.*"folded.tmx".*"parts\/stone.tsx"/);

    const project = JSON.parse(fixture("keep.ldtk"));
    mkdirSync(join(ldtk, "world"));
    project.externalLevels = true;
    project.levels = project.levels.map((level, i) => {
      writeFileSync(join(ldtk, `world/${i}.ldtkl`), JSON.stringify(level));
      return { ...level, layerInstances: null, externalRelPath: `world/${i}.ldtkl` };
    });
    writeFileSync(join(ldtk, "world.ldtk"), JSON.stringify(project));
    await view.dropPaths(join(ldtk, "world.ldtk"), join(ldtk, "world"));
    await view.shows("message", /Loaded as LDtk/);
  });

  it("keeps a map while its missing files are dropped", async (t) => {
    const view = await open(t, "none");
    await view.shows("empty-why", /does not exist/);
    await view.drop({ "stone.tsx": fixture("parts/stone.tsx") });
    await view.shows("message", /no map in that/);
    await view.drop({ "late.tmx": fixture("keep.tmx") });
    await view.shows("import-problem", /not sent/);
    await view.drop({ "stone.tsx": fixture("parts/stone.tsx") });
    await view.drop({ "pillar.tx": fixture("parts/pillar.tx") });
    await view.shows("name", "late");
    assert.equal(await drawn(daemon, "late"), KEEP);
  });

  it("keeps the pins, the radius and the options when a map is dropped again", async (t) => {
    const view = await open(t, "");
    const files = { "again.csv": "0,0,0,0,0\n0,0,0,1,1\n0,0,0,1,0\n" };
    await view.drop(files);
    await view.page.fill("#import-options", 'values="1"&cellSize=2');
    await view.page.click(LOAD);
    await view.shows("facts", /cell size 2/);
    await view.drag([0, 0], [1, 2]);
    await view.page.fill("#radius", "0.25");
    await view.shows("radius-value", "0.5");
    await view.drop({ "again.csv": files["again.csv"].replace("0,0,0,1,0", "0,0,0,0,0") });
    await view.shows("import-problem", /replaces it/);
    await view.page.click(LOAD);
    await view.shows("cost", "3");
    await view.shows("radius-value", "0.5");
  });

  it("takes a quoted name with spaces", async (t) => {
    const map = { ...JSON.parse(fixture("keep.tmj")), tilesets: [] };
    map.layers[0].name = "Tile Layer 1";
    const view = await open(t, "");
    await view.drop({ "quoted.tmj": JSON.stringify(map) });
    await view.page.fill("#import-options", 'layer="No Such Layer"');
    await view.page.click(LOAD);
    await view.shows("import-problem", /none is named "No Such Layer"/);
    await view.page.fill("#import-options", 'layer="Tile Layer 1"\nvalues=2');
    await view.page.click(LOAD);
    await view.shows("name", "quoted");
    assert.equal(await drawn(daemon, "quoted"), KEEP);
  });

  it("asks which of two maps to load, and how to read an image with shades", async (t) => {
    const view = await open(t, "");
    await view.drop({ "one.txt": "..\n..\n", "two.txt": "...\n...\n" });
    await view.shows("import-problem", /2 maps/);
    await view.page.selectOption("#import-map", "two.txt");
    await view.page.click(LOAD);
    await view.shows("name", "two");
    await view.shows("message", /Not loaded: one.txt/);

    const source = await daemon.grid("#.5");
    const { body } = await daemon.http("GET", `/v1/grids/${source.name}/picture.png?scale=1`);
    await view.drop({ "hills.png": body });
    await view.shows("import-problem", /how to read it/);
    await view.page.selectOption("#import-image", "HEIGHT");
    await view.page.click(LOAD);
    await view.shows("name", "hills");
    await view.choose("Height");
    await view.shows("legend", /Height \d+.*Height \d+/);
  });
});
