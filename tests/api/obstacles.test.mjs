import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { block, fails, isInvalid } from "./support/client.mjs";
import { sharedDaemon } from "./support/daemon.mjs";

describe("ListObstacles", () => {
  const daemon = sharedDaemon();
  const put = (id) => ({ putObstacle: { id, shape: block(0, 0) } });
  const idsOf = (page) => page.obstacles.map(({ id }) => id);

  it("gives each obstacle as the op that made it, alone or in a batch", async () => {
    const grid = await daemon.grid(null, { cols: 9, rows: 9 });
    const given = [
      { id: "a", shape: block(1, 2, 3, 4), cost: 0, profiles: [] },
      { id: "b", shape: { circle: { x: 4, y: 4, radius: 1.5 } }, cost: 3, profiles: ["boat"] },
      { id: "c", shape: { polygon: { points: [0, 0, 2, 0, 1, 2] } }, cost: 0, profiles: [] },
      { id: "é", shape: { rect: { x: -9, y: 1, width: 2, height: 1 } }, cost: 0.5, profiles: [] },
    ];
    await grid.edit(...[...given].reverse().map((putObstacle) => ({ putObstacle })));
    const page = await grid.call("ListObstacles");
    assert.deepEqual([page.revision, page.nextPageToken], [2, ""]);
    given.forEach((each, i) => assert.deepEqual(page.obstacles[i], { ...page.obstacles[i], ...each }));

    // The reply is encoded after the edit has freed the obstacles.
    const clear = { clearObstacles: { profiles: ["default", "boat"] } };
    const calls = [{ obstacles: {} }, { edit: { ops: [clear] } }, { obstacles: {} }];
    const { results } = await grid.call("Batch", { calls });
    assert.deepEqual([results[0].obstacles, results[2].obstacles.obstacles], [page, []]);
  });

  it("lists each lasting obstacle once, while edits come between the pages", async () => {
    const grid = await daemon.grid("...");
    const ids = Array.from({ length: 3000 }, (_, i) => `crate ${i}`);
    await grid.edit(...ids.map(put));
    const seen = [];
    let pageToken = "";
    do {
      const page = await grid.call("ListObstacles", { pageToken });
      assert.equal(page.obstacles.length, 1000);
      seen.push(...idsOf(page));
      await grid.edit({ removeObstacle: { id: seen.at(-1) } }, put(`barrel ${seen.length}`));
      pageToken = page.nextPageToken;
    } while (pageToken);
    assert.deepEqual(seen, ids.sort());
    assert.equal(idsOf(await grid.call("ListObstacles", { pageSize: 2 })).length, 2);
  });

  it("refuses a page that is too large, and an unknown grid", async () => {
    const grid = await daemon.grid("...");
    await isInvalid(grid.call("ListObstacles", { pageSize: 100001 }), /pageSize/);
    await fails(daemon.rest("ListObstacles", { grid: "none" }), "not_found", /none/);
  });
});

describe("ListLinks", () => {
  const daemon = sharedDaemon();

  it("gives pages of the ops that would put the links there", async () => {
    const [grid, copy] = [await daemon.grid("...."), await daemon.grid("....")];
    const ends = { from: { col: 0, row: 0 }, to: { x: 3.25, y: 0.5 } };
    await grid.edit(
      { putLink: { id: "c", ...ends, kind: "jump", data: "high", cost: 7 } },
      { putLink: { id: "a", ...ends, twoWay: true, profiles: ["air"] } },
      { putLink: { id: "b", ...ends } },
    );
    const first = await grid.call("ListLinks", { pageSize: 2 });
    const last = await grid.call("ListLinks", { pageToken: first.nextPageToken });
    const links = [...first.links, ...last.links];
    assert.deepEqual([links.map(({ id }) => id), last.nextPageToken], [["a", "b", "c"], ""]);
    assert.deepEqual([links[0].profiles, links[1].cost, links[2].data], [["air"], 3, "high"]);
    await copy.edit(...links.map((putLink) => ({ putLink })));
    const { results } = await copy.call("Batch", { calls: [{ links: {} }] });
    assert.deepEqual(results[0].links.links, links);
    await isInvalid(grid.call("ListLinks", { pageSize: 100001 }), /pageSize/);
  });
});
