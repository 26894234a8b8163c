// Kills a daemon at random points of a pipelined game, and holds what comes back against a daemon
// that has no store and is never killed.
import assert from "node:assert/strict";
import { it } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { base64 } from "./support/client.mjs";
import { withDaemon } from "./support/daemon.mjs";
import { seeded } from "./support/maps.mjs";
import { decode, messageType } from "./support/schema.mjs";
import { everything, randomChange, withStore } from "./support/store.mjs";

const KILLS = Number(process.env.NAVD_TEST_KILLS ?? 6);
const BURST = 120;

const unpack = (type, data) => decode(messageType(type), Buffer.from(data, "base64"));
const outcome = (answer) => answer.catch(({ code }) => ({ code }));

/** Two daemons never have the same epochs. */
async function withoutEpochs(daemon) {
  const grids = await everything(daemon);
  for (const each of Object.values(grids)) {
    if (each.data) each.data = unpack("SnapshotContents", unpack("Snapshot", each.data).contents);
    delete (each.data ?? each).epoch;
  }
  delete grids.clock;
  return grids;
}

// Large enough to bring a checkpoint on every few times.
const ballast = [
  "PutGrid",
  { grid: "ballast", cols: 256, rows: 256, costFloats: base64(new Float32Array(65536).fill(2)) },
];

it("keeps every answered change, and nothing by halves, whenever it is killed", async () => {
  const below = seeded(Number(process.env.NAVD_TEST_SEED ?? 9));
  await withDaemon([], (plain) =>
    withStore([], async (store) => {
      // Its revision tells how far a burst got.
      let clock = await store.call("PutGrid", { grid: "clock", cols: 1, rows: 1 });
      const tick = () =>
        outcome(store.call("Edit", { grid: "clock", ops: [{ clearObstacles: {} }] }));
      for (let round = 0; round < KILLS; round++) {
        const changes = Array.from({ length: BURST }, () =>
          below(8) ? randomChange(below) : ballast,
        );
        const sent = changes.map((change) => [outcome(store.call(...change)), tick()]);
        await sent[below(BURST)][0];
        if (below(2)) await sleep(below(20));
        await store.restart("kill");

        const { revision, epoch } = await store.call("GetGrid", { grid: "clock" });
        assert.equal(epoch, clock.epoch);
        const done = revision - clock.revision;
        clock = { revision, epoch };
        const found = await withoutEpochs(store.daemon);
        for (const [i, change] of changes.entries()) {
          const [answer, ticked] = await Promise.all(sent[i]);
          assert.ok(i < done || ticked.code, `tick ${i} was answered and lost`);
          assert.ok(
            i <= done || answer.code || change[1].dryRun,
            `change ${i} was answered and lost`,
          );
          if (i >= done) continue;
          const expected = await outcome(plain.stream(...change));
          if (answer.code !== "closed") assert.equal(answer.revision, expected.revision);
        }

        // The change after the last tick may have been kept too.
        const isAsItWas = isDeepStrictEqual(found, await withoutEpochs(plain));
        if (done < BURST) await outcome(plain.stream(...changes[done]));
        if (done < BURST && isAsItWas) await outcome(store.call(...changes[done]));
        assert.deepEqual(await withoutEpochs(store.daemon), await withoutEpochs(plain));
        if (round % 4 === 3) await store.restart("stop");
      }
    }),
  );
});
