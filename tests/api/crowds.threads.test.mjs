import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { it } from "node:test";
import { block, cell } from "./support/client.mjs";
import { withDaemon } from "./support/daemon.mjs";

const AGENTS = 2200;
const crowd = "army";
const range = (from, to) => Array.from({ length: to - from }, (_, i) => from + i);
const hunter = [
  { kind: "SEQUENCE", children: [1, 2] },
  { kind: "CHASE", target: { agent: 0 }, distance: 30 },
  { kind: "FOLLOW", field: "exit" },
];

function orders() {
  const add = (id) => ({
    add: { id, at: cell(id % 70, Math.floor(id / 70) * 2), tree: id % 40 === 1 ? "hunter" : "" },
  });
  return [
    ...range(0, AGENTS).map(add),
    { moveTo: { ids: range(0, 1000), to: cell(60, 60) } },
    { follow: { ids: range(1000, 2000), field: "exit" } },
    ...range(2000, AGENTS).map((id) => ({ moveTo: { ids: [id], to: cell(id % 70, 3) } })),
  ];
}

async function play(daemon) {
  const grid = await daemon.grid(null, { cols: 70, rows: 70, radius: 0.4 });
  const call = (method, request) => daemon.stream(method, { grid: grid.name, ...request });
  await call("PutField", { field: "exit", goals: [{ at: cell(0, 0) }] });
  await call("PutTree", { tree: "hunter", nodes: hunter });
  await call("PutCrowd", { crowd });
  const replies = range(1, 7).flatMap((tick) => [
    call("Edit", { ops: [{ putObstacle: { id: "wall", shape: block(5, 9 * tick, 55, 1) } }] }),
    call("GetField", { field: "exit" }).then(() => null),
    call("StepCrowd", { crowd, tick, dt: 0.1, commands: tick === 1 ? orders() : [] }),
    call("GetCrowd", { crowd }),
  ]);
  const all = await Promise.all(replies);
  assert.equal(all.at(-1).ids.length, AGENTS);
  return createHash("sha256").update(JSON.stringify(all)).digest("hex");
}

it("steps a large crowd alike on one worker and on four, at any SIMD level", async () => {
  const [one, four] = await Promise.all([
    withDaemon(["--workers", "1", "--simd", "scalar"], play),
    withDaemon(["--workers", "4"], play),
  ]);
  assert.equal(four, one);
});

it("leaves a crowd as it was when a step runs past its deadline", async () => {
  await withDaemon(["--workers", "2"], async (daemon) => {
    const grid = await daemon.grid(null, { cols: 70, rows: 70, radius: 0.4 });
    await grid.call("PutField", { field: "exit", goals: [{ at: cell(0, 0) }] });
    await grid.call("PutTree", { tree: "hunter", nodes: hunter });
    await grid.call("PutCrowd", { crowd });
    await grid.call("StepCrowd", { crowd, tick: 1, dt: 0.05, commands: orders() });
    const before = await grid.call("GetCrowd", { crowd });
    const body = JSON.stringify({ grid: grid.name, crowd, tick: 2, dt: 60 });
    const headers = { "content-type": "application/json", "connect-timeout-ms": "2" };
    const late = daemon.json("POST", "/navd.v1.Nav/StepCrowd", body, headers);
    await assert.rejects(late, { code: "deadline_exceeded" });
    assert.deepEqual(await grid.call("GetCrowd", { crowd }), before);
  });
});
