import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { block, cell, fails } from "./support/client.mjs";
import { sharedDaemon } from "./support/daemon.mjs";
import { CostMap, seeded } from "./support/maps.mjs";
import { httpRequest } from "./support/sockets.mjs";

describe("order", () => {
  const daemon = sharedDaemon(["--workers", "3"]);
  const across = { from: cell(0, 0), to: cell(2, 0) };

  it("shows a query the edit sent just before it, even one that is parsed off the loop", async () => {
    for (const padding of [0, 200000]) {
      const { name } = await daemon.grid("...");
      const edit = JSON.stringify({ ops: [{ set: { shape: block(1, 0) } }] }).padEnd(padding);
      const path = httpRequest("POST", `/v1/grids/${name}/path`, across);
      const connection = daemon
        .openHttp()
        .write(path + httpRequest("POST", `/v1/grids/${name}/edit`, edit) + path);
      const replies = [
        await connection.response(),
        await connection.response(),
        await connection.response(),
      ];
      assert.deepEqual(
        replies.map(({ json }) => [json.revision, json.status]),
        [
          [1, "FOUND"],
          [2, undefined],
          [2, "UNREACHABLE"],
        ],
      );
    }
  });

  it("keeps order across a grid's creation and deletion, and for calls that span grids", async () => {
    const stream = daemon.openStream();
    const grid = "passing";
    const isListed = async () =>
      (await stream.call("ListGrids")).grids.some(({ name }) => name === grid);
    const [before, , during, path, , after] = await Promise.all([
      isListed(),
      stream.call("PutGrid", { grid, ...new CostMap(600, 600).source }),
      isListed(),
      stream.call("FindPath", { grid, ...across }),
      stream.call("DeleteGrid", { grid }),
      isListed(),
      fails(stream.call("FindPath", { grid, ...across }), "not_found", /no grid/),
    ]);
    assert.deepEqual([before, during, path.status, after], [false, true, "FOUND", false]);
  });

  it("gives pipelined calls the answers that they get one by one", async () => {
    const random = seeded(5);
    const map = CostMap.random(random, 160, 120, [0, 0, 3]);
    const place = () => map.randomCell(random);
    const putField = () => ["PutField", { field: "f", goals: [{ at: place() }, { at: place() }] }];
    const moves = [
      () => [
        "Edit",
        {
          ops: [
            { putObstacle: { id: `${random(9)}`, shape: block(random(160), random(120), 30, 2) } },
          ],
        },
      ],
      () => ["FindPath", { from: place(), to: place(), pruning: random(2) === 0 }],
      () => ["FindPaths", { queries: [0, 1, 2, 3].map(() => ({ from: place(), to: place() })) }],
      () => ["GetField", { field: "f" }],
      () => ["SampleField", { field: "f", points: [random(160), random(120)] }],
      () => ["DrawGrid", { field: "f", from: place(), to: place() }],
      () => (random(4) ? putField() : ["DeleteField", { field: "f" }]),
    ];
    const script = [
      putField(),
      ...Array.from({ length: 150 }, () => moves[random(moves.length)]()),
    ];
    const play = (grid, [method, request]) =>
      daemon.stream(method, { grid, ...request }).catch(({ code }) => code);

    const [serial, pipelined] = [
      await daemon.grid(null, map.source),
      await daemon.grid(null, map.source),
    ];
    const expected = [];
    for (const move of script) expected.push(await play(serial.name, move));
    assert.deepEqual(await Promise.all(script.map((move) => play(pipelined.name, move))), expected);
  });

  it("gives many connections on one grid the answers that one gets", async () => {
    const random = seeded(6);
    const map = CostMap.random(random, 256, 256, [0]);
    const [serial, shared] = [
      await daemon.grid(null, map.source),
      await daemon.grid(null, map.source),
    ];
    const queries = Array.from({ length: 40 }, (_, i) => {
      return { from: map.randomCell(random), to: map.randomCell(random), pruning: i % 4 > 0 };
    });
    const expected = [];
    for (const query of queries) expected.push(await serial.call("FindPath", query));
    const ask = (stream) =>
      Promise.all(queries.map((query) => stream.call("FindPath", { grid: shared.name, ...query })));
    const answers = await Promise.all(Array.from({ length: 6 }, () => ask(daemon.openStream())));
    for (const answer of answers) assert.deepEqual(answer, expected);
  });

  it("lets exactly one of several edits on one revision through", async () => {
    const grid = await daemon.grid(null, { cols: 1024, rows: 1024 });
    const ops = [{ set: { shape: { circle: { x: 500, y: 500, radius: 400 } } } }];
    const results = await Promise.allSettled(
      [1, 2, 3, 4, 5].map(() => grid.call("Edit", { ops, ifRevision: 1 })),
    );
    const outcomes = results.map(({ value, reason }) => value?.revision ?? reason.code);
    assert.deepEqual(outcomes.sort(), [2, "aborted", "aborted", "aborted", "aborted"]);
  });
});
