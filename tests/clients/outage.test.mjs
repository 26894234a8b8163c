// The Node client when the daemon or the connection goes away.
import assert from "node:assert/strict";
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { test } from "node:test";
import { isOutage } from "navd";
import { CHANGING } from "../../clients/node/dist/record.js";
import { seeded } from "../api/support/maps.mjs";
import { root } from "../api/support/schema.mjs";
import { cell, tower, until, withNav } from "./support.mjs";

const check = (name, body, options) => test(name, { timeout: 60_000 }, withNav(body, options));

async function stateOf(room) {
  const { costFloats } = await room.getCells();
  const { directions, distances } = await room.getField({ field: "exit", distances: true });
  const { status, cost, points } = await room.findPath(cell(2, 2), cell(44, 17));
  const { obstacles, targets, ttlSeconds } = await room.getGrid();
  return {
    costFloats,
    directions,
    distances,
    status,
    cost,
    points,
    obstacles,
    targets,
    ttlSeconds,
  };
}

async function restart(nav, world) {
  await world.daemon.kill();
  await until(() => !nav.isConnected);
  await world.restart();
  await nav.ready();
}

check(
  "a game goes on after the daemon is killed, from a record that stays small",
  async (nav, world) => {
    const below = seeded(11);
    const room = await nav.clone("demo", "match");
    await room.edit([{ putTarget: { id: "base", at: cell(44, 17) } }]);
    const field = await room.field("exit", { group: 1 });
    const hero = await room.watchPath(cell(2, 2), cell(44, 17), { onStale: (p) => p.replan() });
    const keepConnected = { from: [cell(2, 2)], to: [cell(44, 17)] };
    let rebuilds = 0;
    room.onRebuild = () => rebuilds++;
    const move = () => {
      const ops = [tower(`t${below(120)}`, below(48), below(20))];
      const mud = { set: { shape: { cells: cell(4 + below(36), below(20)) }, cost: 1 + below(4) } };
      if (below(4)) return room.edit(ops, { keepConnected, dryRun: !below(9) });
      return room.batch({
        calls: [{ edit: { ops, keepConnected } }, { edit: { ops: [mud] } }, {}],
      });
    };

    // The first game is replayed from its clone, and the second from a snapshot.
    for (const ticks of [3, 150]) {
      for (let tick = 0; tick < ticks; tick++) {
        await Promise.all(Array.from({ length: 20 }, move));
        assert(room.recordBytes < 200_000);
      }
      await field.refresh();
      const before = await stateOf(room);
      const distance = field.distanceAt(2.5, 2.5);
      assert.equal(before.status, "FOUND");

      await world.daemon.kill();
      move(); // Nobody awaits this one.
      await assert.rejects(room.findPath(cell(2, 2), cell(3, 3)), isOutage);
      await assert.rejects(field.refresh(), isOutage);
      assert.equal(field.distanceAt(2.5, 2.5), distance);
      await restart(nav, world);

      assert.deepEqual(await stateOf(room), before);
      const { revision } = await room.getGrid();
      await until(() => !hero.stale && field.revision === revision);
      assert.deepEqual([hero.points, field.distanceAt(2.5, 2.5)], [before.points, distance]);
    }
    assert.equal(rebuilds, 2);
  },
  { maps: join(root, "maps") },
);

check("clones come back as they were, whatever became of their source", async (nav, world) => {
  const level = await nav.create("level", { cols: 4, rows: 1 });
  const early = await nav.clone("level", "early");
  await level.edit([tower("wall", 0, 0)]);
  const late = await nav.clone("level", "late");
  const add = () => late.edit([tower("t", 1, 0)], { requestId: "once" });
  await add();
  await late.edit([{ removeObstacle: { id: "t" } }]);
  await add();
  await until(() => early.recordBytes > 40);
  await restart(nav, world);
  const grids = await Promise.all([level, early, late].map((room) => room.getGrid()));
  assert.deepEqual(
    grids.map((grid) => grid.walkable),
    [3, 4, 3],
  );
});

check("a local field follows an edit that comes straight after a rebuild", async (nav, world) => {
  const room = await nav.create("a", { cols: 400, rows: 400 });
  const field = await room.field("f", { goals: [{ at: cell(0, 0) }] });
  for (let col = 1; col < 9; col++) await room.edit([tower("t", col, 9)]);
  await Promise.all([field.refresh(), room.checkpoint()]);
  let edited;
  room.onRebuild = async () => {
    await Promise.resolve(); // Behind the field's download, which its reply then overtakes.
    edited = room.edit([tower("late", 5, 5)]);
  };
  await restart(nav, world);
  const { revision } = await edited;
  await until(() => field.revision === revision);
  assert.equal(field.reachable(5.5, 5.5), false);
});

check("the client's deadline binds no rebuild, snapshot or download", async (_, world) => {
  const nav = await world.join({ timeoutMs: 1 });
  const patient = { timeoutMs: 0 };
  const costBytes = Uint8Array.from({ length: 500 * 500 }, (_, i) => 1 + (i % 7));
  const room = await nav.create("a", { cols: 500, rows: 500, costBytes }, patient);
  await room.putField({ field: "f", goals: [{ at: cell(0, 0) }] }, patient);
  const field = await room.field("f");
  await restart(nav, world);
  await room.edit([tower("t", 1, 1)], patient);
  await Promise.all([room.checkpoint(), field.refresh()]);
  assert.equal(field.reachable(1.5, 1.5), false);
});

check("a clone does not gain an edit that its source takes on recovering", async (nav, world) => {
  const level = await nav.create("level", { cols: 4, rows: 1 });
  const match = await nav.clone("level", "match");
  await world.daemon.kill();
  await until(() => !nav.isConnected);
  const edited = level.edit([tower("wall", 0, 0)], { retry: true });
  await world.restart();
  await Promise.all([edited, nav.ready()]);
  assert.equal((await match.getGrid()).obstacles, 0);
  await restart(nav, world);
  assert.deepEqual([(await level.getGrid()).obstacles, (await match.getGrid()).obstacles], [1, 0]);
});

check("a clone that could only be made from a changed source says so", async (nav, world) => {
  const level = await nav.create("level", { cols: 4, rows: 1 });
  await nav.clone("level", "match");
  await (await world.join()).deleteGrid({ grid: "match" });
  await level.edit([tower("wall", 0, 0)]);
  await restart(nav, world);
  const losses = world.errors.splice(0).filter((error) => error.code !== "not_found");
  assert.equal(losses.length, 1);
  assert.match(`${losses[0].code} ${losses[0].message}`, /^data_loss .*"match".*"level"/);
});

check("a room or graph that was deleted is rebuilt once a call misses it", async (nav, world) => {
  const other = await world.join();
  const room = await nav.create("a", { cols: 4, rows: 1 });
  const town = await nav.createGraph("town", { nodes: [{ id: "inn" }] });
  await room.edit([tower("t", 1, 0)]);
  for (const [kept, remove, call] of [
    [room, () => other.deleteGrid({ grid: "a" }), () => room.findPath(cell(0, 0), cell(3, 0))],
    [room, () => other.deleteGrid({ grid: "a" }), () => room.edit([tower("u", 2, 0)])],
    [town, () => other.deleteGraph({ graph: "town" }), () => town.findPath("inn", "inn")],
  ]) {
    const rebuilt = new Promise((resolve) => (kept.onRebuild = resolve));
    await remove();
    await assert.rejects(call, { code: "not_found" });
    await rebuilt;
    await call();
  }
  await assert.rejects(room.getField({ field: "none" }), { code: "not_found" });
  assert.equal((await room.getGrid()).obstacles, 2);
});

check("a room waits for a source that another client makes", async (nav, world) => {
  const makeLevel = async () => (await world.join()).putGrid({ grid: "level", cols: 4, rows: 1 });
  await makeLevel();
  const room = await nav.clone("level", "a");
  await world.restart();
  await until(() => world.errors.length);
  assert.equal(world.errors.pop().code, "not_found");
  await assert.rejects(room.getGrid(), { code: "unavailable", message: /no grid named "level"/ });
  await makeLevel();
  await nav.ready();
  assert.equal((await room.getGrid()).cols, 4);
});

check(
  "an edit whose reply was lost with a silent connection is not lost later",
  async (_, world) => {
    const [host, port] = world.daemon.address.split(":");
    let swallowReplies;
    const relay = createServer((near) => {
      const far = connect(Number(port), host);
      near.pipe(far).pipe(near);
      for (const side of [near, far]) side.on("error", () => {});
      far.on("close", () => near.destroy());
      swallowReplies = () => far.unpipe(near).resume();
    });
    await once(relay.listen(0, "127.0.0.1").unref(), "listening");
    const nav = await world.join({ address: `127.0.0.1:${relay.address().port}`, silenceMs: 800 });
    const room = await nav.create("a", { cols: 4, rows: 1 });
    const { recordBytes, info } = room;
    swallowReplies();
    await assert.rejects(room.edit([tower("t", 1, 0)]), { code: "unavailable", message: /silent/ });
    await until(() => room.recordBytes !== recordBytes);
    assert.equal((await room.getGrid()).epoch, info.epoch);
    await restart(nav, world);
    assert.equal((await room.getGrid()).obstacles, 1);
  },
);

check("the record takes in just the methods that the daemon says change a grid", async (nav) => {
  const { paths } = JSON.parse(Buffer.from((await nav.getOpenApi()).data));
  const routes = Object.entries(paths).filter(([path]) => path.includes("{grid}"));
  assert(routes.length > 10);
  for (const [, operations] of routes) {
    for (const [verb, { operationId: name }] of Object.entries(operations)) {
      if (name === "Batch" || name === "DeleteWatch") continue;
      const reads = verb === "get" || operations.get?.operationId === `${name}ByQuery`;
      assert.equal(CHANGING.has(name), !reads, name);
    }
  }
});

check("a graph is rebuilt with its edits, from its log or from a snapshot", async (nav, world) => {
  const nodes = ["inn", "well", "keep"].map((id, x) => ({ id, x, y: 0 }));
  const edges = [{ from: "inn", to: "well" }];
  const town = await nav.createGraph("town", { nodes, edges, ttlSeconds: 600 });
  const gone = await nav.createGraph("gone", { nodes });
  await gone.dispose();
  await assert.rejects(gone.findPath("inn", "well"), { code: "canceled" });
  let rebuilds = 0;
  town.onRebuild = () => rebuilds++;
  await nav.editGraph({ graph: "town", ops: [{ putEdge: { from: "well", to: "keep" } }] });
  await town.edit([{ removeNode: { id: "well" } }], { dryRun: true });
  await assert.rejects(town.edit([{ putEdge: { from: "inn", to: "moon" } }]), /moon/);
  await assert.rejects(town.edit([{ putEgde: {} }]), /putEgde/);

  for (const moves of [3, 1000]) {
    const move = (_, i) => town.edit([{ putNode: { id: "keep", x: i + 2, y: 0 } }]);
    await Promise.all(Array.from({ length: moves }, move));
    await until(() => town.supervisor.record.bytes < 150_000);
    await restart(nav, world);
    assert.equal((await town.findPath("inn", "keep")).cost, moves + 1);
  }
  const { graphs } = await nav.listGraphs();
  assert.deepEqual([rebuilds, graphs.map((each) => each.ttlSeconds)], [2, [600]]);
});

check("a room that was baked is baked again", async (nav, world) => {
  const loaded = await nav.load("loaded", join(root, "maps/demo.map"), { bake: true, timeoutMs: 0 });
  const later = await nav.create("later", { cols: 9, rows: 9 });
  const saved = await nav.clone("loaded", "saved");
  await later.bakeGrid();
  await saved.checkpoint();
  await restart(nav, world);
  for (const room of [loaded, later, saved]) assert.equal((await room.getGrid()).baked, true);
});

check("edits with retry wait out an outage, and apply once and in order", async (nav, world) => {
  const room = await nav.create("match", { cols: 9, rows: 9 });
  const left = await nav.create("left", { cols: 9, rows: 9 });
  const retry = { retry: true };
  const inFlight = room.edit([tower("a", 3, 3)], retry);
  await world.daemon.kill();
  await until(() => !nav.isConnected);
  const moved = room.edit([tower("a", 4, 3)], retry);

  const impatient = new AbortController();
  const aborted = room.edit([tower("b", 5, 3)], { ...retry, signal: impatient.signal });
  const released = left.edit([tower("b", 5, 3)], retry);
  impatient.abort();
  left.release();
  await assert.rejects(aborted, isOutage);
  await assert.rejects(released, isOutage);

  await world.restart();
  assert.deepEqual([(await inFlight).revision, (await moved).revision], [2, 3]);
  assert.equal((await room.getGrid()).obstacles, 1);
});

check("a unit walks its path, and waits while that is stale", async (nav) => {
  const room = await nav.create("yard", { text: ["...", "##.", "..."] });
  const hero = { x: 0.5, y: 0.5 };
  const walk = await room.watchPath(hero, cell(0, 2));
  assert.equal(walk.advance(hero, 2.5), false);
  assert.deepEqual(hero, { x: 2.5, y: 1 });

  await room.edit([tower("a", 1, 2)]);
  assert.equal(walk.advance(hero, 9), false);
  assert.deepEqual(hero, { x: 2.5, y: 1 });

  await walk.replan(undefined, cell(2, 2));
  assert.equal(walk.advance(hero, 9), true);
  assert.deepEqual(hero, { x: 2.5, y: 2.5 });
});

check("on a path as on a field, a unit stops at a link, and arrives only at a goal", async (nav) => {
  const room = await nav.create("yard", { text: ["..#..#."] });
  await room.edit([{ putLink: { id: "jump", from: cell(1, 0), to: cell(3, 0) } }]);
  const field = await room.field("f", { goals: [{ at: cell(4, 0) }] });
  for (const x of [0.5, 1.25]) {
    const walk = await room.watchPath({ x, y: 0.5 }, cell(4, 0));
    for (const guide of [field, walk]) {
      const hero = { x, y: 0.5 };
      assert.deepEqual([guide.advance(hero, 9), guide.advance(hero, 9)], [false, false]);
      assert.equal((guide.link ?? field.linkAt(hero.x, hero.y)).id, "jump");
      assert.equal(Math.floor(hero.x), 1);
      if (guide === walk) assert.deepEqual(walk.link.to, { x: 3.5, y: 0.5 });
      hero.x = 3.5;
      assert.deepEqual([guide.advance(hero, 9), hero.x, guide.link], [true, 4.5, undefined]);
    }
  }
  for (const partial of [false, true]) {
    const hero = { x: 3.5, y: 0.5 };
    const walk = await room.watchPath(hero, cell(6, 0), { partial });
    assert.deepEqual([walk.advance(hero, 9), hero.x], [false, partial ? 4.5 : 3.5]);
  }
});

check("a unit goes down a field at any speed, and walks just the field's distance", async (nav) => {
  const text = [".....", "###..", ".....", ".####", "....."];
  const origin = { x: -7.3, y: 0.1 };
  const room = await nav.create("yard", { text, cellSize: 0.3, origin });
  const field = await room.field("exit", { goals: [{ at: cell(4, 4) }] });
  const centre = (col, row) => ({ x: origin.x + (col + 0.5) * 0.3, y: origin.y + (row + 0.5) * 0.3 });
  const { length } = await room.findPath(cell(0, 0), cell(4, 4));
  for (const stride of [0.013, 0.37, 1.9, 100]) {
    const creep = centre(0, 0);
    let strides = 1;
    for (; !field.advance(creep, stride); strides++) assert(field.reachable(creep.x, creep.y));
    assert.equal(strides, Math.ceil(length / stride));
    assert.deepEqual(creep, centre(4, 4));
  }
  const walled = centre(0, 1);
  assert.equal(field.advance(walled, 1), false);
  assert.deepEqual(walled, centre(0, 1));
});

check("a unit walks the straight line down an any-angle field, clear of corners", async (nav) => {
  const text = Array.from({ length: 12 }, (_, row) => `........${row < 7 ? "#" : "."}..........`);
  const room = await nav.create("yard", { text, radius: 0.4 });
  const field = await room.field("exit", { goals: [{ at: cell(18, 2) }], anyAngle: true });
  const { length } = await room.findPath(cell(0, 0), cell(18, 2), { smooth: true });
  for (const stride of [0.013, 0.37, 1.9]) {
    const creep = { x: 0.5, y: 0.5 };
    let strides = 1;
    for (; !field.advance(creep, stride); strides++) {
      const gap = Math.hypot(Math.max(8 - creep.x, 0, creep.x - 9), Math.max(creep.y - 7, 0));
      assert(gap > 0.38, `${gap} from the wall`);
    }
    assert(strides <= Math.ceil((1.01 * length) / stride));
    assert.deepEqual(creep, { x: 18.5, y: 2.5 });
  }
});
