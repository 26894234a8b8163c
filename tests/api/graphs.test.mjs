import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { fails, isInvalid, transports } from "./support/client.mjs";
import { sharedDaemon } from "./support/daemon.mjs";

const nodes = [
  { id: "a", x: 0, y: 0 },
  { id: "b", x: 3, y: 4 },
  { id: "c", x: 6, y: 0 },
  { id: "far", x: -50, y: 0 },
];
const edges = [
  { from: "b", to: "a", twoWay: true },
  { from: "b", to: "c", kind: "jump", data: "low" },
];

describe("graphs", () => {
  const daemon = sharedDaemon(["--max-nodes", "5"]);
  let made = 0;
  async function graphOver(transport = "rest", more = {}) {
    const graph = `graph-${++made}`;
    const call = (method, request) => daemon[transport](method, { graph, ...request });
    await call("PutGraph", { nodes, edges, ...more });
    return call;
  }

  for (const transport of transports) {
    it(`finds paths, floods and near nodes over ${transport}`, async () => {
      const call = await graphOver(transport);
      const path = await call("FindGraphPath", { from: "a", to: "c" });
      assert.deepEqual([path.status, path.cost, path.nodes], ["FOUND", 10, ["a", "b", "c"]]);
      assert.deepEqual(path.edges, [
        { from: "a", to: "b", cost: 5, kind: "", data: "", twoWay: true },
        { ...edges[1], cost: 5, twoWay: false },
      ]);
      assert.equal((await call("FindGraphPath", { from: "c", to: "a" })).status, "UNREACHABLE");
      assert.deepEqual((await call("FloodGraph", { from: "a", maxCost: 5 })).nodes, ["a", "b"]);
      const { node, distance } = await call("FindNearestNode", { x: 6, y: -2 });
      assert.deepEqual([node, distance], [nodes[2], 2]);
      const ops = [
        { putEdge: { from: "a", to: "far", cost: 1 } },
        { putEdge: { from: "far", to: "c", cost: 1 } },
      ];
      assert.deepEqual(await call("EditGraph", { ops }), { accepted: true, revision: 2 });
      assert.equal((await call("FindGraphPath", { from: "a", to: "c" })).cost, 2);
      assert.equal((await call("DeleteGraph")).deleted, true);
      await fails(call("GetGraph"), "not_found", /no graph named "graph-\d+"/);
    });
  }

  it("keeps the status that says why a path is partial", async () => {
    const call = await graphOver();
    const short = await call("FindGraphPath", { from: "a", to: "c", maxCost: 9 });
    assert.deepEqual([short.status, short.nodes], ["BUDGET_EXCEEDED", ["a", "b"]]);
    const near = await call("FindGraphPath", { from: "b", to: "far", partial: true });
    assert.deepEqual([near.status, near.nodes], ["UNREACHABLE", ["b", "a"]]);
  });

  it("applies an edit whole, once, or not at all", async () => {
    const call = await graphOver();
    const ops = [{ removeNode: { id: "b" } }];
    const bad = [...ops, { putEdge: { from: "a", to: "b" } }];
    await isInvalid(call("EditGraph", { ops: bad }), /ops\[1\].putEdge.to is "b"/);
    await fails(call("EditGraph", { ops, ifRevision: 7 }), "aborted", /is at 1/);
    const more = ["d", "e"].map((id) => ({ putNode: { id } }));
    await fails(call("EditGraph", { ops: more }), "resource_exhausted", /--max-nodes/);
    assert.equal((await call("EditGraph", { ops, dryRun: true })).revision, 1);
    assert.equal((await call("GetGraph")).edges, 2);
    for (let i = 0; i < 2; i++) await call("EditGraph", { ops, requestId: "once" });
    const after = await call("GetGraph");
    assert.deepEqual([after.revision, after.nodes, after.edges], [2, 3, 0]);
  });

  it("names what is wrong", async () => {
    const put = (more) => graphOver("rest", more);
    await isInvalid(put({ edges: [{ from: "a", to: "z" }] }), /edges\[0\].to is "z"/);
    await isInvalid(put({ nodes: [{ id: "a", x: 1 }] }), /nodes\[0\].y: is missing/);
    await isInvalid(put({ nodes: [{ id: "a" }, { id: "a" }] }), /nodes\[1\].id is "a"/);
    await isInvalid(put({ nodes: [{ id: "a" }, { id: "b" }] }), /edges\[0\].cost is missing/);
    await fails((await put())("FindGraphPath", { from: "a", to: "z" }), "not_found", /to is "z"/);
  });

  it("returns its contents, and shares no name with a grid", async () => {
    const { contents, name } = await (await graphOver())("GetGraph", { contents: true });
    assert.deepEqual([contents.nodes, contents.edges.length], [nodes, 2]);
    await daemon.rest("PutGrid", { grid: name, cols: 1, rows: 1 });
    assert.equal((await daemon.rest("PutGraph", { ...contents, graph: name })).revision, 2);
    assert.equal((await daemon.rest("ListGrids")).grids.length, 1);
  });

  it("expires", async () => {
    await daemon.rest("PutGraph", { graph: "brief", ttlSeconds: 0.05 });
    const names = async () => (await daemon.rest("ListGraphs")).graphs.map((each) => each.name);
    for (let i = 0; i < 500 && (await names()).includes("brief"); i++) await sleep(20);
    await fails(daemon.rest("GetGraph", { graph: "brief" }), "not_found", /brief/);
  });
});
