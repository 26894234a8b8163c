import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { describe, it } from "node:test";
import { block } from "./support/client.mjs";
import { withDaemon } from "./support/daemon.mjs";
import { CostMap, seeded } from "./support/maps.mjs";

// Changes when a search breaks ties or counts `expanded` differently. If that was meant, copy the
// new value from the failure.
const PINNED = "4c79d8b35e67f973";

// Transports order a reply's fields differently.
const canonical = (reply) =>
  JSON.stringify(reply, (_, value) =>
    value?.constructor === Object ? Object.entries(value).sort() : value,
  );

async function playRoom(call, level, place, record) {
  const [grid, field, from] = ["room", "f", place()];
  const keepConnected = { from: [place()], to: [place(), place()], radius: 0.1 };
  const options = [
    { radius: 0.3, smooth: true, snap: 2 },
    { agentSize: 2, partial: true, snap: 2 },
    { within: 3, avoid: [block(60, 0, 2, 50)] },
    { maxCost: 20, output: "STEPS" },
    { maxExpanded: 3 },
  ];
  const queries = options.map((more, i) => ({
    from: place(),
    to: place(),
    watch: `w${i}`,
    ...more,
  }));
  const ops = [
    { putObstacle: { id: "b", shape: { circle: { x: 20, y: 9, radius: 4.1 } }, cost: 5 } },
    { putTarget: { id: "t", at: place(), groups: 3 } },
  ];
  await call("PutGrid", { grid, cloneOf: level });
  const calls = [
    { paths: { queries } },
    { path: { from, toAny: [place(), place()], snap: 2 } },
    { getField: { field } },
    { edit: { ops, keepConnected, dryRun: true } },
    { edit: { ops } },
    { getField: { field, since: 1, distances: true } },
    { putField: { field: "g", group: 2, radius: 0.2, snap: 1, within: 0.5 } },
    { path: { from, field: "g", maxSteps: 30, snap: 2 } },
    { sample: { field, points: [3.1, 4.2, 20.3, 15.4], smooth: true } },
    { flood: { from, maxCost: 6, radius: 0.2, snap: 2 } },
    { sight: { segments: [3.1, 4.2, 20.3, 15.4, 30, 2, 25, 18], radius: 0.1 } },
    { probe: { places: [from, { x: 7.7, y: 7.7 }], radius: 0.4 } },
    { random: { from, count: 4, seed: 9, snap: 2 } },
    { buildable: { keepConnected: { ...keepConnected, radius: 0 } } },
    { cells: { layer: "CLEARANCE" } },
    { cells: { layer: "REGION", agentSize: 2 } },
  ];
  const { results } = await call("Batch", { grid, calls });
  assert.deepEqual(
    results.filter((result) => result.error),
    [],
  );
  record(results);
  await call("RestoreGrid", { grid, data: (await call("ExportGrid", { grid })).data });
  record(await call("GetField", { grid, field: "g", distances: true }));
  await call("DeleteGrid", { grid });
}

async function hashOfAnswers(call) {
  const random = seeded(7);
  const hash = createHash("sha256");
  const record = (reply, ...keys) => hash.update(JSON.stringify(keys.map((key) => reply[key])));
  const [grid, field] = ["g", "f"];
  for (const diagonal of ["NO_CORNER_CUTTING", "ONE_CORNER", "ALWAYS", "NEVER"]) {
    for (const costs of [[0], [0, 2, 9]]) {
      const map = CostMap.random(random, 131, 67, costs);
      const place = () => map.randomCell(random);
      await call("PutGrid", {
        grid,
        ...map.source,
        diagonal,
        cellSize: 0.3,
        origin: { x: -0.1, y: 0.05 },
      });
      await call("PutField", {
        grid,
        field,
        goals: [{ at: place() }, { at: place(), influence: 3.5 }],
      });
      await call("Edit", {
        grid,
        ops: [{ putObstacle: { id: "a", shape: block(random(100), 5, 3, 50) } }],
      });
      const queries = Array.from({ length: 12 }, (_, i) => {
        return { from: place(), to: place(), output: i % 2 ? "POINTS" : "STEPS", pruning: i > 1 };
      });
      for (const path of (await call("FindPaths", { grid, queries })).paths) {
        record(path, "status", "cost", "length", "expanded", "points", "cells");
      }
      record(await call("GetField", { grid, field, distances: true }), "directions", "distances");
      if (diagonal !== (costs.length > 1 ? "ONE_CORNER" : "NO_CORNER_CUTTING")) continue;
      await call("BakeGrid", { grid });
      await playRoom(call, grid, place, (reply) => hash.update(canonical(reply)));
    }
  }
  return hash.digest("hex").slice(0, 16);
}

// The other transports carry the same protobuf as the stream.
const encodings = ["rest", "connectJson", "connectProto", "stream"];

describe("answers", () => {
  it("are the same at every SIMD level, worker count, slice size and encoding", async () => {
    const { simdLevels } = await withDaemon([], (daemon) => daemon.rest("GetInfo"));
    const hashes = {};
    for (const simd of simdLevels) {
      for (const workers of ["1", "4"]) {
        const slice = workers === "1" ? "500" : "20";
        await withDaemon(
          ["--simd", simd, "--workers", workers, "--slice-us", slice],
          async (daemon) => {
            assert.equal((await daemon.rest("GetInfo")).simd, simd);
            for (const transport of encodings) {
              hashes[`${simd} ${workers} ${transport}`] = await hashOfAnswers(
                daemon[transport].bind(daemon),
              );
            }
          },
        );
      }
    }
    assert.equal(new Set(Object.values(hashes)).size, 1, JSON.stringify(hashes, null, 1));
    assert.equal(Object.values(hashes)[0], PINNED);
  });
});
