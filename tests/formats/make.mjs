// Makes the fixtures of a new format with the daemon in build/: node make.mjs FOLDER
// Those of a released format are never made again.
import { copyFileSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { base64, block, cell } from "../api/support/client.mjs";
import { shortened, Store } from "../api/support/store.mjs";

const folder = process.argv[2];
mkdirSync(folder);

const put = (id, shape, more) => ({ putObstacle: { id, shape, ...more } });
const everyOp = [
  { set: { shape: block(62, 0, 6, 12), cost: 2.5 } },
  { set: { shape: block(3, 3, 2, 2), profiles: ["boat"] } },
  { patch: { col: 8, row: 8, text: [".#3", "9.."] } },
  { patch: { col: 20, row: 2, cols: 2, rows: 1, heights: [0.25, 3] } },
  put("gone", block(1, 1)),
  { clearObstacles: {} },
  put("cells", block(5, 5, 2, 1)),
  put("rect", { rect: { x: 30, y: 4, width: 3, height: 2 } }, { cost: 4 }),
  put("circle", { circle: { x: 50, y: 9, radius: 2 } }, { profiles: ["default", "boat"] }),
  put("polygon", { polygon: { points: [70, 2, 76, 2, 73, 8] } }),
  { putTarget: { id: "exit", at: cell(60, 10), groups: 3, influence: 2 } },
  {
    putLink: {
      id: "lift",
      from: cell(1, 9),
      to: cell(55, 9),
      kind: "lift",
      data: "7",
      twoWay: true,
    },
  },
  { setExits: { shape: block(12, 0, 1, 8), exits: ["EAST", "NORTH"] } },
  { set: { shape: block(40, 2, 3, 2), area: 3 } },
  put("door", block(45, 5), { area: 7 }),
  { putProfile: { id: "key", areas: [{ area: 3, cost: 2 }, { area: 7, cost: 1 }] } },
  { moveWindow: { firstCell: cell(-2, 0) } },
  { setRules: { diagonal: "ONE_CORNER", radius: 0.3 } },
];
const nodes = [
  { kind: "SEQUENCE_WITH_MEMORY", children: [1, 2] },
  { kind: "WAIT", seconds: 0.1 },
  { kind: "FOLLOW", field: "exits" },
];
const commands = [
  { add: { id: 1, at: cell(0, 0), radius: 0.4 } },
  { add: { id: 2, at: cell(0, 5), radius: 0.4, tree: "leave" } },
  { add: { id: 3, at: cell(0, 7), radius: 0.4, profile: "boat" } },
  { moveTo: { ids: [1, 3], to: cell(40, 10) } },
];

const store = await new Store().start();
const questions = [];
const repeatable = (...change) => questions.push(change) && store.call(...change);

/** Makes a level, a room, an import and a graph, with names that end in `suffix`. */
async function play(suffix) {
  const [level, room, map, graph] = ["level", "room", "map", "roads"].map((name) => name + suffix);
  const geometry = { cols: 70, rows: 12, cellSize: 2, origin: { x: -1, y: 0.5 } };
  const heightfield = { maxStep: 1, maxSlope: 60, slopePenalty: 0.5 };
  await store.call("PutGrid", { grid: level, ...geometry, heightfield });
  await repeatable("Edit", { grid: level, ops: everyOp, requestId: "all" });
  await store.call("BakeGrid", { grid: level });
  await store.call("PutField", { grid: level, field: "exits", group: 1 });
  const goals = [{ at: cell(0, 0) }, { at: { x: 90, y: 9 }, influence: 3 }];
  await store.call("PutField", { grid: level, field: "docks", goals, profile: "boat", snap: 2 });
  await store.call("PutTree", { grid: level, tree: "leave", nodes });
  await store.call("PutGrid", { grid: room, cloneOf: level, ttlSeconds: 3600 });
  const ops = [
    put("own", block(30, 9)),
    { removeObstacle: { id: "cells" } },
    { removeLink: { id: "lift" } },
  ];
  const calls = [{ edit: { ops } }, { deleteField: { field: "docks" } }];
  await repeatable("Batch", { grid: room, calls, requestId: "tick" });
  await store.call("Edit", { grid: room, ops, ifRevision: 99 }).catch(() => {});
  await store.call("ImportGrid", {
    grid: map,
    data: base64(new TextEncoder().encode("..#\n...\n")),
  });
  await store.call("PutGrid", { grid: `deleted${suffix}`, cloneOf: map });
  await store.call("DeleteGrid", { grid: `deleted${suffix}` });
  const edges = [{ from: "a", to: "b", kind: "road", data: "x", twoWay: true }];
  await store.call("PutGraph", {
    graph,
    nodes: [
      { id: "a", x: 0, y: 0 },
      { id: "b", x: 3, y: 4 },
    ],
    edges,
  });
  const graphOps = [{ putNode: { id: "c" } }, { putEdge: { from: "b", to: "c", cost: 2 } }];
  await repeatable("EditGraph", { graph, ops: graphOps, requestId: "more" });
  questions.push(
    ...about(level),
    ...about(room),
    ["GetCells", { grid: map }],
    ["GetGraph", { graph, contents: true }],
  );
}

/** Makes a grid of each other kind, with names that end in `suffix`. */
async function playOtherKinds(suffix) {
  const [isle, pier, keep] = ["isle", "pier", "keep"].map((name) => name + suffix);
  const text = [".....", "..#3.", "..#..", "....."];
  await store.call("PutGrid", { grid: isle, layout: "HEX_EVEN_COLS", text });
  await store.call("Edit", { grid: isle, ops: [put("rock", block(2, 0))] });
  const ramp = { vertices: [0, 0, 0, 8, 3, 0, 8, 3, 2, 0, 0, 2], indices: [0, 1, 2, 0, 2, 3] };
  const boxes = [-2, -1, 0, 12, 0, 4, 8, 2.9, 0, 12, 3, 2];
  const mesh = { ...ramp, boxes, agentHeight: 2, maxStep: 0.4 };
  await store.call("PutGrid", { grid: pier, cellSize: 0.25, mesh });
  await store.call("PutGrid", { grid: keep, text, bakeLevel: "DEEP" });
  const key = { putProfile: { id: "key", areas: [{ area: 7, cost: 2 }] } };
  await store.call("Edit", { grid: keep, ops: [put("door", block(2, 0), { area: 7 }), key] });
  const goals = [{ at: cell(4, 3) }];
  await store.call("PutField", { grid: keep, field: "straight", goals, anyAngle: true });
  const across = { from: cell(0, 0), to: cell(4, 0), output: "COST" };
  questions.push(
    ["FindPath", { grid: isle, ...across }],
    ["FindPath", { grid: keep, ...across }],
    ["FindPath", { grid: keep, ...across, profile: "key" }],
    ["SampleField", { grid: keep, field: "straight", points: [3.5, 0.5], smooth: true }],
    ...[0, 1].map((floor) => ["GetCells", { grid: pier, layer: "HEIGHT", floor }]),
  );
}

/** Questions whose answers do not depend on how ties are broken. */
const about = (grid) => [
  ...["COST", "TERRAIN", "HEIGHT", "EXITS", "AREA"].map((layer) => ["GetCells", { grid, layer }]),
  ["GetCells", { grid, profile: "boat" }],
  ["GetCells", { grid, profile: "key" }],
  ["ListFields", { grid }],
  ["GetTree", { grid, tree: "leave" }],
  ["FindPath", { grid, from: cell(0, 9), field: "exits", output: "COST" }],
];

async function keep(name, asked) {
  const lines = [];
  for (const [method, request] of asked) {
    const answer = await store.call(method, request);
    lines.push(
      JSON.stringify([method, request, answer], (key, value) =>
        ["bytes", "expanded", "length"].includes(key) ? undefined : shortened(value),
      ),
    );
  }
  writeFileSync(join(folder, `${name}.json`), `[\n${lines.join(",\n")}\n]\n`);
}

function copyStore(name, files) {
  mkdirSync(join(folder, name));
  for (const file of files) copyFileSync(store.path(file), join(folder, name, file));
}

await play("");
await playOtherKinds("");
// The store then has a grid with watches, whose terrain is not what its bake measured.
await store.call("PutGrid", { grid: "changed", cols: 9, rows: 9, bake: true });
await store.call("Edit", { grid: "changed", ops: [{ set: { shape: block(4, 4) } }] });
await store.call("FindPath", { grid: "changed", from: cell(0, 0), to: cell(8, 8), watch: "hero" });
await store.call("PutCrowd", { grid: "level", crowd: "units" });
await store.call("StepCrowd", { grid: "level", crowd: "units", tick: 1, dt: 0.5, commands });
const crowdOf = (grid) => ["GetCrowd", { grid, crowd: "units" }];
const lists = [
  ["ListGrids", {}],
  ["ListGraphs", {}],
];
const { data } = await store.call("ExportGrid", { grid: "level" });
writeFileSync(join(folder, "snapshot.navd"), Buffer.from(data, "base64"));
await keep("stopped", [...questions, crowdOf("level"), ...lists]);
await store.stop();
copyStore("stopped", ["navd.db"]);

await store.start();
await store.call("RestoreGrid", { grid: "restored", data });
await keep("snapshot", [...about("restored"), crowdOf("restored")]);
await play("-2");
await playOtherKinds("-2");
// A later release may steer differently, so only the tick and the count of agents are kept.
await store.call("StepCrowd", { grid: "level", crowd: "units", tick: 2, dt: 0.5 });
const crowds = ["ListCrowds", { grid: "level" }];
await keep("killed", [...questions, ...about("restored"), crowds, ...lists]);
await store.kill();
copyStore("killed", ["navd.db", "navd.db-wal"]);
