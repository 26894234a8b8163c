import { connect, type Path } from "navd";
import { startDaemon } from "navd/testing";

const daemon = await startDaemon();
const nav = await connect(daemon.address);
await nav.create("level", { cols: 9, rows: 9 });
const room = await nav.clone("level", "room");
const path: Path = await room.findPath({ col: 2, row: 2 }, { x: 6.5, y: 2.5 }, { radius: 0.4 });
// @ts-expect-error The options are typed from the schema.
await room.flood({ maxCots: 1 }).catch(() => console.log(path.cost));
await nav.close();
await daemon.stop();
