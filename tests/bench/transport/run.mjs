// Measures the transports and the clients beside their peers: node run.mjs [MAPS_FOLDER]
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { connect } from "navd";
import { startDaemon } from "navd/testing";
import { seeded } from "../../api/support/maps.mjs";
import { build, encode, messageType, root } from "../../api/support/schema.mjs";
import { FIN, httpRequest, opcodes, webSocketFrame } from "../../api/support/sockets.mjs";
import { costOfSteps, pathfindingOn, readCosts } from "../peers/libraries.mjs";
import { folder, startNginx, startRedis } from "./peers.mjs";

const SIDE = 64;
const REACH = 8;
const QUERY_COUNT = 1024;
const ROUNDS = 3;

const output = (program, args, input) =>
  execFileSync(program, args.map(String), { input, encoding: "utf8" });

function report(name, ours, peer, ratio, relation, target) {
  const isMet = relation === "at most" ? ratio <= target : ratio >= target;
  const verdict = `${ratio.toFixed(2)}x (${relation} ${target}: ${isMet ? "met" : "MISSED"})`;
  console.log(`${name.padEnd(24)} ${ours.padEnd(16)} ${peer.padEnd(26)} ${verdict}`);
}

/** Takes turns between the rivals, and returns the highest figure of each. */
function bestOf(...rivals) {
  const rounds = Array.from({ length: ROUNDS }, () => rivals.map((measure) => measure()));
  return rivals.map((_, i) => Math.max(...rounds.map((round) => round[i])));
}

/** An arena of scattered blocks, and distinct queries whose ends are within REACH cells. */
async function makeArena(nav) {
  const below = seeded(5);
  const arena = await nav.create("arena", { cols: SIDE, rows: SIDE });
  const block = () => ({
    col: below(SIDE),
    row: below(SIDE),
    cols: 1 + below(4),
    rows: 1 + below(4),
  });
  await arena.edit(Array.from({ length: 80 }, () => ({ set: { shape: { cells: block() } } })));
  const queries = [];
  while (queries.length < QUERY_COUNT) {
    const from = { x: below(SIDE) + 0.5, y: below(SIDE) + 0.5 };
    const near = (at) => at - REACH + below(2 * REACH + 1);
    const to = { x: near(from.x), y: near(from.y) };
    if ((await arena.findPath(from, to)).status === "FOUND") queries.push({ from, to });
  }
  return queries;
}

function withLength(bytes) {
  const length = Buffer.alloc(4);
  length.writeUInt32LE(bytes.length);
  return Buffer.concat([length, bytes]);
}

function frameOf(query, index) {
  const bytes = encode(messageType("FindPathRequest"), { grid: "arena", ...query });
  const frame = {
    id: index + 1,
    method: "FindPath",
    request: Buffer.from(bytes).toString("base64"),
  };
  return encode(messageType("ClientFrame"), frame);
}

const streamRequests = (queries) => queries.map(frameOf).map(withLength);

/** Returns a function that measures a second of load. `shape` is connections and depth. */
const load = (protocol, port, requests, shape) => () => {
  const input = Buffer.concat(requests.map(withLength));
  return Number(output(join(build, "navd-load"), [protocol, port, ...shape, 1], input));
};

async function measureStream(port, queries) {
  const keys = queries.map((_, i) => `key:${1000 + i}`);
  const redisPort = await startRedis(keys, "xxx");
  const gets = keys.map((key) => Buffer.from(`*2\r\n$3\r\nGET\r\n$${key.length}\r\n${key}\r\n`));
  const compare = (...shape) =>
    bestOf(
      load("stream", port, streamRequests(queries), shape),
      load("redis", redisPort, gets, shape),
    );

  const [single, redisSingle] = compare(1, 1);
  const us = (rate) => `${(1e6 / rate).toFixed(1)} us`;
  const ratio = redisSingle / single;
  report("stream round trip", us(single), `Redis GET ${us(redisSingle)}`, ratio, "at most", 1.5);
  const [ours, redis] = compare(50, 16).map(Math.round);
  report(
    "stream, 50 x 16 deep",
    `${ours}/s`,
    `Redis GET ${redis}/s`,
    ours / redis,
    "at least",
    0.6,
  );
}

function measureWebSocketAndGrpc(port, queries) {
  const requests = {
    stream: streamRequests(queries),
    websocket: queries.map(frameOf).map((frame) => webSocketFrame(FIN | opcodes.binary, frame)),
    rest: queries.map((query) => Buffer.from(httpRequest("POST", "/v1/grids/arena/path", query))),
    grpc: queries.map((query) => encode(messageType("FindPathRequest"), { grid: "arena", ...query })),
  };
  for (const [name, peerName, target] of [["WebSocket", "stream", 0.7], ["gRPC", "REST", 1]]) {
    for (const depth of [1, 16]) {
      const rivals = [name, peerName].map((each) => each.toLowerCase());
      const rates = bestOf(...rivals.map((each) => load(each, port, requests[each], [50, depth])));
      const [ours, peer] = rates.map(Math.round);
      report(`${name}, 50 x ${depth} deep`, `${ours}/s`, `${peerName} ${peer}/s`, ours / peer, "at least", target);
    }
  }
}

/** The mean microseconds of a round trip, over a second. csharp/Program.cs does the same. */
async function timeRoundTrips(room, queries) {
  const start = performance.now();
  let count = 0;
  for (; performance.now() - start < 1000; count++) {
    const { from, to } = queries[count % queries.length];
    assert.equal((await room.findPath(from, to)).status, "FOUND");
  }
  return (1000 * (performance.now() - start)) / count;
}

async function measureCSharp(nav, address, queries) {
  if (spawnSync("dotnet", ["--version"]).status !== 0) {
    console.log("C#: skipped, as there is no dotnet");
    return;
  }
  const project = join(root, "tests/bench/transport/csharp");
  const into = join(build, "csharp-bench");
  output("dotnet", ["build", project, "-c", "Release", "--artifacts-path", into, "--disable-build-servers"]);
  const room = await nav.open("arena");
  const input = queries.map(({ from, to }) => [from.x, from.y, to.x, to.y].join(" ")).join("\n");
  const printed = output("dotnet", [join(into, "bin/Bench/release/Bench.dll"), address, ROUNDS], input);
  const [ours, lookUp, bytes] = printed.split(" ").map(Number);
  let node = Infinity;
  for (let round = 0; round < ROUNDS; round++) node = Math.min(node, await timeRoundTrips(room, queries));
  report("C# round trip", `${ours} us`, `Node ${node.toFixed(1)} us`, ours / node, "at most", 2);
  const verdict = `${bytes} bytes allocated (at most 0: ${bytes ? "MISSED" : "met"})`;
  console.log(`${"C# field look-up".padEnd(24)} ${`${lookUp} ns`.padEnd(43)} ${verdict}`);
}

async function measureRest(port, queries) {
  const script = join(folder, "paths.lua");
  const bodies = queries.map((query) => `'${JSON.stringify(query)}'`);
  writeFileSync(
    script,
    `local bodies, requests, at = {${bodies}}, {}, 0
     function init()
       for i, body in ipairs(bodies) do requests[i] = wrk.format("POST", nil, nil, body) end
     end
     function request() at = at % #requests + 1; return requests[at] end`,
  );
  const wrk =
    (at, ...more) =>
    () => {
      const url = `http://127.0.0.1:${at}/v1/grids/arena/path`;
      const text = output("wrk", ["-t1", "-c50", "-d1s", ...more, url]);
      assert.doesNotMatch(text, /Non-2xx|Socket errors/);
      return Math.round(/Requests\/sec:\s*([\d.]+)/.exec(text)[1]);
    };
  const [ours, nginx] = bestOf(wrk(port, "-s", script), wrk(await startNginx()));
  report("REST, 50 connections", `${ours}/s`, `nginx ${nginx}/s`, ours / nginx, "at least", 0.5);
}

function measureField(port) {
  const [served, inCore] = output(join(build, "navd-field"), [port]).split(" ").map(Number);
  report("a field through REST", `${served} us`, `in core ${inCore} us`, served / inCore, "at most", 1.25);
}

async function measureLookups(nav, address, goal) {
  await nav.putField({ grid: "arena", field: "goal", goals: [{ at: goal }] });
  const text = output(join(build, "navd-lookups"), [address, "arena", "goal"]);
  const [view, bare] = text.split(" ").map(Number);
  report("C field look-up", `${view} ns`, `bare array ${bare} ns`, view / bare, "at most", 2);
}

function readScenario(file) {
  const lines = readFileSync(`${file}.scen`, "utf8").trim().split("\n").slice(1);
  return Array.from({ length: 200 }, (_, i) => {
    const words = lines[Math.floor((i * lines.length) / 200)].trim().split(/\s+/);
    const [col, row, toCol, toRow, cost] = words.slice(4).map(Number);
    return { from: { col, row }, to: { col: toCol, row: toRow }, cost };
  });
}

function timePathfinding(file, queries) {
  const costs = readCosts(file);
  const search = pathfindingOn(costs);
  let total = 0;
  for (const { from, to, cost } of queries) {
    const [ms, steps] = search(from.col, from.row, to.col, to.row);
    total += ms;
    assert(Math.abs(costOfSteps(costs, steps) - cost) <= 1e-4 * cost);
  }
  return total;
}

async function measureNode(nav, file) {
  const queries = readScenario(file);
  const room = await nav.load("cape", file);
  const time = async (run) => {
    let best = Infinity;
    for (let round = 0; round < ROUNDS; round++) {
      const start = performance.now();
      const paths = await run();
      best = Math.min(best, performance.now() - start);
      queries.forEach(({ cost }, i) => assert(Math.abs(paths[i].cost - cost) <= 1e-4 * cost));
    }
    return best;
  };
  const together = await time(() => Promise.all(queries.map((q) => room.findPath(q.from, q.to))));
  const inTurn = await time(async () => {
    const paths = [];
    for (const { from, to } of queries) paths.push(await room.findPath(from, to));
    return paths;
  });
  const peer = timePathfinding(file, queries);
  for (const [how, ms] of Object.entries({ together, "in turn": inTurn })) {
    const theirs = `pathfinding ${peer.toFixed(0)} ms`;
    report(`Node, 200 paths ${how}`, `${ms.toFixed(1)} ms`, theirs, peer / ms, "at least", 100);
  }
}

const daemon = await startDaemon({ binary: join(build, "navd") });
const nav = await connect({ address: daemon.address, silenceMs: 600_000 });
const port = daemon.address.split(":")[1];
const queries = await makeArena(nav);
await measureStream(port, queries);
await measureRest(port, queries);
measureField(port);
measureWebSocketAndGrpc(port, queries);
await measureLookups(nav, daemon.address, queries[0].to);
await measureCSharp(nav, daemon.address, queries);
const cape = join(process.argv[2] ?? join(root, "../shared/maps"), "uniform/AcrosstheCape.map");
if (existsSync(cape)) await measureNode(nav, cape);
else console.log(`Node, 200 paths: skipped, as there is no ${cape}`);
await nav.close();
await daemon.stop();
