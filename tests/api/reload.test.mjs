// SIGHUP reads --maps and --token-file again.
import assert from "node:assert/strict";
import { once } from "node:events";
import { renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import { block, fails } from "./support/client.mjs";
import { temporaryDirectory, withDaemon } from "./support/daemon.mjs";

function folderWith(files) {
  const path = temporaryDirectory();
  const write = (more) => Object.keys(more).forEach((n) => writeFileSync(join(path, n), more[n]));
  write(files);
  return { path, write };
}

/** Sends SIGHUP, and returns what is logged up to a line that matches `last`. */
async function hangUp(daemon, last = /reloaded --maps.*\n/) {
  const start = daemon.output.stderr.length;
  daemon.child.kill("SIGHUP");
  while (!last.test(daemon.output.stderr.slice(start))) await once(daemon.child.stderr, "data");
  return daemon.output.stderr.slice(start);
}

async function summary(daemon) {
  const { grids } = await daemon.rest("ListGrids");
  return grids.map((grid) => `${grid.name} r${grid.revision} ${grid.walkable}`).join(", ");
}

describe("SIGHUP", () => {
  for (const hasStore of [false, true]) {
    it(`reloads only changed levels, ${hasStore ? "with" : "without"} a data folder`, async () => {
      const maps = folderWith({ "a.txt": "...\n...\n", "b.txt": "..\n..\n", "c.txt": ".#\n..\n" });
      const flags = ["--maps", maps.path, ...(hasStore ? ["--data-dir", temporaryDirectory()] : [])];
      const after = "a r2 4, b r2 3, c r1 3, d r1 4, room r1 6";
      await withDaemon(flags, async (daemon) => {
        await daemon.rest("PutGrid", { grid: "room", cloneOf: "a" });
        await daemon.rest("Edit", { grid: "b", ops: [{ set: { shape: block(0, 0) } }] });
        await daemon.rest("DeleteGrid", { grid: "c" });
        maps.write({ "a.txt": ".#.\n.#.\n", "d.txt": "..\n..\n" });
        assert.match(await hangUp(daemon), /loaded=3 failed=0/);
        assert.equal(await summary(daemon), after);
        assert.equal((await daemon.rest("GetGrid", { grid: "a" })).baked, true);
        assert.match(await hangUp(daemon), /loaded=0 failed=0/);
      });
      if (!hasStore) return;
      await withDaemon(flags, async (daemon) => {
        assert.match(await hangUp(daemon), /loaded=0 failed=0/);
        assert.equal(await summary(daemon), after);
      });
    });
  }

  it("keeps the old level for a bad file, says why, and goes on with the others", () => {
    const tiles = JSON.stringify({ type: "tileset", name: "stone", tilewidth: 1, tilecount: 1 });
    const layers = [{ type: "tilelayer", name: "walls", width: 2, height: 1, data: [1, 0] }];
    const tilesets = [{ firstgid: 1, source: "stone.json" }];
    const size = { width: 2, height: 1, tilewidth: 1, tileheight: 1, orientation: "orthogonal" };
    const map = JSON.stringify({ type: "map", ...size, layers, tilesets });
    const maps = folderWith({ "a.tmj": map, "stone.json": tiles, "z.txt": "..\n..\n" });
    return withDaemon(["--maps", maps.path], async (daemon) => {
      maps.write({ "a.tmj": map.slice(0, 30), "z.txt.options": "bake=false\n" });
      assert.match(await hangUp(daemon), /warn: not reloaded: \S+a\.tmj: [^]*loaded=1 failed=1/);
      assert.equal(await summary(daemon), "a r1 1, z r2 4");
      assert.equal(await daemon.metric("navd_failed_levels"), 1);

      renameSync(maps.path, `${maps.path}.away`);
      assert.match(await hangUp(daemon), /not reloaded: --maps: .*No such file/);
      renameSync(`${maps.path}.away`, maps.path);
      maps.write({ "a.tmj": map });
      rmSync(join(maps.path, "z.txt"));
      assert.match(await hangUp(daemon), /loaded=0 failed=0/);
      assert.equal(await summary(daemon), "a r1 1, z r2 4");
      assert.equal(await daemon.metric("navd_failed_levels"), 0);
    });
  });

  it("keeps a stored level through a bad file, and tries that file again", async () => {
    const maps = folderWith({ "a.txt": "..\n..\n" });
    const flags = ["--maps", maps.path, "--data-dir", temporaryDirectory(), "--max-cells", "8"];
    await withDaemon(flags, async (daemon) => {
      maps.write({ "a.txt": "...\n...\n...\n" });
      assert.match(await hangUp(daemon), /--max-cells[^]*loaded=0 failed=1/);
      assert.match(await hangUp(daemon), /--max-cells[^]*loaded=0 failed=1/);
      assert.equal(await summary(daemon), "a r1 4");
    });
    maps.write({ "a.txt": "..\n..\n" });
    await withDaemon(flags, async (daemon) => assert.equal(await summary(daemon), "a r1 4"));
  });

  it("may come again during a reload, and so may a stop", () => {
    const maps = folderWith({ "a.txt": "..\n..\n" });
    const open = (side) => `${".".repeat(side)}\n`.repeat(side);
    return withDaemon(["--maps", maps.path], async (daemon) => {
      maps.write({ "a.txt": open(200) });
      await hangUp(daemon, /reloading/);
      maps.write({ "a.txt": open(3) });
      await hangUp(daemon, /loaded the grid a, 3 by 3/);
      maps.write({ "a.txt": open(1500) });
      await hangUp(daemon, /reloading/);
    });
  });

  it("takes a new token, keeps open streams, and keeps the old token for a bad file", () => {
    const folder = folderWith({ token: "the-old-one\n" });
    return withDaemon(["--token-file", join(folder.path, "token")], async (daemon) => {
      const list = (token) => daemon.json("GET", "/v1/grids", "", { authorization: `Bearer ${token}` });
      const stream = daemon.openStream({ token: "the-old-one" });
      await stream.call("ListGrids", {});
      folder.write({ token: "new\n" });
      await hangUp(daemon, /reloaded --token-file/);
      await fails(list("the-old-one"), "unauthenticated", /wrong/);
      await list("new");
      await stream.call("ListGrids", {});

      for (const token of ["", "two words"]) {
        folder.write({ token });
        await hangUp(daemon, /not reloaded: --token-file: .*a token is/);
        await fails(daemon.rest("ListGrids"), "unauthenticated", /needs/);
        await list("new");
      }
      assert.doesNotMatch(daemon.output.stderr, /the-old-one|two words/);
    });
  });

  it("does no harm with nothing to reload", () =>
    withDaemon([], async (daemon) => {
      await hangUp(daemon, /reloading/);
      assert.equal((await daemon.rest("CheckHealth")).ok, true);
    }));
});
