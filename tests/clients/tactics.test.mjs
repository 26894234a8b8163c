// Areas, sight and turns in the Node client.
import assert from "node:assert/strict";
import { test } from "node:test";
import { bt } from "navd";
import { cell, withNav } from "./support.mjs";

const shape = (col) => ({ cells: cell(col, 0) });

test(
  "a room opens doors, looks about and previews a move",
  withNav(async (nav) => {
    const room = await nav.create("room", { cols: 6, rows: 1 });
    const ops = [
      { putObstacle: { id: "door", shape: shape(2), area: 7 } },
      { putProfile: { id: "key", areas: [{ area: 7, cost: 1 }] } },
    ];
    await room.call("Edit", { ops });
    const from = cell(0, 0);
    assert.deepEqual([...(await room.getVisible({ from })).cells], [0, 0, 1, 0, 2, 0]);
    const move = { from, profile: "key", noStop: [shape(1)], mustStop: [shape(2)], parents: true };
    const { cells, parents, crossedParents } = await room.flood(move);
    assert.deepEqual([...cells, ...parents, ...crossedParents], [0, 0, 2, 0, -1, 2, 0]);
    await room.tree("watch", bt.inSight({ at: cell(5, 0) }, 9, { sightProfile: "key" }));
    assert.equal((await room.getTree({ tree: "watch" })).nodes[0].sightProfile, "key");
  }),
);
