// The Node client's local fields and walkers, on grids with several floors.
import assert from "node:assert/strict";
import { test } from "node:test";
import { assertNear } from "../api/support/client.mjs";
import { seeded } from "../api/support/maps.mjs";
import { bridge, building } from "../api/support/meshes.mjs";
import { cell, withNav } from "./support.mjs";

const check = (name, body) => test(name, { timeout: 60_000 }, withNav(body));
const at = (x, height, y) => ({ x, y, height });
const bridgeGrid = { cellSize: 0.25, mesh: { vertices: bridge, agentHeight: 2, maxStep: 0.4 } };

async function compareWithDaemon(room, field, places) {
  const points = places.flatMap(({ x, y }) => [x, y]);
  for (const [smooth, heights] of [[true, places.map(({ height }) => height)], [false, []]]) {
    const samples = await room.sampleField({ field: field.name, points, heights, smooth });
    places.forEach(({ x, y, height }, i) => {
      const floor = smooth ? field.floorAt(x, y, height) : field;
      const way = smooth ? floor.steer(x, y) : floor.directionAt(x, y);
      const link = samples.links.find(({ pointIndex }) => pointIndex === i);
      assert.deepEqual(
        [way.x + 0, way.y + 0, floor.distanceAt(x, y), floor.linkAt(x, y)?.toHeight],
        [samples.directions[2 * i] + 0, samples.directions[2 * i + 1] + 0, samples.distances[i], link?.toHeight],
      );
    });
  }
}

/** Walks to the goal, climbing ladders, and gives the distance walked. */
function walk(field, unit) {
  const stride = 0.1;
  for (let length = 0; length < 999; length += stride) {
    const before = unit.height;
    if (field.advance(unit, stride)) return length;
    const floor = field.floorAt(unit.x, unit.y, unit.height);
    assertNear(unit.height, before, 0.17);
    assertNear(unit.height, floor.heightAt(unit.x, unit.y), 0.2);
    unit.height = floor.linkAt(unit.x, unit.y)?.toHeight ?? unit.height;
  }
  assert.fail("it never arrives");
}

check("a local field matches the daemon in buildings, through edits", async (nav) => {
  for (let seed = 1; seed <= 4; seed++) {
    const random = seeded(seed);
    const storeys = 1 + seed;
    const upTo = (most) => random(100 * most) / 100;
    const anywhere = () => at(upTo(22) - 1, upTo(3 * storeys) - 1, upTo(18) - 1);
    const room = await nav.create(`tower${seed}`, { ...building(random, storeys), radius: seed % 2 ? 0 : 0.3 });
    const goal = at(1.125, 3 * Math.floor(seed / 2), 1.125);
    const field = await room.field("f", { goals: [{ at: goal }] });
    const ends = [at(19.1, 0, 15.1), at(19.1, 3 * seed, 15.1)];
    for (let round = 0; round < 8; round++) {
      const places = [...ends, ...Array.from({ length: 1500 }, anywhere)];
      await compareWithDaemon(room, field, places);
      const starts = places.filter(({ x, y, height }) => field.floorAt(x, y, height).reachable(x, y));
      assert.ok(starts.length > 100);
      for (const unit of structuredClone(starts.slice(0, 10))) {
        const floor = field.floorAt(unit.x, unit.y, unit.height);
        unit.height = floor.heightAt(unit.x, unit.y);
        const cost = floor.distanceAt(unit.x, unit.y);
        assert.ok(walk(field, unit) <= cost * 0.25 + 0.3);
        assert.deepEqual(unit, goal);
      }
      const { x, y, height } = anywhere();
      const shape = { rect: { x: x + 4, y, width: 1, height: 2 }, minHeight: height - 2, maxHeight: height + 2 };
      const ladder = { putLink: { id: "ladder", from: ends[0], to: ends[1], cost: 2, twoWay: true } };
      const change = round % 2 ? { set: { shape, cost: 4 } } : { putObstacle: { id: `${round % 4}`, shape } };
      await room.edit([round === 4 ? ladder : change]);
      await field.refresh();
    }
  }
});

check("an edit downloads only the part of the floors that it changes", async (nav) => {
  const room = await nav.create("tower", building(seeded(1), 6));
  const { revision } = await room.field("f", { goals: [{ at: at(1, 0, 1) }] });
  const shape = { rect: { x: 19.5, y: 15.5, width: 0.5, height: 0.5 }, minHeight: 14 };
  await room.edit([{ putObstacle: { id: "crate", shape } }]);
  const { parts, directions } = await room.getField({ field: "f", allFloors: true, since: revision });
  assert.ok(parts.length <= 2 && directions.length > 0 && directions.length < 100);
  assert.equal((await room.getField({ field: "f", floor: 0, since: revision })).cols, 0);
  await assert.rejects(room.getField({ field: "f", allFloors: true, floor: 1 }), /give one/);
});

check("a local field has the heights of a heightfield, and follows their edits", async (nav) => {
  const room = await nav.create("hill", { cols: 2, rows: 1, heightfield: { heights: [1, 1.5] } });
  const field = await room.field("f", { goals: [{ at: cell(0, 0) }] });
  assert.deepEqual([field.heightAt(1, 0.5), field.heightAt(3, 0)], [1.25, NaN]);
  await room.edit([{ patch: { col: 1, cols: 1, rows: 1, heights: [1.25] } }]);
  await field.refresh();
  assert.equal(field.heightAt(1, 0.5), 1.125);
});

check("a unit without a height starts on the highest ground", async (nav) => {
  const room = await nav.create("bridge", bridgeGrid);
  const field = await room.field("f", { goals: [{ at: at(15.125, 0, 10.125) }] });
  const unit = { x: 15.125, y: 10.125 };
  assert.deepEqual([field.advance(unit, 1), unit.height], [false, 3]);
  assert.deepEqual([field.advance(unit, 99), unit.height], [true, 0]);
});

check("a walker on a path keeps to its floor", async (nav) => {
  const room = await nav.create("bridge", bridgeGrid);
  const unit = at(2, 0, 10);
  const path = await room.watchPath(unit, at(17, 3, 10), { smooth: true, followGround: true });
  path.advance(unit, 6);
  assertNear(unit.height, 1.5, 0.1);
  path.advance(unit, 6);
  assert.equal((await path.replan()).heights[0], 3);

  await room.edit([{ putLink: { id: "ladder", from: unit, to: { ...unit, height: 0 }, cost: 1 } }]);
  await path.replan(unit, at(15, 0, 10));
  assert.deepEqual([path.advance(unit, 9), path.link.id, unit.height], [false, "ladder", 3]);
  Object.assign(unit, path.link.to);
  assert.deepEqual([path.advance(unit, 9), unit.height], [true, 0]);
});
