// A guard that patrols, chases the player on sight, attacks in range and goes back to its patrol.
// Start a daemon, then: node examples/guard.mjs [ADDRESS]
import { bt, connect } from "navd";

const player = { id: "player" };
const guard = bt.selector(
  bt.sequence(bt.within(player, 1.5), bt.emit("attack", { wait: true })),
  bt.sequence(bt.inSight(player, 10), bt.chase(player)),
  bt.sequenceWithMemory(
    bt.moveTo({ at: { col: 8, row: 1 } }),
    bt.emit("east post"),
    bt.wait(0.5),
    bt.moveTo({ at: { col: 1, row: 1 } }),
    bt.emit("west post"),
    bt.wait(0.5),
  ),
);

const nav = await connect(process.argv[2]);
const room = await nav.create("guard-example", {
  text: [
    "..............",
    "..............",
    "..............",
    "..............",
    "##########....",
    "..............",
    "..............",
  ],
  radius: 0.4,
});
await room.tree("guard", guard);
const crowd = await room.createCrowd("guards");
crowd.add(1, { col: 1, row: 1 }, { tree: "guard" });

async function play(story, at, seconds) {
  console.log(story);
  await room.edit([{ putTarget: { id: "player", at } }]);
  for (let tick = 1; tick <= seconds * 20; tick++) {
    // A swing takes a second, and then the tree may go on.
    if (tick % 20 === 0) crowd.report(1, true, "attack");
    for (const { id, kind, name } of await crowd.step(1 / 20)) {
      const { x, y } = crowd.agents.get(id);
      if (kind === "EMIT") console.log(`  ${name} at ${x.toFixed(0)},${y.toFixed(0)}`);
    }
  }
}

await play("The player hides behind the wall.", { x: 3, y: 6 }, 5);
await play("The player steps out.", { x: 12.5, y: 3.5 }, 4.5);
await play("The player is gone again.", { x: 1, y: 6 }, 4);
await room.dispose();
await nav.close();
