import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import { block, cell, fails } from "./support/client.mjs";
import { Daemon, sharedDaemon, withDaemon } from "./support/daemon.mjs";
import { endlessWork } from "./support/maps.mjs";
import { root } from "./support/schema.mjs";

describe("/metrics", () => {
  const daemon = sharedDaemon();

  it("counts requests, errors, waits and grids", async () => {
    const grid = await daemon.grid(null, { cols: 512, rows: 512 });
    for (let i = 0; i < 3; i++) await grid.path([0, 0], [1, 0]);
    await fails(daemon.stream("FindPath", { grid: "none" }), "not_found", /none/);
    await daemon.http("GET", '/no"route');
    const expected = {
      'navd_requests_total{method="FindPath"}': 4,
      'navd_requests_total{method="Edit"}': 0,
      'navd_errors_total{method="FindPath",code="not_found"}': 1,
      'navd_errors_total{method="other",code="not_found"}': 1,
      'navd_request_duration_seconds_bucket{method="FindPath",le="+Inf"}': 4,
      'navd_queue_wait_seconds_count{queue="grid"}': 5,
      navd_grids: 1,
      navd_connections: 2,
    };
    for (const name in expected) assert.equal(await daemon.metric(name), expected[name], name);
    assert.ok((await daemon.metric('navd_queue_wait_seconds_count{queue="workers"}')) > 0);
    while (!(await daemon.metric("navd_loop_delay_seconds_count")));
  });

  it("counts agents, and each of their events once", async () => {
    const grid = await daemon.grid("....#./######/......");
    await grid.call("PutCrowd", { crowd: "units", externalPositions: true });
    const add = (id, at) => ({ add: { id, at } });
    const moveTo = (id, to) => ({ moveTo: { ids: [id], to } });
    const orders = [add(1, cell(0, 0)), add(2, cell(0, 2)), moveTo(1, cell(5, 0)), moveTo(2, cell(5, 2))];
    const seen = { STUCK: 0, NO_PATH: 0, ARRIVED: 0 };
    // The game holds the second agent where it is.
    const hold = [{ setPositions: { ids: [2], points: [0.5, 2.5] } }];
    for (let tick = 1; tick <= 40; tick++) {
      const step = { crowd: "units", tick, dt: 0.2, commands: tick === 1 ? orders : hold };
      for (const { kind } of (await grid.call("StepCrowd", step)).events) seen[kind]++;
      await grid.call("StepCrowd", step);
    }
    assert.ok(seen.STUCK > 0 && seen.NO_PATH > 0);
    for (const kind in seen)
      assert.equal(await daemon.metric(`navd_agent_events_total{kind="${kind}"}`), seen[kind]);
    const gauges = async () => [await daemon.metric("navd_crowds"), await daemon.metric("navd_agents")];
    assert.deepEqual(await gauges(), [1, 2]);
    await grid.call("DeleteGrid");
    assert.deepEqual(await gauges(), [0, 0]);
  });

  it("counts refusals by their limit, in batches too", () => {
    const limits = { "max-obstacles": 1, "max-targets": 1, "max-agents": 1, "max-grids": 1, "max-body": 2048 };
    const flags = Object.entries(limits).map(([name, value]) => `--${name}=${value}`);
    return withDaemon(flags, async (strict) => {
      const grid = await strict.grid("...");
      const two = (make) => [make("1"), make("2")];
      const calls = [
        { edit: { ops: two((id) => ({ putObstacle: { id, shape: block(0, 0) } })) } },
        { edit: { ops: two((id) => ({ putTarget: { id, at: cell(0, 0) } })) } },
        { putCrowd: { crowd: "c" } },
        { step: { crowd: "c", tick: 1, dt: 0.1, commands: two((id) => ({ add: { id, at: cell(0, 0) } })) } },
      ];
      await grid.call("Batch", { calls });
      await fails(strict.grid("."), "resource_exhausted", /--max-grids/);
      await fails(strict.grid(".".repeat(4096)), "resource_exhausted", /--max-body/);
      const count = (limit) => strict.metric(`navd_refusals_total{limit="${limit}"}`);
      for (const limit in limits) assert.equal(await count(limit), 1, limit);
      assert.deepEqual([await count("max-memory"), await count("other")], [0, 0]);
    });
  });

  it("has every metric that the alert rules read", async () => {
    await daemon.rest("Batch", { grid: "none" }).catch(() => {});
    const metrics = `${(await daemon.http("GET", "/metrics")).body}`;
    const rules = readFileSync(join(root, "docker/alerts.yaml"), "utf8");
    for (const name of rules.match(/navd_\w+|\b(le|kind)="[^"]+"/g))
      assert.match(metrics, new RegExp(`\\b${name}[ {}]`));
  });

  const promtool = process.env.NAVD_PROMTOOL;
  const needsPromtool = { skip: !promtool && "NAVD_PROMTOOL is not set" };
  it("has alert rules that fire when they should", needsPromtool, () => {
    const cases = join(root, "tests/api/alerts.test.yaml");
    const { status, stdout, stderr } = spawnSync(promtool, ["test", "rules", cases]);
    assert.equal(status, 0, `${stdout}${stderr}`);
  });

  it("passes promtool", needsPromtool, async () => {
    const { body: input } = await daemon.http("GET", "/metrics");
    const { status, stderr } = spawnSync(promtool, ["check", "metrics"], { input });
    assert.deepEqual([status, `${stderr}`], [0, ""]);
  });
});

describe("the log", () => {
  async function logOf(...flags) {
    const daemon = await new Daemon().start(["--slow-request-ms", "20", ...flags]);
    const slow = daemon.openStream().call("FindPaths", await endlessWork(daemon), { timeoutMs: 60 });
    await fails(slow, "deadline_exceeded", /deadline/);
    await daemon.http("GET", "/v1/grids/%0a%22");
    await daemon.stop();
    return daemon.output.stderr;
  }

  it("names the grid of a slow request", async () => {
    const line = /^\S+Z warn: slow request method="FindPaths" grid="grid-\d+" code="deadline_/m;
    const log = await logOf();
    assert.match(log, line);
    assert.doesNotMatch(log, /debug/);
  });

  it("names the peer, the request id, and a batch's slowest call with its arguments", async () => {
    const logging = await new Daemon().start(["--slow-request-ms", "20", "--log-format", "json"]);
    const { grid, queries } = await endlessWork(logging);
    const stream = logging.openStream();
    const calls = [{ getGrid: {} }, {}, { paths: { queries } }, { getGrid: {} }];
    await stream.call("Batch", { grid, calls, requestId: 'tick "7"\n' }, { timeoutMs: 400 });
    const peer = `127.0.0.1:${stream.socket.localPort}`;
    await logging.stop();
    const entries = logging.output.stderr.trimEnd().split("\n").map(JSON.parse);
    const entry = entries.find(({ method }) => method === "Batch");
    const expected = { peer, requestId: 'tick "7"?', slowest: "FindPaths", slowestIndex: 2 };
    assert.deepEqual(entry, { ...entry, ...expected });
    assert.ok(entry.slowestMs <= entry.ms);
    assert.match(entry.arguments, /^queries=\[{from={col=\d+ row=\d+} to=.*} and \d+ more]$/);
  });

  it("has a JSON object on each line if asked", async () => {
    const log = await logOf("--log-format", "json", "--log-level", "debug");
    const entries = log.trimEnd().split("\n").map(JSON.parse);
    assert.ok(entries.every(({ time }) => Math.abs(Date.parse(time) - Date.now()) < 3600e3));
    assert.deepEqual([entries[0].message, entries.at(-1).level], ["started", "info"]);
    assert.ok(entries.find(({ method }) => method === "FindPaths").ms >= 20);
    assert.equal(entries.find(({ method }) => method === "GetGrid").code, "invalid_argument");
  });

  it("leaves out what is below its level", async () => {
    assert.equal(await logOf("--log-level", "error"), "");
  });
});
