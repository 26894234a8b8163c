import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { describe, it } from "node:test";
import { fails } from "./support/client.mjs";
import { Daemon, sharedDaemon } from "./support/daemon.mjs";
import { endlessWork } from "./support/maps.mjs";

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

  const promtool = process.env.NAVD_PROMTOOL;
  it("passes promtool", { skip: !promtool && "NAVD_PROMTOOL is not set" }, async () => {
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
