// Long seeded games against a plain model. Each player has a connection and rooms of its own, all
// cloned from one level, and sends a burst of requests before it looks at any reply.
import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { assertNear, block, floats } from "./support/client.mjs";
import { sharedDaemon } from "./support/daemon.mjs";
import { CostMap, seeded } from "./support/maps.mjs";
import { Room } from "./support/room.mjs";

const [COLS, ROWS] = [70, 18];
const assertCost = (actual, expected) => assertNear(actual, expected, 1e-4 * expected + 1e-6);

/** Each move sends its requests, and returns a function that judges the replies. */
class Player {
  rooms = new Map();
  saved = [];
  seen = {};
  requests = 0;

  constructor(stream, seed, level) {
    Object.assign(this, { stream, level, random: seeded(seed) });
    this.names = [`a${seed}`, `b${seed}`];
  }

  pick(items) {
    return items[this.random(items.length)];
  }

  count(what) {
    this.seen[what] = (this.seen[what] ?? 0) + 1;
  }

  place() {
    return this.level.randomCell(this.random);
  }

  op() {
    const { col, row } = this.place();
    const shape = block(
      col,
      this.random(9) ? row : 0,
      1 + this.random(3),
      this.pick([1, 2, 4, ROWS]),
    );
    const [id, cost] = [`${this.random(6)}`, this.pick([0, 0, 1, 3, 7])];
    return this.pick([
      { set: { shape, cost: this.pick([1, 1, cost]) } },
      { putObstacle: { id, shape, cost } },
      { putObstacle: { id, shape, cost } },
      { removeObstacle: { id } },
      { putTarget: { id, at: this.place(), groups: 1 + this.random(3) } },
      { removeTarget: { id } },
    ]);
  }

  replace(grid, source, reply) {
    const model = source.copy();
    model.revision = (this.rooms.get(grid)?.model.revision ?? 0) + 1;
    this.rooms.set(grid, { model, watches: new Map(), copies: new Map() });
    return async () => assert.equal((await reply).revision, model.revision);
  }

  clone(grid) {
    const cloneOf = this.pick(["level", ...this.rooms.keys()]);
    const source = this.rooms.get(cloneOf)?.model ?? this.level;
    return this.replace(grid, source, this.stream.call("PutGrid", { grid, cloneOf }));
  }

  save(grid, { model }) {
    const reply = this.stream.call("ExportGrid", { grid });
    return async () => this.saved.push({ model, data: (await reply).data });
  }

  restore(grid) {
    if (!this.saved.length) return this.clone(grid);
    const { model, data } = this.pick(this.saved);
    this.count("restored");
    return this.replace(grid, model, this.stream.call("RestoreGrid", { grid, data }));
  }

  edit(grid, room) {
    const [before, ops, dryRun] = [room.model, [this.op(), this.op()], !this.random(8)];
    const after = before.edited(ops);
    const guard = this.random(3)
      ? undefined
      : { from: [this.place(), this.place()], to: [this.place()] };
    const distances = guard && after.distancesTo(guard.to);
    const cutOff = guard
      ? [0, 1].filter((i) => distances[after.index(guard.from[i])] === Infinity)
      : [];
    const isApplied = !cutOff.length && !dryRun;
    if (isApplied) room.model = after;
    const request = {
      grid,
      ops,
      dryRun,
      requestId: `${++this.requests}`,
      ...(guard && { keepConnected: guard }),
    };
    const replies = Array.from({ length: 1 + !this.random(4) }, () =>
      this.stream.call("Edit", request),
    );
    return async () => {
      const isStale = (key) => !cutOff.length && before.isStaleIn(after, room.watches.get(key));
      const stale = [...room.watches.keys()].filter(isStale).sort();
      const revision = (isApplied ? after : before).revision;
      for (const reply of await Promise.all(replies)) {
        const actual = [reply.accepted, reply.revision, reply.cutOff, reply.stale];
        assert.deepEqual(actual, [!cutOff.length, revision, cutOff, stale]);
      }
      if (isApplied) stale.forEach((key) => room.watches.delete(key));
      if (stale.length) this.count("stale");
      if (cutOff.length) this.count("refused");
    };
  }

  path(grid, { model, watches }) {
    const [from, to, watch] = [this.place(), this.place(), `w${this.random(6)}`];
    const query = { from, to, watch, output: "STEPS", pruning: this.random(2) > 0 };
    const reply = this.stream.call("Batch", { grid, calls: [{ path: query }] });
    return async () => {
      const { status, revision, cost, cells } = (await reply).results[0].path;
      const best = model.distancesTo([to])[model.index(from)];
      assert.deepEqual([status === "FOUND", revision], [best < Infinity, model.revision]);
      watches.delete(watch);
      if (best === Infinity) return;
      assertCost(cost, best);
      assertCost(model.walk(cells, from, to), best);
      watches.set(watch, cells);
    };
  }

  unwatch(grid, { watches }) {
    const watch = `w${this.random(6)}`;
    const reply = this.stream.call("DeleteWatch", { grid, watch });
    return async () => assert.equal((await reply).deleted, watches.delete(watch));
  }

  putField(grid, room) {
    const definition = this.pick([{ group: 1 }, { group: 2 }, { goals: [{ at: this.place() }] }]);
    const field = this.pick(["f", "g"]);
    room.model = room.model.copy();
    room.model.fields.set(field, definition);
    const reply = this.stream.call("PutField", { grid, field, ...definition });
    return () => reply;
  }

  trace(grid, { model }) {
    const [from, field] = [this.place(), this.pick([...model.fields.keys()])];
    const reply = this.stream.call("FindPath", { grid, from, field });
    return async () => {
      const [{ status, cost }, best] = [
        await reply,
        model.fieldDistances(field)[model.index(from)],
      ];
      assert.equal(status === "FOUND", best < Infinity);
      if (best < Infinity) assertCost(cost, best);
    };
  }

  peek(grid, { model }) {
    const field = this.pick([...model.fields.keys()]);
    const reply = this.stream.call("SampleField", { grid, field, allowStale: true });
    return async () => assert.ok((await reply).revision <= model.revision);
  }

  // Keeps a copy current from deltas alone, even across a replacement of the field.
  readField(grid, { model, copies }) {
    const field = this.pick([...model.fields.keys()]);
    const copy = copies.get(field) ?? { revision: 0, directions: [], distances: [] };
    const reply = this.stream.call("GetField", {
      grid,
      field,
      distances: true,
      since: copy.revision,
    });
    copies.set(field, Object.assign(copy, { revision: model.revision }));
    return async () => {
      const { col, row, cols, rows, directions, distances } = await reply;
      const [ways, costs] = [Buffer.from(directions, "base64"), floats(distances)];
      for (let i = 0; i < cols * rows; i++) {
        const at = (row + Math.floor(i / cols)) * COLS + col + (i % cols);
        [copy.directions[at], copy.distances[at]] = [ways[i], costs[i]];
      }
      if (cols * rows < COLS * ROWS) this.count("delta");
      model.fieldDistances(field).forEach((best, i, all) => {
        assertNear(
          copy.distances[i],
          best < Infinity ? best : -1,
          best < Infinity ? 1e-4 * best : 0,
        );
        const way = copy.directions[i];
        if (best === 0 || best === Infinity) return assert.equal(way, 255);
        assertCost(
          model.step(i % COLS, Math.floor(i / COLS), way) + all[model.neighbour(i, way)],
          best,
        );
      });
    };
  }

  async play(bursts) {
    const odds = {
      edit: 14,
      path: 10,
      readField: 6,
      trace: 2,
      peek: 2,
      unwatch: 1,
      putField: 1,
      save: 1,
      restore: 1,
      clone: 1,
    };
    const moves = Object.entries(odds).flatMap(([move, weight]) => Array(weight).fill(move));
    for (const grid of this.names) await this.clone(grid)();
    for (let burst = 0; burst < bursts; burst++) {
      const judges = Array.from({ length: 20 }, () => {
        const grid = this.pick(this.names);
        return this[this.pick(moves)](grid, this.rooms.get(grid));
      });
      for (const judge of judges) await judge();
    }
    assert.deepEqual(Object.keys(this.seen).sort(), ["delta", "refused", "restored", "stale"]);
  }
}

describe("seeded games over several connections", () => {
  const daemon = sharedDaemon(["--workers", "4", "--field-builds", "2", "--slice-us", "10"]);

  it("go as a plain model says", async () => {
    const level = new Room(CostMap.random(seeded(1), COLS, ROWS, [0, 0, 4]));
    await daemon.rest("PutGrid", { grid: "level", ...level.source });
    await daemon.rest("PutField", { grid: "level", field: "f", group: 1 });
    level.fields.set("f", { group: 1 });
    const players = [1, 2, 3, 4].map((seed) => new Player(daemon.openStream(), seed, level));
    await Promise.all(
      players.map((player) => player.play(Number(process.env.NAVD_TEST_BURSTS ?? 30))),
    );
  });
});
