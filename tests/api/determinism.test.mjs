import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { describe, it } from "node:test";
import { block, transports } from "./support/client.mjs";
import { withDaemon } from "./support/daemon.mjs";
import { CostMap, seeded } from "./support/maps.mjs";

// Changes when a search breaks ties or counts `expanded` differently. If that was meant, copy the
// new value from the failure.
const PINNED = "161b7be4ad1896c2";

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
    }
  }
  return hash.digest("hex").slice(0, 16);
}

describe("answers", () => {
  it("are the same at every SIMD level, worker count and encoding", async () => {
    const { simdLevels } = await withDaemon([], (daemon) => daemon.rest("GetInfo"));
    const hashes = {};
    for (const simd of simdLevels) {
      for (const workers of ["1", "4"]) {
        await withDaemon(["--simd", simd, "--workers", workers], async (daemon) => {
          assert.equal((await daemon.rest("GetInfo")).simd, simd);
          for (const transport of transports) {
            hashes[`${simd} ${workers} ${transport}`] = await hashOfAnswers(
              daemon[transport].bind(daemon),
            );
          }
        });
      }
    }
    assert.equal(new Set(Object.values(hashes)).size, 1, JSON.stringify(hashes, null, 1));
    assert.equal(Object.values(hashes)[0], PINNED);
  });
});
