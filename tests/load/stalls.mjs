// The heaviest requests of each kind, on one worker: how long they hold up a quiet room, and how
// late they notice a deadline. An argument picks the rows whose names contain it.
import assert from "node:assert/strict";
import { once } from "node:events";
import http from "node:http";
import { isMainThread, parentPort, Worker, workerData } from "node:worker_threads";
import { block, cell } from "../api/support/client.mjs";
import { withDaemon } from "../api/support/daemon.mjs";
import { verdict } from "./support.mjs";

const MOST_MS = 20;
const RUNS = 3;
const agent = new http.Agent({ keepAlive: true });
const list = (length, make) => Array.from({ length }, (_, i) => make(i));

/** Resolves to the time until the reply began, and drops the reply. */
async function send(address, [method, path, body = ""], headers = {}) {
  const request = http.request({ ...address, method, path, headers, agent }).end(body);
  const start = performance.now();
  const [response] = await once(request, "response");
  const ms = performance.now() - start;
  await once(response.resume(), "end");
  assert.ok([200, 504].includes(response.statusCode), `${path}: ${response.statusCode}`);
  return ms;
}

const post = (route, body) => ["POST", `/v1/grids/g/${route}`, JSON.stringify(body)];
const putGrid = (daemon, side) => daemon.rest("PutGrid", { grid: "g", cols: side, rows: side });

async function withOps(daemon, ops) {
  await putGrid(daemon, 1024);
  await daemon.rest("Edit", { grid: "g", ops });
}

const spread = (i) => [(i * 3) % 1020, 3 * Math.floor(i / 340)];
const withObstacles = (daemon) =>
  withOps(
    daemon,
    list(100_000, (i) => ({ putObstacle: { id: `o${i}`, shape: block(...spread(i)) } })),
  );
const link = (i, cost) => ({
  putLink: { id: `l${i}`, from: cell(...spread(i)), to: cell(...spread(i + 999)), cost },
});

const withGraph = (daemon) =>
  daemon.rest("PutGraph", {
    graph: "g",
    nodes: list(250_000, (i) => ({ id: `n${i}`, x: i % 500, y: Math.floor(i / 500) })),
    edges: list(249_999, (i) => ({ from: `n${i}`, to: `n${i + 1}`, twoWay: true })),
  });

const firstPath = (side, radius, ops) => async (daemon) => {
  await putGrid(daemon, side);
  if (ops) await daemon.rest("Edit", { grid: "g", ops });
  const to = cell(side - 192, Math.floor((side * 5) / 6));
  return post("path", { from: cell(100, 100), to, radius });
};

const posts = list(1600, (i) => ({
  set: { shape: block(200 * (i % 40), 200 * Math.floor(i / 40)), cost: 0 },
}));

/** Each prepares the daemon, and resolves to the request to time. */
const rows = {
  "a first path for radius 56 over open 8192x8192": firstPath(8192, 56),
  "the same among 1,600 posts": firstPath(8192, 56, posts),
  "a first path for radius 16 over open 1024x1024": firstPath(1024, 16),
  async "a Batch of 2,000 ListFields with 1,024 fields"(daemon) {
    await putGrid(daemon, 8);
    const calls = list(1024, (i) => ({ putField: { field: `f${i}`, goals: [{ at: cell(0, 0) }] } }));
    await daemon.rest("Batch", { grid: "g", calls });
    return post("batch", { calls: list(2000, () => ({ fields: {} })) });
  },
  async "a Batch of 10,000 edits"(daemon) {
    await putGrid(daemon, 1024);
    const edit = (i) => ({ edit: { ops: [{ set: { shape: block(...spread(i)), cost: 2 } }] } });
    return post("batch", { calls: list(10_000, edit) });
  },
  async "an edit that makes 100,000 watches stale"(daemon) {
    await putGrid(daemon, 64);
    const query = (i) => ({ from: cell(20, i % 64), to: cell(40, i % 64), watch: `unit-${i}` });
    await daemon.rest("FindPaths", { grid: "g", queries: list(100_000, query) });
    return post("edit", { ops: [{ set: { shape: block(30, 0, 1, 64), cost: 0 } }] });
  },
  async "moveWindow with 100,000 obstacles"(daemon) {
    await withObstacles(daemon);
    return post("edit", { ops: [{ moveWindow: { firstCell: cell(100, 100) } }] });
  },
  async "clearObstacles with 100,000 obstacles"(daemon) {
    await withObstacles(daemon);
    return post("edit", { ops: [{ clearObstacles: {} }] });
  },
  async "changing one link of 65,536"(daemon) {
    await withOps(
      daemon,
      list(65_536, (i) => link(i, 5)),
    );
    return post("edit", { ops: [link(7, 6)] });
  },
  async "a snapshot with 100,000 obstacles"(daemon) {
    await withObstacles(daemon);
    return ["GET", "/v1/grids/g/snapshot"];
  },
  async "GetGraph's contents with 250,000 nodes"(daemon) {
    await withGraph(daemon);
    return ["GET", "/v1/graphs/g?contents=true"];
  },
  async "DeleteGraph with 250,000 nodes"(daemon) {
    await withGraph(daemon);
    return ["DELETE", "/v1/graphs/g"];
  },
  async "a 64x64 window of clearance on open 8192x8192"(daemon) {
    await putGrid(daemon, 8192);
    return ["GET", "/v1/grids/g/cells?layer=CLEARANCE&col=4000&row=4000&cols=64&rows=64"];
  },
};

// The quiet room's client has a thread of its own, so that the other's work does not delay it. Its
// search is too long for the loop, so it waits for the worker too.
async function playQuietRoom({ address }) {
  const query = { from: cell(0, 47), to: cell(47, 47), pruning: false, output: "COST" };
  const search = ["POST", "/v1/grids/quiet/path", JSON.stringify(query)];
  for (;;) {
    const [{ isOver }] = await once(parentPort, "message");
    for (let i = 0; i < 50; i++) await send(address, search);
    parentPort.postMessage("playing");
    let longest = 0;
    while (!Atomics.load(isOver, 0)) longest = Math.max(longest, await send(address, search));
    parentPort.postMessage(longest);
  }
}

/** What is freed after the reply counts too. */
async function besideQuietRoom(quiet, work) {
  const isOver = new Int32Array(new SharedArrayBuffer(4));
  quiet.postMessage({ isOver });
  await once(quiet, "message");
  const ms = await work();
  await new Promise((resolve) => setTimeout(resolve, 200));
  Atomics.store(isOver, 0, 1);
  const [held] = await once(quiet, "message");
  return { ms, held };
}

async function measure(daemon, quiet, prepare) {
  const request = await prepare(daemon);
  return besideQuietRoom(quiet, () => send(daemon.address, request));
}

async function lateness(daemon, prepare, timeoutMs) {
  const headers = { "connect-timeout-ms": timeoutMs };
  return Math.max(0, (await send(daemon.address, await prepare(daemon), headers)) - timeoutMs);
}

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

async function report(daemon) {
  await daemon.rest("PutGrid", { grid: "quiet", cols: 48, rows: 48 });
  await daemon.rest("Edit", { grid: "quiet", ops: [{ set: { shape: block(39, 1, 1, 48) } }] });
  const quiet = new Worker(new URL(import.meta.url), { workerData: { address: daemon.address } });
  for (const [name, prepare] of Object.entries(rows)) {
    if (!name.includes(process.argv[2] ?? "")) continue;
    const runs = [];
    while (runs.length < RUNS) runs.push(await measure(daemon, quiet, prepare));
    const [ms, held] = ["ms", "held"].map((key) => median(runs.map((run) => run[key])));
    const late = [];
    for (const share of [0.2, 0.4, 0.6])
      late.push(await lateness(daemon, prepare, Math.ceil(ms * share)));
    const worst = Math.max(...late);
    console.log(
      `${name}: takes ${ms.toFixed(1)} ms\n` +
        `  holds a quiet room ${held.toFixed(1)} ms ${verdict(held, MOST_MS)}\n` +
        `  passes a deadline by ${worst.toFixed(1)} ms ${verdict(worst, MOST_MS)}`,
    );
  }
  await quiet.terminate();
  agent.destroy();
}

if (isMainThread) await withDaemon(["--workers", "1", "--slow-request-ms", "0"], report);
else await playQuietRoom(workerData);
