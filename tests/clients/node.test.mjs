import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import { Socket } from "node:net";
import { join } from "node:path";
import { mock, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { HexLayout, connect } from "navd";
import { startDaemon } from "navd/testing";
import { temporaryDirectory } from "../api/support/daemon.mjs";
import { seeded } from "../api/support/maps.mjs";
import { decode, messageType } from "../api/support/schema.mjs";
import { cell, tower, until, withNav } from "./support.mjs";

const check = (name, body, options) => test(name, { timeout: 60_000 }, withNav(body, options));

check("replies are what REST gives", async (nav, { daemon }) => {
  const room = await nav.create("a", {
    text: ["..#..", ".3...", "....."],
    firstCell: cell(-2, -300),
  });
  const rest = async (route, body) => {
    const options = body && { method: "POST", body: JSON.stringify(body) };
    return (await fetch(`http://${daemon.address}/v1/${route}`, options)).json();
  };
  const query = { from: cell(-2, -300), to: { x: 2.25, y: -299.5 }, output: "steps" };
  const player = { ...query.from, health: 9 };
  const path = await room.findPath(player, query.to, { output: "steps" });
  assert.deepEqual(path, await rest("grids/a/path", query));
  const batch = { calls: [{ probe: { places: Array(3000).fill(query.to) } }, { getField: {} }] };
  assert.deepEqual(await room.batch(batch), await rest("grids/a/batch", batch));
  assert.deepEqual((await nav.getInfo()).limits, (await rest("info")).limits);
  await room.findPath(query.from, query.to, { watch: "ключ 🗝" });
  assert.deepEqual((await room.edit([tower("t", 2, -300)])).stale, ["ключ 🗝"]);
});

check("the calls of one turn leave in one write, in order", async (nav) => {
  const room = await nav.create("a", { cols: 3, rows: 1 });
  const write = mock.method(Socket.prototype, "write");
  const ask = () => room.findPath(cell(0, 0), cell(2, 0));
  const calls = [ask(), room.edit([tower("t", 1, 0)])];
  await Promise.resolve();
  const [before, , after] = await Promise.all([...calls, ask()]);
  write.mock.restore();
  assert.deepEqual(
    [before.status, after.status, write.mock.callCount()],
    ["FOUND", "UNREACHABLE", 1],
  );
});

check("a token leaves first, in a frame of its own", async (nav, world) => {
  const write = mock.method(Socket.prototype, "write");
  await world.join({ token: "secret" });
  write.mock.restore();
  const sent = write.mock.calls.map((call) => call.arguments[0]).find((bytes) => bytes[0] === 0);
  const frame = decode(messageType("ClientFrame"), sent.subarray(12, 12 + sent.readUInt32LE(8)));
  assert.deepEqual([frame.cancel, frame.token], [true, "secret"]);
});

check("a bad call fails alone, and names the cause", async (nav) => {
  const room = await nav.create("a", { cols: 3, rows: 1 });
  for (const [call, message] of [
    [() => room.findPath(cell(0, 0), cell(1, 0), { radus: 1 }), /"radus"/],
    [() => room.findPath(cell(0.5, 0), cell(1, 0)), /Place.col: expected an integer/],
    [() => room.findPath({ x: NaN, y: 0 }, cell(1, 0)), /from.x/],
    [() => room.findPath(cell(0, 0), [1, 0]), /toAny: expected an object/],
    [() => room.edit(tower("t", 1, 0)), /ops: expected a list/],
    [() => room.edit([{ ...tower("t", 1, 0), clearObstacles: {} }]), /only one of/],
    [() => room.getCells({ layer: "mud" }), /one of COST/],
  ]) {
    const [, grid] = await Promise.all([
      assert.rejects(call, { name: "NavError", code: "invalid_argument", message }),
      room.getGrid(),
    ]);
    assert.equal(grid.revision, 1);
  }
  await assert.rejects(nav.clone("nothing", "b"), { code: "not_found" });
  await assert.rejects(connect("nowhere"), { code: "invalid_argument" });
  await assert.rejects(startDaemon({ binary: join(temporaryDirectory(), "navd") }), /NAVD_BIN/);
});

check("signals and deadlines stop searches", async (nav) => {
  const room = await nav.create("a", { cols: 1024, rows: 1024 });
  await room.edit([{ set: { shape: { cells: { col: 1000, row: 1, rows: 1023 } } } }]);
  const queries = Array(3000).fill({ from: cell(0, 1023), to: cell(1023, 1023), pruning: false });
  const controller = new AbortController();
  const endless = room.findPaths({ queries }, { signal: controller.signal });
  await assert.rejects(room.findPaths({ queries }, { timeoutMs: 20 }), {
    code: "deadline_exceeded",
  });
  controller.abort();
  await assert.rejects(endless, { code: "canceled" });
  await assert.rejects(room.getGrid({}, { signal: controller.signal }), { code: "canceled" });
});

check("a local field on hexagons equals SampleField, and leads to the goal", async (nav) => {
  const below = seeded(4);
  for (const layout of ["HEX_ODD_ROWS", "HEX_EVEN_ROWS", "HEX_ODD_COLS", "HEX_EVEN_COLS"]) {
    const costBytes = Uint8Array.from({ length: 400 }, () => below(7));
    const geometry = { layout, cellSize: 0.1, lineSpacing: 0.075, firstCell: cell(-9, -4) };
    const room = await nav.create(layout, { cols: 20, rows: 20, costBytes, ...geometry });
    const field = await room.field("f", { goals: [{ at: cell(0, 5) }], snap: 1 });
    const points = Array.from({ length: 1000 }, () => below(2) ? below(200) / 80 - 1 : below(25e5) / 1e6 - 1);
    for (const smooth of [false, true]) {
      const { directions, distances } = await room.sampleField({ field: "f", points, smooth });
      assert(distances.filter((each) => each > 0).length > 100);
      distances.forEach((distance, i) => {
        const [x, y] = points.slice(2 * i);
        const way = smooth ? field.steer(x, y) : field.directionAt(x, y);
        assert.deepEqual([way.x, way.y], directions.slice(2 * i, 2 * i + 2));
        assert.equal(field.distanceAt(x, y), distance);
        const unit = { x, y };
        for (let left = 999; distance >= 0 && !field.advance(unit, 0.03); left--)
          assert(left > 0 && field.reachable(unit.x, unit.y));
      });
    }
    const hexagons = new HexLayout(room.info);
    const [{ centre }] = (await room.probe({ places: [cell(-3, 7)] })).results;
    assert.deepEqual([hexagons.centre(-3, 7), hexagons.cellAt(centre.x, centre.y)], [centre, cell(-3, 7)]);
  }
});

check("a local field equals SampleField while another client edits", async (nav, world) => {
  const below = seeded(3);
  const costBytes = Uint8Array.from({ length: 70 * 45 }, () => below(7));
  const geometry = { cellSize: 0.1, origin: { x: -3.3, y: 70.7 }, firstCell: cell(-9, 4) };
  const room = await nav.create("a", { cols: 70, rows: 45, costBytes, ...geometry });
  const other = await (await world.join()).open("a");
  const field = await room.field("f", { group: 1, snap: 1 });
  const place = () => cell(below(70) - 9, below(45) + 4);
  const along = (origin) => origin + 0.1 * (below(2) ? below(160) / 2 - 12 : below(8e6) / 1e5 - 12);
  for (let round = 0; round < 24; round++) {
    if (round === 12) await room.putField({ field: "f", group: 1, snap: 1, radius: 0.03, anyAngle: true });
    const { col, row } = place();
    const op = round % 5 ? tower(`${below(3)}`, col, row) : { putTarget: { id: "g", at: place() } };
    const exits = round % 7 === 6 ? ["EAST", "SOUTH", "WEST", "NORTH"] : ["EAST", "SOUTH", "WEST"];
    const belt = { setExits: { shape: { cells: { col: -9, row: 9 + (round % 2), cols: 60 } }, exits } };
    const { revision } = await other.edit(round > 3 ? [op, belt] : [op]);
    await until(() => field.revision === revision);
    const points = Array.from({ length: 2000 }, (_, i) => along(i % 2 ? 70.7 : -3.3));
    const smooth = round % 2 === 1;
    const { directions, distances } = await room.sampleField({ field: "f", points, smooth });
    assert(distances.filter((each) => each > 0).length > 200);
    distances.forEach((distance, i) => {
      const [x, y] = points.slice(2 * i);
      const way = smooth ? field.steer(x, y) : field.directionAt(x, y);
      assert.deepEqual([way.x, way.y], directions.slice(2 * i, 2 * i + 2));
      assert.deepEqual([field.distanceAt(x, y), field.reachable(x, y)], [distance, distance >= 0]);
    });
  }
  assert.equal(field.reachable(NaN, 1e300), false);
  await room.putField({ field: "f", group: 2 });
  await field.refresh();
  assert.equal(
    Array.from({ length: 60 }, (_, i) => field.reachable(i / 10 - 4, 73)).includes(true),
    false,
  );
});

check("a watched path says when it is stale, and plans again", async (nav, world) => {
  const room = await nav.create("a", { cols: 5, rows: 2 });
  const other = await (await world.join()).open("a");
  let notices = 0;
  const path = await room.watchPath(cell(0, 0), cell(4, 0), { onStale: () => notices++ });
  await room.edit([tower("aside", 4, 1)]);
  assert.equal(path.stale, false);
  await room.edit([tower("first", 2, 0)]);
  assert.equal(path.stale, true);
  assert.equal((await path.replan()).status, "FOUND");
  assert.deepEqual([path.stale, notices], [false, 1]);
  await other.edit([tower("second", 2, 1)]);
  await until(() => notices === 2);
  assert.equal((await path.replan()).status, "UNREACHABLE");
  await other.edit([{ clearObstacles: {} }]);
  await until(() => notices === 3);
  assert.equal((await path.replan(cell(1, 0))).cost, 3);
  path.release();
  assert.deepEqual((await room.edit([tower("third", 2, 0)])).stale, []);
});

check("the signal of watchPath cancels the first plan and no other", async (nav) => {
  const room = await nav.create("a", { cols: 5, rows: 2 });
  const controller = new AbortController();
  const watch = () => room.watchPath(cell(0, 0), cell(4, 0), { signal: controller.signal });
  const path = await watch();
  controller.abort();
  assert.equal((await path.replan()).status, "FOUND");
  await assert.rejects(watch, { code: "canceled" });
});

check("a room that is disposed of in mid-work goes quietly", async (nav) => {
  const room = await nav.create("a", { cols: 9, rows: 9 });
  const field = await room.field("f", { goals: [{ at: cell(0, 0) }] });
  await room.watchPath(cell(0, 4), cell(8, 4), { onStale: (path) => path.replan() });
  await Promise.all([1, 2, 3].map((col) => room.edit([tower(`${col}`, col, 4)])));
  await room.dispose();
  await assert.rejects(field.refresh(), { code: "canceled" });
  assert.equal(field.reachable(8.5, 8.5), true);
});

check("a room outlives its TTL until it is released", async (nav) => {
  await nav.create("level", { cols: 2, rows: 2 });
  const room = await nav.clone("level", "a", { ttlSeconds: 0.9 });
  await sleep(1200);
  assert.equal((await room.getGrid()).epoch, room.info.epoch);
  room.release();
  assert.equal((await nav.streamEvents({ grid: "a" }, () => {})).kind, "EXPIRED");
  await (await nav.clone("level", "b")).dispose();
  assert.equal((await nav.listGrids()).grids.length, 1);
});

check(
  "a map is loaded with its tileset, over a Unix socket",
  async (nav) => {
    const folder = temporaryDirectory();
    mkdirSync(join(folder, "levels"));
    writeFileSync(
      join(folder, "rock & röll 岩.tsx"),
      `<tileset name="t" tilewidth="8" tileheight="8" tilecount="2"><tile id="1"><properties>
       <property name="collides" type="bool" value="true"/></properties></tile></tileset>`,
    );
    const map = `\ufeff<map orientation="orthogonal" width="3" height="1" tilewidth="8" tileheight="8">
       <tileset firstgid="1" source="../rock &amp; röll 岩.tsx"/>
       <layer name="ground" width="3" height="1"><data encoding="csv">1,2,1</data></layer></map>`;
    for (const data of [map, Buffer.from(map, "utf16le"), Buffer.from(map, "utf16le").swap16()]) {
      writeFileSync(join(folder, "levels/one.tmx"), data);
      const room = await nav.load("a", join(folder, "levels/one.tmx"), { property: "collides" });
      assert.equal(room.info.walkable, 2);
    }
  },
  { address: `unix:${join(temporaryDirectory(), "navd.sock")}` },
);

check("a local field follows links and a moving window", async (nav) => {
  const room = await nav.create("a", { text: ["..#."] });
  const field = await room.field("f", { goals: [{ at: cell(3, 0) }] });
  await room.edit([
    { putLink: { id: "jump", from: cell(1, 0), to: cell(3, 0) } },
    { setExits: { shape: { cells: cell(1, 0) }, exits: ["EAST", "south"] } },
    { moveWindow: { firstCell: cell(1, 0) } },
  ]);
  await field.refresh();
  assert.deepEqual([field.linkAt(1.5, 0.5).id, field.reachable(0.5, 0.5)], ["jump", false]);
});

check("heights and graphs come as plain values", async (nav) => {
  const heightfield = { heights: new Float32Array([1, 1.5]) };
  const room = await nav.create("a", { cols: 2, rows: 1, heightfield });
  assert.deepEqual([...(await room.findPath(cell(0, 0), cell(1, 0))).heights], [1, 1.5]);
  const nodes = [{ id: "a" }, { id: "b" }];
  await nav.putGraph({ graph: "a", nodes, edges: [{ from: "a", to: "b", cost: 2 }] });
  assert.deepEqual((await nav.findGraphPath({ graph: "a", from: "a", to: "b" })).nodes, ["a", "b"]);
});
