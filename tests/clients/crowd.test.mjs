// Crowds and behaviour trees in the Node client.
import assert from "node:assert/strict";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { bt, isOutage } from "navd";
import { root } from "../api/support/schema.mjs";
import { cell, run, tower, until, withNav } from "./support.mjs";

const check = (name, body) => test(name, { timeout: 60_000 }, withNav(body));
const open = { cols: 20, rows: 5, radius: 0.4 };

check("the guard example patrols, attacks and goes back", async (nav, { daemon }) => {
  const { stdout, stderr } = await run("node", [join(root, "examples/guard.mjs"), daemon.address]);
  assert.equal(stderr, "");
  const acts = stdout.split(/^The player.*\n/m).slice(1);
  assert.match(acts[0], /^ {2}east post at [89],[12]\n {2}west post at [12],[12]\n$/);
  assert.match(acts[1], /^( {2}east post.*\n)?( {2}attack at 1[12],3\n)+$/);
  assert.match(acts[2], /^ {2}east post.*\n {2}west post.*\n$/);
  assert.deepEqual((await nav.listGrids()).grids, []);
});

check("the skirmish example marches, fights and delivers", async (nav, { daemon }) => {
  const main = join(root, "examples/skirmish/main.mjs");
  const frames = mkdtempSync(join(tmpdir(), "navd-frames-"));
  const options = ["--fight", "12", "--frames", frames, "--every", "30"];
  const { stdout, stderr } = await run("node", [main, daemon.address, ...options]);
  const first = readFileSync(join(frames, "00600.png"));
  rmSync(frames, { recursive: true });
  assert.deepEqual([stderr, first.toString("latin1", 1, 4)], ["", "PNG"]);
  assert.ok(Number(/They march: (\d+) s/.exec(stdout)[1]) < 70, stdout);
  assert.match(stdout, /They fight: 12 s, 1\d\d against 1\d\d/);
  assert.match(stdout, /Red: [1-9]\d+ deliveries, [1-5] houses/);
  assert.match(stdout, /No path: 0\. Displaced: 0/);
  assert.deepEqual((await nav.listGrids()).grids, []);
});

check("a crowd takes formations, holds and steering, and answers questions", async (nav) => {
  const crowd = await (await nav.create("room", open)).createCrowd("units");
  crowd.add(1, cell(0, 0)).add(2, cell(0, 2), { team: 1 }).add(3, cell(0, 4));
  crowd.moveTo(1, cell(9, 0), { formation: "KEEP" }).steer(2, [1, 0]).hold(3);
  await crowd.step(1);
  const orders = [...(await crowd.details()).values()].map(({ order }) => order);
  assert.deepEqual(orders, ["MOVE_TO", "STEER", "HOLD"]);
  assert.deepEqual((await crowd.nearby([0, 0], { teams: 2 }))[0].ids, [2]);
});

check("a crowd gathers commands and keeps its agents up to date", async (nav) => {
  const room = await nav.create("room", open);
  const crowd = await room.createCrowd("units");
  const hero = { x: 9.5, y: 2.5, health: 3 };
  crowd.add(1, cell(0, 0)).add(2, cell(0, 4)).add(3, cell(19, 4)).moveTo(1, hero);
  hero.x = 0;
  const steps = [crowd.step(2), room.edit([tower("late", 15, 0)]), crowd.step(2)];
  assert.deepEqual((await Promise.all(steps))[2], [{ id: 1, kind: "ARRIVED" }]);
  assert.ok(Math.abs(crowd.agents.get(1).x - 9.5) < 0.05);
  await crowd.remove(new Set([2, 3])).add(3, cell(3, 3)).step(0.1);
  assert.deepEqual([crowd.tick, [...crowd.agents.keys()]], [3, [1, 3]]);
  assert.deepEqual((await room.resumeCrowd("units")).agents, crowd.agents);
});

check("only the refused command is dropped", async (nav) => {
  const crowd = await (await nav.create("room", open)).createCrowd("units");
  crowd.add(1, cell(0, 0)).stop(99).moveTo(1, cell(2, 0));
  await assert.rejects(crowd.step(-1), /dt is -1/);
  await assert.rejects(crowd.step(1), /ids\[0\] is 99/);
  assert.deepEqual(await crowd.step(2), [{ id: 1, kind: "ARRIVED" }]);
});

check("a crowd and its tree go on after the daemon is killed", async (nav, world) => {
  const post = (col) => bt.sequence(bt.moveTo({ at: cell(col, 2) }), bt.set("post", col));
  const patrol = bt.selector(bt.sequence(bt.compare("post", "==", 3), post(9)), post(3));
  async function play(name, interrupt) {
    const room = await nav.create(name, open);
    await room.tree("patrol", patrol);
    const crowd = await room.createCrowd("units");
    crowd.add(1, cell(0, 0), { tree: "patrol" });
    for (let i = 0; i < 10; i++) await crowd.step(0.2);
    await interrupt(crowd.add(2, cell(6, 2)), room);
    for (let i = 0; i < 5; i++) await crowd.step(0.2);
    return crowd.agents;
  }
  const expected = await play("calm", () => {});
  const actual = await play("stormy", async (crowd, room) => {
    await world.daemon.kill();
    await assert.rejects(crowd.step(0.2), isOutage);
    await world.restart();
    await until(() => room.isReady);
  });
  assert.equal(actual.size, 2);
  assert.deepEqual(actual, expected);
});

check("a change that was sent with ifEpoch is repeated in a rebuild", async (nav, world) => {
  const room = await nav.create("room", open);
  await room.createCrowd("units");
  const ifEpoch = room.info.epoch;
  const step = (tick) => ({ crowd: "units", tick, dt: 0.1, ifEpoch });
  await room.edit([tower("a", 5, 2)], { ifEpoch });
  await room.stepCrowd(step(1));
  await room.batch({ calls: [{ step: step(2) }], ifEpoch });
  await world.daemon.kill();
  await assert.rejects(room.getGrid(), isOutage);
  await world.restart();
  await until(() => room.isReady);
  assert.equal((await room.getCrowd({ crowd: "units" })).tick, 2);
  assert.equal((await room.getGrid()).obstacles, 1);
  await assert.rejects(room.stepCrowd(step(3)), { code: "aborted" });
});

check("a rebuild leaves out a step that is now refused, and says so", async (nav, world) => {
  const room = await nav.create("room", open);
  const crowd = await room.createCrowd("units");
  await crowd.add(1, cell(0, 0)).step(0.1);
  const other = await world.join();
  await other.putField({ grid: "room", field: "theirs", goals: [{ at: cell(9, 0) }] });
  await crowd.add(2, cell(0, 4)).follow(2, { field: "theirs" }).step(0.1);
  await crowd.step(0.1);
  await room.edit([tower("later", 5, 2)]);

  for (const tick of [2, 3]) {
    await world.daemon.kill();
    await assert.rejects(crowd.step(0.1), isOutage);
    await world.restart();
    await nav.ready();
    await crowd.step(0.1);
    assert.deepEqual([crowd.tick, [...crowd.agents.keys()]], [tick, [1]]);
    assert.equal((await room.getGrid()).obstacles, 1);
    await until(() => room.supervisor.record.entries[0].method === "RestoreGrid");
  }
  const [loss, ...others] = world.errors.splice(0);
  assert.deepEqual([loss.code, loss.cause.code, others], ["data_loss", "not_found", []]);
  assert.match(loss.message, /without 2 of its changes.*"theirs"/);
});

test("a node that is used twice is sent once", () => {
  const rest = bt.wait(1);
  const nodes = bt.flatten(bt.sequence(rest, bt.invert(rest)));
  assert.deepEqual(nodes.map(({ children }) => children), [[1, 2], undefined, [1]]);
});
