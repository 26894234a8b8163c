// The defenders are a navd crowd. The room says where the leading creep is, and their tree does the
// rest inside the daemon.
import { bt, type Room, type RoomCrowd } from "navd";
import { unitAt, type State, type Unit } from "./state.js";

const IDS = [1, 2, 3];
const POST = { x: 20.5, y: 3.5 };

const prey = { xKey: "preyX", yKey: "preyY" };
const defender = bt.selector(
  bt.sequence(
    bt.compare("alarm", "==", true),
    bt.selector(
      bt.sequence(bt.within(prey, 1), bt.sequenceWithMemory(bt.emit("strike"), bt.wait(0.5))),
      bt.chase(prey),
    ),
  ),
  bt.moveTo({ at: POST }),
);

export async function postDefenders(grid: Room): Promise<RoomCrowd> {
  await grid.tree("defender", defender);
  const crowd = await grid.createCrowd("defenders");
  for (const id of IDS) {
    crowd.add(id, { x: POST.x, y: POST.y + id - 2 }, { radius: 0.3, tree: "defender" });
  }
  return crowd;
}

/** One round trip. Gives the number of strikes on the intruder. */
export async function stepDefenders(
  crowd: RoomCrowd,
  state: State,
  intruder: Unit | undefined,
  dt: number,
): Promise<number> {
  crowd.setValue(IDS, "alarm", intruder !== undefined);
  if (intruder) crowd.setValue(IDS, "preyX", intruder.x).setValue(IDS, "preyY", intruder.y);
  const events = await crowd.step(dt);
  for (const { id, x, y } of crowd.agents.values()) {
    const unit = state.defenders.get(`${id}`);
    if (unit) unit.assign({ x, y });
    else state.defenders.set(`${id}`, unitAt({ x, y }));
  }
  return events.filter((event) => event.name === "strike").length;
}
