// Daemons with a --data-dir, and games to play on them.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { base64, block, cell } from "./client.mjs";
import { Daemon, launch, temporaryDirectory } from "./daemon.mjs";

const folder = temporaryDirectory();
let made = 0;

/** One data directory, and the daemon that has it now. */
export class Store {
  constructor(flags = [], directory = join(folder, `store-${++made}`)) {
    this.directory = directory;
    // However slow the build is, a start finishes its recovery and a deletion cancels nothing.
    const patience = ["--recovery-wait-ms", "600000", "--delete-wait-ms", "600000"];
    this.flags = ["--data-dir", directory, ...patience, ...flags];
  }

  async start(flags = [], options = {}) {
    this.daemon = await new Daemon().start([...this.flags, ...flags], options);
    return this;
  }

  call(method, request) {
    return this.daemon.stream(method, request);
  }

  stop() {
    return this.daemon.stop();
  }

  async kill() {
    this.daemon.child.kill("SIGKILL");
    const { signal, stderr } = await this.daemon.exited;
    this.daemon.close();
    assert.equal(signal, "SIGKILL", stderr);
  }

  /** `how` is "stop" or "kill". */
  async restart(how, flags) {
    await this[how]();
    return this.start(flags);
  }

  path(file) {
    return join(this.directory, file);
  }

  get size() {
    return readdirSync(this.directory).reduce(
      (sum, name) => sum + statSync(this.path(name)).size,
      0,
    );
  }

  #hashes() {
    const hash = (name) =>
      createHash("sha1")
        .update(readFileSync(this.path(name)))
        .digest("hex");
    return readdirSync(this.directory).map((name) => [name, hash(name)]);
  }

  /** Checks that a daemon does not start, says why, and changes no file. */
  async refusesToStart(reason, flags = []) {
    const before = this.#hashes();
    const { child, exited } = launch(["--listen", "127.0.0.1:0", ...this.flags, ...flags]);
    child.stdout.on("data", () => child.kill());
    const { code, stdout, stderr } = await exited;
    assert.deepEqual([code, stdout], [1, ""], stderr);
    assert.match(stderr, reason);
    assert.deepEqual(this.#hashes(), before);
  }
}

/** Runs `use` with a started store, and stops the daemon that it leaves running. */
export async function withStore(flags, use) {
  const store = await new Store(flags).start();
  try {
    await use(store);
  } finally {
    const { exitCode, signalCode } = store.daemon.child;
    if (exitCode === null && signalCode === null) await store.stop();
  }
}

/** Files may no longer be written past this many bytes. */
export const limitFiles = (store, bytes) =>
  execFileSync("prlimit", [`--pid=${store.daemon.child.pid}`, `--fsize=${bytes}:`]);

/** Makes a grid, and sends it an edit that takes minutes. `ended` gives that edit's error. */
export async function beginEndlessEdit(client, grid) {
  await client.call("PutGrid", { grid, cols: 2048, rows: 2048 });
  const shape = { circle: { x: 1024, y: 1024, radius: 1000 } };
  const ops = Array.from({ length: 9000 }, (_, i) => ({ set: { shape, cost: 1 + (i % 2) } }));
  return { ended: client.call("Edit", { grid, ops }).catch((error) => error) };
}

/** All that defines every grid and graph. A snapshot holds the revision and the epoch too. */
export async function everything(daemon) {
  const { grids } = await daemon.stream("ListGrids");
  const { graphs } = await daemon.stream("ListGraphs");
  const ofGrid = async ({ name, ttlSeconds }) => {
    const { data } = await daemon.rest("ExportGrid", { grid: name });
    return [name, { ttlSeconds, data }];
  };
  const ofGraph = async ({ name }) => [
    `graph ${name}`,
    await daemon.stream("GetGraph", { graph: name, contents: true }),
  ];
  return Object.fromEntries(await Promise.all([...grids.map(ofGrid), ...graphs.map(ofGraph)]));
}

/** Turns a long string, such as a layer of cells, into its hash. */
export const shortened = (value) =>
  typeof value === "string" && value.length > 99
    ? createHash("sha1").update(value).digest("hex")
    : value;

export const noise = (below, count) => base64(Uint8Array.from({ length: count }, () => below(10)));

export const SIDE = 130;

export function randomOp(below) {
  const at = () => cell(below(SIDE), below(SIDE));
  const shape = () => block(below(SIDE), below(SIDE), 1 + below(9), 1 + below(9));
  const wholeBlock = () => block(64 * below(2), 64 * below(2), 64, 64);
  const id = `thing-${below(12)}`;
  const profiles = [[], [], [], ["boat"], ["bird", "default"]][below(5)];
  const ops = [
    () => ({ set: { shape: shape(), cost: below(4) / 2, profiles } }),
    () => ({ set: { shape: wholeBlock(), cost: 1 + below(2), profiles } }),
    () => ({ patch: { ...at(), cols: 20, rows: 20, costBytes: noise(below, 400), profiles } }),
    () => ({ putObstacle: { id, shape: shape(), cost: below(3), profiles } }),
    () => ({
      putObstacle: { id, shape: { circle: { x: below(SIDE), y: below(SIDE), radius: 2 } } },
    }),
    () => ({ removeObstacle: { id } }),
    () => ({ putTarget: { id, at: at(), groups: 1 + below(3) } }),
    () => ({ removeTarget: { id } }),
    () => ({ putLink: { id, from: at(), to: at(), twoWay: !below(2), profiles } }),
    () => ({ removeLink: { id } }),
    () => ({ setExits: { shape: shape(), exits: ["EAST"], profiles } }),
    () => ({ setExits: { shape: wholeBlock(), exits: ["EAST", "SOUTH", "WEST", "NORTH"] } }),
  ];
  const rare = [
    () => ({ patch: { ...at(), cols: 2, rows: 1, heights: [below(2), below(2)] } }),
    () => ({ setRules: { radius: below(3) / 4, diagonal: below(2) ? "ALWAYS" : "NEVER" } }),
    () => ({ moveWindow: { firstCell: cell(below(3) - 1, 0) } }),
  ];
  const choice = below(12) ? ops : rare;
  return choice[below(choice.length)]();
}

function randomGraphOp(below) {
  const node = () => `node-${below(4)}`;
  const ops = [
    () => ({ putNode: { id: node(), x: below(9), y: below(9) } }),
    () => ({ putEdge: { from: node(), to: node(), kind: `kind-${below(2)}`, twoWay: !below(2) } }),
    () => ({ putEdge: { from: node(), to: node(), cost: below(9) } }),
    () => ({ removeEdge: { from: node(), to: node() } }),
    () => ({ removeNode: { id: node() } }),
  ];
  return ops[below(ops.length)]();
}

/** A [method, request] on one of a few grids or graphs. Some fail, and some repeat an id. */
export function randomChange(below) {
  const name = () => `grid-${below(5)}`;
  const grid = name();
  const requestId = () => (below(2) ? `id-${below(40)}` : "");
  const edit = () => ({ ops: [randomOp(below), randomOp(below)], requestId: requestId() });
  const field = `field-${below(2)}`;
  const tree = `tree-${below(2)}`;
  const path = { from: cell(0, 0), to: cell(9, 9) };
  const graph = `grid-${below(2)}`;
  const nodes = [0, 1, 2].map((x) => ({ id: `node-${x}`, x, y: 0 }));
  const changes = [
    [1, () => ["PutGraph", { graph, nodes, ttlSeconds: 900 * below(2) }]],
    [4, () => ["EditGraph", { graph, ops: [randomGraphOp(below)], requestId: requestId() }]],
    [
      1,
      () =>
        below(3)
          ? ["PutGrid", { grid, cols: SIDE, rows: SIDE, heightfield: { maxStep: 1 } }]
          : ["DeleteGraph", { graph }],
    ],
    [12, () => ["Edit", { grid, ...edit() }]],
    [1, () => ["Edit", { grid, ...edit(), requireOpen: true }]],
    [1, () => ["Edit", { grid, ...edit(), dryRun: true }]],
    [1, () => ["Edit", { grid, ...edit(), ifRevision: 1 + below(9) }]],
    [
      3,
      () => [
        "Batch",
        { grid, calls: [{ edit: edit() }, { path }, { edit: edit() }], requestId: requestId() },
      ],
    ],
    [
      1,
      () => [
        "PutGrid",
        {
          grid,
          cols: SIDE,
          rows: SIDE,
          costBytes: noise(below, SIDE * SIDE),
          ttlSeconds: 900 * below(2),
        },
      ],
    ],
    [3, () => ["PutGrid", { grid, cloneOf: name() }]],
    [1, () => ["DeleteGrid", { grid }]],
    [1, () => ["BakeGrid", { grid }]],
    [1, () => ["PutField", { grid, field, group: 1 + below(2) }]],
    [1, () => ["DeleteField", { grid, field }]],
    [1, () => ["PutTree", { grid, tree, nodes: [{ kind: "WAIT", seconds: 1 + below(9) }] }]],
    [1, () => ["DeleteTree", { grid, tree }]],
  ].flatMap(([weight, make]) => Array(weight).fill(make));
  return changes[below(changes.length)]();
}
