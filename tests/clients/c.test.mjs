import assert from "node:assert/strict";
import { once } from "node:events";
import { chmodSync, cpSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { test } from "node:test";
import { connect } from "navd";
import { startDaemon } from "navd/testing";
import { temporaryDirectory } from "../api/support/daemon.mjs";
import { seeded } from "../api/support/maps.mjs";
import { building } from "../api/support/meshes.mjs";
import { build, root } from "../api/support/schema.mjs";
import { cell, run, withNav } from "./support.mjs";

const navctlAt = (address) => (line, input) =>
  run(join(build, "navctl"), ["--address", address, ...line.split(" ")], { input });

test(
  "the C library",
  withNav(async (nav, { daemon }) => {
    const silent = createServer((socket) => socket.on("error", () => {}).resume());
    await once(silent.listen(0, "127.0.0.1"), "listening");
    await nav.putGrid({ grid: "tower", ...building(seeded(2), 4) });
    await nav.putField({ grid: "tower", field: "home", goals: [{ at: { x: 1, y: 1, height: 3 } }] });
    const addresses = [daemon.address, `127.0.0.1:${silent.address().port}`];
    const { code, stderr } = await run(join(build, "navd-client-test"), addresses);
    silent.close();
    assert.equal(code, 0, stderr);
  }),
);

test(
  "navctl loads, edits, draws, saves, restores and puts on load",
  withNav(async (nav, { daemon }) => {
    const navctl = navctlAt(daemon.address);
    const json = async (line, expected = 0, input = undefined) => {
      const { code, stdout, stderr } = await navctl(`--json ${line}`, input);
      assert.equal(code, expected, stderr);
      return JSON.parse(stdout);
    };
    assert.equal((await json(`load demo ${join(root, "maps/demo.map")}`)).cols, 48);
    await json("create hall --text ... --text=#.# --text ... --cell-size 2");
    assert.match((await navctl("list")).stdout, /^demo +48 +20 .*\nhall +3 +3 /m);
    assert.equal((await json("path hall 1,1 cell:2,2 --output cells")).cost, 4);
    assert.match((await navctl("path hall cell:0,0 cell:0,2 cell:2,0")).stdout, /^goalIndex +1$/m);

    const close = "edit hall putObstacle id=a+b&%20 shape.cells=1,1";
    const guard = "--keep-connected.from cell:0,0 --keep-connected.to cell:2,2";
    assert.deepEqual((await json(`${close} ${guard}`, 3)).cutOff, [0]);
    await json(close);
    assert.equal((await json("path hall 1,1 cell:2,2", 3)).status, "UNREACHABLE");
    await json('edit hall {"removeObstacle":{"id":"a+b&%20"}}');
    await json("field hall exit cell:2,2");
    const picture = (await navctl("draw hall --field exit")).stdout;
    assert.match(picture, /#↓#/);

    const file = join(temporaryDirectory(), "hall.snapshot");
    await json(`save hall ${file}`);
    chmodSync(file, 0o600);
    await json(`save hall ${file}`);
    assert.equal(statSync(file).mode & 0o777, 0o600);
    await json(`restore copy ${file}`);
    assert.equal((await navctl("draw copy --field exit")).stdout, picture);
    assert.equal((await json("call getgrid -", 0, '{"grid":"copy"}')).cellSize, 2);
    assert.equal((await json("show nothing", 1)).code, "not_found");
    assert.equal((await json(`load x ${file}.missing`, 1)).code, "invalid_argument");
    writeFileSync(file, "secret\n");
    await json(`health --token-file ${file}`);

    const load = await json("bench --seconds 1 --connections 2 --depth 3 --range 5");
    assert(load.paths >= 6 && load.found === load.paths);
    assert(load.latencyUs.p50 <= load.latencyUs.p99 && load.latencyUs.p99 <= load.latencyUs.max);
    assert.equal((await nav.listGrids()).grids.length, 3);
  }),
);

test(
  "navctl load keeps a baked level baked, unless it is told otherwise",
  withNav(async (nav, { daemon }) => {
    const levelAfter = async (options) => {
      const line = `--json load level ${join(root, "maps/demo.map")}${options}`;
      const grid = JSON.parse((await navctlAt(daemon.address)(line)).stdout);
      return grid.deepBakeStopped ? "DEEP" : grid.bakeLevel; // the map has too much mud for it
    };
    const results = [];
    for (const options of ["", "", " --bake", "", " --bake-level DEEP", "", " --bake=false"])
      results.push(await levelAfter(options));
    assert.deepEqual(results, [undefined, undefined, "QUICK", "QUICK", "DEEP", "DEEP", undefined]);
  }),
);

test(
  "navctl bakes, steps a crowd and draws an image of it",
  withNav(async (nav, { daemon }) => {
    const json = async (line) => JSON.parse((await navctlAt(daemon.address)(`--json ${line}`)).stdout);
    assert.equal((await json(`load demo ${join(root, "maps/demo.map")} --bake`)).baked, true);
    assert.equal((await json("create yard --cols 9 --rows 3")).baked, false);
    assert.equal((await json("bake yard")).baked, true);

    const crowd = { grid: "yard", crowd: "units" };
    const commands = [{ add: { id: 7, at: cell(0, 1) } }, { moveTo: { ids: [7], to: cell(8, 1) } }];
    await json(`call PutCrowd ${JSON.stringify(crowd)}`);
    const step = await json(`call StepCrowd ${JSON.stringify({ ...crowd, tick: 1, dt: 3, commands })}`);
    assert.deepEqual(step.events, [{ id: 7, kind: "ARRIVED" }]);

    const file = join(temporaryDirectory(), "yard.PNG");
    await json(`draw yard ${file} --crowd units`);
    assert.equal(readFileSync(file, "latin1").slice(1, 4), "PNG");
    await json(`draw yard ${file}.txt --crowd units`);
    assert.match(readFileSync(`${file}.txt`, "utf8"), /^\.{8}o$/m);
  }),
);

test(
  "navctl call prints the events of StreamEvents",
  withNav(async (nav, { daemon }) => {
    const navctl = navctlAt(daemon.address);
    await navctl("create g --cols 1 --rows 1");
    const listening = navctl('call StreamEvents {"grid":"g"}');
    const metrics = async () => (await fetch(`http://${daemon.address}/metrics`)).text();
    while (!(await metrics()).includes("\nnavd_listeners 1"));
    await navctl("edit g clearObstacles");
    await navctl("delete g");
    assert.match((await listening).stdout, /"OPENED".*\n.*"EDITED".*\n.*"DELETED"/);
  }),
);

test("both clients get in with the token, and say so without it", async () => {
  const file = join(temporaryDirectory(), "token");
  const token = "a-token-of-the-test-0123456789";
  writeFileSync(file, `${token}\n`);
  const daemon = await startDaemon({ binary: join(build, "navd"), args: ["--token-file", file] });
  const { address } = daemon;
  try {
    assert.equal((await navctlAt(address)(`list --token-file ${file}`)).code, 0);
    const env = { ...process.env, NAVD_ADDRESS: address, NAVD_TOKEN_FILE: file, NAVD_TOKEN: "old" };
    assert.equal((await run(join(build, "navctl"), ["list"], { env })).code, 0);
    assert.match((await navctlAt(address)("list --json")).stdout, /unauthenticated/);
    await assert.rejects(connect({ address, token: "wrong" }), { code: "unauthenticated" });
    await (await connect({ address, token })).close();
  } finally {
    await daemon.stop();
  }
});

test("navctl explains its usage without a daemon", async () => {
  const navctl = navctlAt(`unix:${join(temporaryDirectory(), "none")}`);
  for (const [line, code, words] of [
    ["--help", 0, /restore +GRID FILE/],
    ["path -h", 0, /--output points\|cells/],
    ["pth", 2, /did you mean "path"/],
    ["path g", 2, /usage: navctl path GRID FROM/],
    ["path g 1,1 2,2 --radus 1", 2, /did you mean "radius"/],
    ["path g 1,1 2,2 --radius", 2, /needs a value/],
    ["edit g id=3", 2, /must follow an op/],
    ["health", 1, /cannot connect to navd at unix:/],
    ["health --address nowhere", 1, /not HOST:PORT/],
  ]) {
    const result = await navctl(line);
    assert.equal(result.code, code, line);
    assert.match(code ? result.stderr : result.stdout, words);
    if (code) assert.match(JSON.parse((await navctl(`${line} 1 --json`)).stdout).code, /^\w+$/, line);
  }
});

test("navctl health fails on a server that is not navd, or is silent", async () => {
  for (const [greeting, words] of [
    ["HTTP/1.1 400 Bad Request\r\n", /does not speak/],
    ["", /silent/],
  ]) {
    const server = createServer((socket) =>
      socket
        .on("error", () => {})
        .resume()
        .write(greeting),
    );
    await once(server.listen(0, "127.0.0.1"), "listening");
    const result = await navctlAt(`127.0.0.1:${server.address().port}`)("health --timeout 0.01");
    server.close();
    assert.equal(result.code, 1);
    assert.match(result.stderr, words);
  }
});

test(
  "navctl load sends the files that a map refers to, and flags win over the options beside it",
  withNav(async (nav, { daemon }) => {
    const folder = temporaryDirectory();
    cpSync(join(root, "tests/maps"), folder, { recursive: true });
    writeFileSync(join(folder, "keep.tmx.options"), "layer=Ground\nproperty=collides\ncellSize=2");
    const load = async (flags) => {
      const line = `load keep ${join(folder, "keep.tmx")} --json${flags}`;
      const { walls, cellSize } = JSON.parse((await navctlAt(daemon.address)(line)).stdout);
      return [walls, cellSize];
    };
    assert.deepEqual(await load(""), [15, 2]);
    assert.deepEqual(await load(" --layer Props --cell-size 4"), [1, 4]);
  }),
);
