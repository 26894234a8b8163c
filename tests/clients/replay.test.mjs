// --record, and navctl replay.
import assert from "node:assert/strict";
import { mkdirSync, readFileSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import { block, cell, fails } from "../api/support/client.mjs";
import { Daemon, launch, sharedDaemon, temporaryDirectory, withDaemon } from "../api/support/daemon.mjs";
import { endlessWork, seeded } from "../api/support/maps.mjs";
import { build, root } from "../api/support/schema.mjs";
import { run, until } from "./support.mjs";

const SIDE = 24;
const filesIn = (folder) => readdirSync(folder).sort().map((name) => join(folder, name));
const crate = (id, col, row) => ({ putObstacle: { id, shape: block(col, row) } });

async function navctl(daemon, ...words) {
  const address = `127.0.0.1:${daemon.address.port}`;
  return run(join(build, "navctl"), ["replay", "--address", address, ...words.map(String)]);
}

/** Runs `play` on a recording daemon, and returns the files that it wrote. */
async function record(play, flags = []) {
  const folder = temporaryDirectory();
  await withDaemon(["--record", folder, ...flags], (daemon) => play(daemon, folder));
  return filesIn(folder);
}

async function openRoom(daemon, grid, options) {
  await daemon.rest("PutGrid", { grid, cols: SIDE, rows: SIDE, ...options });
  await daemon.rest("PutField", { grid, field: "exit", goals: [{ at: cell(SIDE - 1, SIDE - 1) }] });
  await daemon.rest("PutCrowd", { grid, crowd: "units" });
}

/** The calls of one tick of a made-up match. */
function tickOf(tick, below) {
  const place = () => cell(below(SIDE), below(SIDE));
  const id = tick % 12;
  const order = tick % 2 ? { follow: { ids: [id], field: "exit" } } : { moveTo: { ids: [id], to: place() } };
  const commands = [...(tick <= 12 ? [{ add: { id, at: cell(tick, 0) } }] : []), order];
  const ops = [crate(`crate ${below(30)}`, below(SIDE - 1), 1 + below(SIDE - 1))];
  return [
    { path: { from: place(), to: place(), watch: `unit ${below(8)}` } },
    { step: { crowd: "units", tick, dt: 0.2, commands } },
    { edit: { ops, requestId: `edit ${tick}` } },
    { sample: { field: "exit", points: [below(SIDE) + 0.25, below(SIDE) + 0.75] } },
    { getCrowd: { crowd: "units" } },
    { getGrid: {} },
  ];
}

/** Plays ticks, many at once, and returns each tick's crowd. */
async function playTicks(daemon, grid, count, random = seeded(count)) {
  const crowds = [];
  for (let first = 1; first <= count; first += 5) {
    const batches = [0, 1, 2, 3, 4].map((i) => daemon.stream("Batch", { grid, calls: tickOf(first + i, random) }));
    for (const { results } of await Promise.all(batches)) crowds.push(results[1].step);
  }
  return crowds;
}

describe("navctl replay", () => {
  const target = sharedDaemon();
  async function replay(file, ...options) {
    const { code, stdout, stderr } = await navctl(target, "--json", file, ...options);
    assert.equal(code, 0, stdout + stderr);
    return JSON.parse(stdout);
  }
  async function printed(file) {
    const { code, stdout, stderr } = await navctl(target, "--print", file);
    assert.equal(code, 0, stderr);
    return stdout.split("\n").filter(Boolean).map((line) => JSON.parse(line));
  }
  async function refusal(...words) {
    const { code, stderr } = await navctl(target, ...words);
    assert.equal(code, 1, stderr);
    return stderr;
  }

  it("plays a match to its end, to a tick or to a revision", async () => {
    let crowds;
    const [file, ...others] = await record(async (daemon) => {
      await openRoom(daemon, "room", { bake: true });
      crowds = await playTicks(daemon, "room", 40);
    });
    assert.deepEqual(others, []);
    const whole = { grid: "room", calls: 242, uncompared: 0, revision: 41, tick: 40 };
    assert.deepEqual(await replay(file), whole);

    assert.equal((await replay(file, "--tick", 17, "--crowd", "units")).revision, 17);
    const crowd = await target.stream("GetCrowd", { grid: "room", crowd: "units" });
    assert.deepEqual([crowd.tick, crowd.positions], [crowds[16].tick, crowds[16].positions]);
    assert.equal((await replay(file, "--revision", 9, "--grid", "copy")).tick, 8);
    assert.equal((await target.rest("GetGrid", { grid: "copy" })).revision, 9);

    assert.match(await refusal(file, "--tick", 41), /no step to tick 41; its last is to tick 40/);
    assert.match(await refusal(file, "--tick", 3, "--crowd", "other"), /no step to tick 3/);
    assert.match(await refusal(file, "--revision", 42), /goes from revision 1 to 41/);
    assert.equal((await target.rest("GetGrid", { grid: "room" })).revision, 17);
    assert.match((await navctl(target, file)).stdout, /^played 242 calls .*\nno difference\n$/);
  });

  it("plays each file of a long match, which start in mid-match", async () => {
    const play = async (daemon) => {
      await openRoom(daemon, "long");
      await playTicks(daemon, "long", 150);
    };
    const files = await record(play, ["--max-record", "512K"]);
    assert.ok(files.length >= 4, `${files.length} files`);
    const reports = [];
    for (const file of files) reports.push(await replay(file));
    assert.equal(reports.reduce((sum, { calls }) => sum + calls, 0), 902);
    assert.equal(reports.at(-1).revision, 151);
  });

  it("plays the example of every method with no difference", async () => {
    const lines = readFileSync(join(root, "tests/daemon/calls.txt"), "utf8");
    const examples = [...lines.matchAll(/^(\+?)(\w+) (.*"grid":"g".*)$/gm)];
    const setup = examples.filter(([, mark]) => mark);
    const files = await record(async (daemon) => {
      for (const example of examples.filter(([, mark, method]) => !mark && method !== "StreamEvents")) {
        await daemon.rest("DeleteGrid", { grid: "g" });
        for (const [, , method, json] of [...setup, example]) await daemon.connectJson(method, JSON.parse(json));
      }
    });
    let played = 0;
    for (const file of files) played += (await replay(file)).calls;
    assert.ok(played > examples.length, `${played} calls`);
  });

  it("translates revisions and epochs, and leaves out what changed nothing", async () => {
    const grid = "odd";
    const files = await record(async (daemon) => {
      await openRoom(daemon, grid);
      await daemon.rest("Edit", { grid, ops: [crate("a", 1, 1)] });
      await openRoom(daemon, grid);
      const { revision, epoch } = await daemon.rest("GetGrid", { grid });
      const edit = { grid, ops: [crate("b", 2, 2)], ifRevision: revision, requestId: "once" };
      await daemon.rest("Edit", edit);
      await daemon.connectProto("Edit", edit);
      await fails(daemon.rest("Edit", { ...edit, requestId: "" }), "aborted", /ifRevision/);
      await fails(daemon.rest("GetTree", { grid, tree: "none" }), "not_found", /none/);
      await fails(daemon.rest("GetGrid", { grid: "missing" }), "not_found", /missing/);
      const ops = [crate("c", 3, 3), crate("d", 4, 4)];
      await fails(daemon.rest("Edit", { grid, ops }), "resource_exhausted", /--max-ops/);
      const points = [0.5, 1.5, 9.5, 1.5];
      await daemon.rest("CheckPath", { grid, points, revision, epoch });
      await daemon.rest("CheckPath", { grid, points, revision: 1, epoch });
      await daemon.rest("GetField", { grid, field: "exit", distances: true });
      await daemon.rest("DrawGrid", { grid, format: "txt", field: "exit" });
      await daemon.rest("ExportGrid", { grid });
    }, ["--max-ops", "1"]);
    assert.equal(files.length, 2);
    assert.deepEqual(await replay(files[1]), { grid, calls: 10, uncompared: 1, revision: 4, tick: 0 });
    const calls = await printed(files[1]);
    assert.deepEqual(calls.filter(({ method }) => method === "Edit").map((call) => call.error?.code ?? call.isRepeat), [undefined, true, "aborted", "resource_exhausted"]);
    assert.ok(Math.abs(Date.parse(calls[0].time) - Date.now()) < 3600e3);
  });

  it("plays only the calls of a batch that its deadline let run", async () => {
    const [file] = await record(async (daemon) => {
      const { grid, ...endless } = await endlessWork(daemon);
      const edit = { ops: [crate("a", 7, 7)] };
      const calls = [{ edit }, { paths: endless }];
      const { results } = await daemon.openStream().call("Batch", { grid, calls }, { timeoutMs: 1000 });
      assert.equal(results[1].error.code, "deadline_exceeded");
    });
    const methods = (await printed(file)).map(({ method, error }) => error?.code ?? method);
    assert.deepEqual(methods, ["Edit", "Edit", "deadline_exceeded"]);
    assert.equal((await replay(file)).calls, 2);
  });

  it("starts a new file after a request that is too large to record", async () => {
    const files = await record(async (daemon) => {
      const grid = await daemon.grid(null, { cols: 1100, rows: 1000 });
      await grid.path([0, 0], [5, 5]);
      await grid.edit({ patch: { text: Array(1000).fill("2".repeat(1100)) } });
      await grid.path([0, 0], [5, 5]);
      await grid.call("GetCells");
    });
    assert.equal(files.length, 2);
    assert.deepEqual(await replay(files[1], "--grid", "large"), { grid: "large", calls: 2, uncompared: 1, revision: 2, tick: 0 });
  });

  it("plays what a killed daemon wrote, or a cut file, and refuses a damaged one", async () => {
    const folder = temporaryDirectory();
    const daemon = await new Daemon().start(["--record", folder]);
    await openRoom(daemon, "killed");
    await until(() => filesIn(folder).length > 0 && statSync(filesIn(folder)[0]).size > 0);
    const [file] = filesIn(folder);
    await playTicks(daemon, "killed", 10);
    await until(async () => (await printed(file)).length === 62);
    const live = await navctl(daemon, file);
    assert.match(live.stderr, /still in use on this daemon/);
    assert.equal((await daemon.rest("GetGrid", { grid: "killed" })).revision, 11);
    daemon.child.kill("SIGKILL");
    await daemon.exited;
    daemon.close();
    assert.equal((await replay(file)).tick, 10);

    const bytes = readFileSync(file);
    writeFileSync(file, bytes.subarray(0, -5));
    assert.ok((await replay(file)).calls < 62);
    bytes[bytes.length - 1] ^= 1;
    writeFileSync(file, bytes);
    assert.match(await refusal(file), /damaged/);
    for (const contents of ["", "not a recording", bytes.subarray(0, 20)]) {
      writeFileSync(file, contents);
      assert.match(await refusal(file), /not a recording/);
    }
  });

  it("finds no token in a recording", async () => {
    const token = "a-token-that-must-stay-secret";
    const tokenFile = join(temporaryDirectory(), "token");
    writeFileSync(tokenFile, token);
    const [file] = await record(async (daemon) => {
      const stream = daemon.openStream({ token });
      await stream.call("PutGrid", { grid: "g", cols: 2, rows: 2 });
      await stream.call("GetGrid", { grid: "g" });
      await daemon.json("GET", "/v1/grids/g", "", { authorization: `Bearer ${token}` });
      await fails(daemon.rest("GetGrid", { grid: "g" }), "unauthenticated", /token/);
    }, ["--token-file", tokenFile]);
    const calls = await printed(file);
    assert.equal(calls.length, 2);
    assert.ok(!JSON.stringify(calls).includes(token) && !readFileSync(file).includes(token));
    assert.equal(statSync(file).mode & 0o777, 0o600);
  });
});

describe("--record", () => {
  const bytesIn = (folder) => filesIn(folder).reduce((sum, file) => sum + statSync(file).size, 0);

  it("stays within its limit by deleting the oldest recordings, and nothing else", async () => {
    const folder = temporaryDirectory();
    writeFileSync(join(folder, "notes.txt"), "");
    for (const round of ["first", "second"]) {
      await withDaemon(["--record", folder, "--max-record", "32K"], async (daemon) => {
        for (let i = 0; i < 6; i++) {
          await openRoom(daemon, `${round}-${i}`);
          await playTicks(daemon, `${round}-${i}`, 20);
        }
      });
      assert.ok(bytesIn(folder) <= 32 << 10);
    }
    const names = readdirSync(folder);
    assert.ok(names.includes("notes.txt") && names.some((name) => name.startsWith("second-5")));
    assert.ok(!names.some((name) => name.startsWith("first")));
  });

  it("fails no request when it cannot write, and starts again when it can", async () => {
    const files = await record(async (daemon, folder) => {
      await openRoom(daemon, "room");
      await until(() => filesIn(folder).length > 0);
      const [file] = filesIn(folder);
      rmSync(file);
      mkdirSync(file);
      const answers = async () => (await daemon.rest("GetGrid", { grid: "room" })).name === "room";
      await until(async () => (await answers()) && (await daemon.metric("navd_recording_gaps_total")) > 0);
      await until(async () => (await answers()) && filesIn(folder).length === 2);
      assert.match(daemon.output.stderr, /warn: --record: the grid room goes unrecorded .*directory/);
    });
    await withDaemon([], async (daemon) => assert.equal((await navctl(daemon, files[1])).code, 0));
  });

  it("leaves a file that plays when a write stops half way", async () => {
    const folder = temporaryDirectory();
    const play = async (daemon) => {
      await openRoom(daemon, "room");
      await until(() => filesIn(folder).length > 0 && statSync(filesIn(folder)[0]).size > 0);
      await playTicks(daemon, "room", 60);
      await until(async () => (await daemon.metric("navd_recording_gaps_total")) > 0);
      assert.match(daemon.output.stderr, /goes unrecorded for a while: File too large/);
    };
    await withDaemon(["--record", folder], play, { shell: "ulimit -f 4" });
    const { code, stderr } = await withDaemon([], (daemon) => navctl(daemon, filesIn(folder)[0]));
    assert.deepEqual([code, /cut short/.test(stderr)], [0, true]);
  });

  it("takes no snapshot that would crowd out the rooms", async () => {
    const files = await record(async (daemon) => {
      const grid = await daemon.grid(null, { cols: 2048, rows: 2048 });
      assert.equal((await grid.path([0, 0], [3, 0])).cost, 3);
      assert.equal(await daemon.metric("navd_recording_gaps_total"), 1);
      assert.equal(await daemon.metric("navd_cache_drops_total"), 0);
    }, ["--max-memory", "64M"]);
    assert.deepEqual(files, []);
  });

  it("stops the start if its folder cannot be made", async () => {
    const flags = ["--listen", "127.0.0.1:0", "--record", join(temporaryDirectory(), "no/such")];
    const { code, stderr } = await launch(flags).exited;
    assert.deepEqual([code, /--record \S+: No such file/.test(stderr)], [1, true]);
  });
});
