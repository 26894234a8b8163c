import assert from "node:assert/strict";
import { once } from "node:events";
import { cpSync, readFileSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { before, describe, it } from "node:test";
import { block, cell, fails } from "./support/client.mjs";
import { launch } from "./support/daemon.mjs";
import { seeded } from "./support/maps.mjs";
import { beginEndlessEdit, everything, limitFiles, noise, Store, withStore } from "./support/store.mjs";

const grid = "room";
const put = (id, col) => ({ putObstacle: { id, shape: block(col, 0) } });
const path = { from: cell(0, 0), to: cell(3, 0) };

const isRefused = (answer) => fails(answer, "resource_exhausted", /--data-dir cannot be written/);

describe("a full disk", { concurrency: 2 }, () => {
  it("refuses changes, serves the rest, and recovers when there is room", () =>
    withStore([], async (store) => {
      await store.call("PutGrid", { grid, cols: 8, rows: 8 });
      await store.call("PutCrowd", { grid, crowd: "units" });
      const kept = { grid, ops: [put("a", 1)], requestId: "kept" };
      const first = await store.call("Edit", kept);
      const events = store.daemon.openStream().listen(grid);
      await events.next();
      const before = await everything(store.daemon);

      limitFiles(store, 0);
      const edit = { ops: [put("b", 2)], requestId: "refused" };
      const [, found] = await Promise.all([
        isRefused(store.call("Edit", { grid, ...edit })),
        store.call("FindPath", { grid, ...path }),
        isRefused(store.call("PutGrid", { grid: "clone", cloneOf: grid })),
        isRefused(store.call("PutField", { grid, field: "exit", group: 1 })),
        isRefused(store.call("DeleteGrid", { grid })),
      ]);
      assert.deepEqual([found.status, found.revision], ["FOUND", 2]);
      assert.deepEqual(await store.call("Edit", kept), first);
      assert.ok((await store.call("Edit", { grid, ...edit, dryRun: true })).accepted);
      const { results } = await store.call("Batch", { grid, calls: [{ edit }, { path }] });
      assert.deepEqual([results[0].error.code, results[1].path], ["resource_exhausted", found]);
      assert.deepEqual(await everything(store.daemon), before);
      assert.equal(
        (await store.call("StepCrowd", { grid, crowd: "units", tick: 1, dt: 1 })).tick,
        1,
      );

      limitFiles(store, "unlimited");
      assert.equal((await store.call("Edit", { grid, ...edit })).revision, 3);
      assert.equal((await events.next()).revision, 3);
      await store.restart("kill");
      const { revision, obstacles } = await store.call("GetGrid", { grid });
      assert.deepEqual([revision, obstacles], [3, 2]);
    }));

  for (const how of ["kill", "stop"]) {
    it(`keeps exactly the accepted edits when it fills up, across a ${how}`, () =>
      withStore([], async (store) => {
        const below = seeded(7);
        await store.call("PutGrid", { grid, cols: 64, rows: 64 });
        limitFiles(store, 300_000);
        const edit = () => ({
          grid,
          ops: [{ patch: { cols: 64, rows: 64, costBytes: noise(below, 4096) } }],
        });
        const answers = [];
        for (let burst = 0; burst < 40; burst++) {
          const sent = Array.from({ length: 5 }, () => store.call("Edit", edit()));
          answers.push(...(await Promise.allSettled(sent)));
        }
        const accepted = answers.filter(({ value }) => value).length;
        assert.ok(accepted > 20 && accepted < 180, `${accepted} were accepted`);
        for (const { reason } of answers) if (reason) await isRefused(Promise.reject(reason));
        assert.equal((await store.call("GetGrid", { grid })).revision, 1 + accepted);
        const before = await everything(store.daemon);
        await store[how]();
        await store.start([], { shell: "ulimit -S -f 0" });
        assert.deepEqual(await everything(store.daemon), before);
        await isRefused(store.call("Edit", edit()));
        await store.restart(how);
        assert.deepEqual(await everything(store.daemon), before);
      }));
  }

  it("lets a grid expire, and writes that down when there is room", () =>
    withStore([], async (store) => {
      await store.call("PutGrid", { grid, cols: 8, rows: 8, ttlSeconds: 0.5 });
      limitFiles(store, 0);
      await store.daemon.openStream().listen(grid).ended;
      limitFiles(store, "unlimited");
      await store.call("PutGrid", { grid: "other", cols: 8, rows: 8 });
      await store.restart("kill");
      assert.deepEqual(Object.keys(await everything(store.daemon)), ["other"]);
    }));
});

it("does not drop an answered change for a lowered limit, though an earlier one is open", () =>
  withStore([], async (store) => {
    await beginEndlessEdit(store, grid);
    await store.call("PutGrid", { grid: "other", cols: 4, rows: 1 });
    await store.call("Edit", { grid: "other", ops: [put("a", 1), put("b", 2)] });
    await store.call("PutGrid", { grid: "last", cols: 1, rows: 1 });
    await store.kill();
    const flags = ["--max-ops", "9", "--max-obstacles", "1"];
    await store.refusesToStart(/cannot replay Edit on "other".*obstacles/, flags);
    await store.start(["--max-ops", "9"]);
    assert.equal((await store.call("GetGrid", { grid: "other" })).obstacles, 2);
    assert.equal((await store.call("GetGrid", { grid })).revision, 1);
    await store.kill();
  }));

it("drops an unanswered change that crashes the start", () =>
  withStore([], async (store) => {
    await beginEndlessEdit(store, grid);
    await store.call("PutGrid", { grid: "other", cols: 1, rows: 1 });
    await store.kill();

    const flags = ["--listen", "127.0.0.1:0", ...store.flags];
    const { child, output, exited } = launch(flags, { shell: "ulimit -c 0" });
    while (!output.stderr.includes("replaying the last changes")) await once(child.stderr, "data");
    child.kill("SIGABRT");
    await exited;
    for (let i = 0; i < 2; i++) {
      await store.start();
      const { grids } = await store.call("ListGrids");
      assert.deepEqual(
        grids.map(({ name, revision }) => [name, revision]),
        [
          ["other", 1],
          [grid, 1],
        ],
      );
      await store.kill();
    }
  }));

describe("the last checkpoint", () => {
  async function playAndStop(store, side, stop) {
    await store.call("PutGrid", { grid, cols: side, rows: side });
    await store.call("PutCrowd", { grid, crowd: "units" });
    await store.call("Edit", { grid, ops: [put("a", 1)] });
    await stop();
    const { stderr } = store.daemon.output;
    await store.start();
    assert.equal((await store.call("GetGrid", { grid })).obstacles, 1);
    const { crowds } = await store.call("ListCrowds", { grid });
    assert.equal(crowds.length, 1);
    await store.kill();
    return stderr;
  }

  it("is given up after --save-timeout-ms, which loses nothing", () =>
    withStore(["--save-timeout-ms", "0"], async (store) => {
      const log = await playAndStop(store, 8, () => store.stop());
      assert.match(log, /the journal stays.*--save-timeout-ms/);
    }));

  it("ends cleanly on another signal", () =>
    withStore([], (store) =>
      playAndStop(store, 2048, async () => {
        const { child, output } = store.daemon;
        child.kill("SIGINT");
        while (!output.stderr.includes("saving to")) await once(child.stderr, "data");
        await store.stop();
      }),
    ));
});

describe("a store that cannot be used", { concurrency: 2 }, () => {
  const made = {};
  before(async () => {
    for (const how of ["stop", "kill"]) {
      const store = (made[how] = await new Store().start());
      await store.call("PutGrid", {
        grid,
        cols: 200,
        rows: 200,
        costBytes: noise(seeded(8), 40000),
      });
      for (const id of ["needle", "b", "c"]) await store.call("Edit", { grid, ops: [put(id, 1)] });
      await store[how]();
    }
  });

  function copyOf(how) {
    const store = new Store();
    cpSync(made[how].directory, store.directory, { recursive: true });
    return store;
  }

  const change = (alter) => (file) => {
    const bytes = readFileSync(file);
    alter(bytes);
    writeFileSync(file, bytes);
  };
  const flipNeedle = change((bytes) => {
    for (let at; (at = bytes.indexOf("needle")) >= 0;) bytes[at] ^= 1;
  });
  const USER_VERSION = 60;
  const cases = {
    "is of a newer format": [
      "stop",
      "navd.db",
      change((bytes) => bytes.writeUInt32BE(99, USER_VERSION)),
      /format 99, from a newer navd/,
    ],
    "is no database": [
      "stop",
      "navd.db",
      (file) => writeFileSync(file, "notes ".repeat(999)),
      /damaged/,
    ],
    "is another program's": [
      "stop",
      "navd.db",
      change((bytes) => bytes.write("else", 68)),
      /not a navd store/,
    ],
    "is empty": ["kill", "navd.db", (file) => truncateSync(file), /damaged: navd.db is empty/],
    "is cut short": ["stop", "navd.db", (file) => truncateSync(file, 40960), /damaged/],
    "has a wiped page": [
      "stop",
      "navd.db",
      change((bytes) => bytes.fill(0, 20480, 24576)),
      /damaged/,
    ],
    "has a flipped bit": ["stop", "navd.db", flipNeedle, /damaged: a checksum/],
    "has a flipped bit in its log": [
      "kill",
      "navd.db-wal",
      flipNeedle,
      /damaged: it ends at commit/,
    ],
    "has lost its log": ["kill", "navd.db-wal", rmSync, /damaged: it ends at commit/],
    "has only its log": ["kill", "navd.db", rmSync, /damaged: navd.db-wal is there/],
  };
  for (const [name, [how, file, damage, reason]] of Object.entries(cases)) {
    it(`stops the start, and is left untouched, if it ${name}`, async () => {
      const store = copyOf(how);
      damage(store.path(file));
      await store.refusesToStart(reason);
    });
  }

  for (const how of ["stop", "kill"]) {
    it(`is not cut down to a lowered limit after a ${how}`, async () => {
      await copyOf(how).refusesToStart(/"room".*--max-cells/, ["--max-cells", "100"]);
    });
  }

  it("stops the start if another daemon holds it", () =>
    withStore([], async (store) => {
      await store.refusesToStart(/another navd is using it/);
      assert.equal((await store.call("PutGrid", { grid, cols: 1, rows: 1 })).revision, 1);
    }));

  it("stops the start if it is a file", async () => {
    const store = copyOf("stop");
    await store.refusesToStart(/Not a directory/, ["--data-dir", store.path("navd.db")]);
  });
});
