// The demo: a grid of the page's own, with a crowd that the page steps.
import { call, gridPath } from "./api.js";
import { callForCrowd } from "./crowd.js";
import { write } from "./dom.js";
import { repeat } from "./tasks.js";

const AGENT_COUNT = 20000;
const [COLS, ROWS] = [384, 288];
const TICK_MS = 50;

/** Each tab has its own, so that two never step one crowd. */
export const DEMO_NAME = `crowd-demo-${Math.random().toString(36).slice(2, 6)}`;

/** The same numbers every time, from 0 to 1. */
function seeded(seed = 11) {
  return () => (seed = (seed * 48271) % 2147483647) / 2147483647;
}

/** Ponds of mud, scattered pillars, and two ring walls with gates. */
function landscape() {
  const random = seeded();
  /** @param {number} count @param {number} least @param {number} most @param {number} cost */
  const discs = (count, least, most, cost) =>
    Array.from({ length: count }, () => {
      const circle = {
        x: random() * COLS,
        y: random() * ROWS,
        radius: least + random() * (most - least),
      };
      return { set: { shape: { circle }, cost } };
    }).filter(
      ({ set }) =>
        cost || Math.hypot(set.shape.circle.x - COLS / 2, set.shape.circle.y - ROWS / 2) > 128,
    );
  /** @param {number} radius @param {number} gates @param {number} turn */
  const ring = (radius, gates, turn) =>
    Array.from({ length: gates }, (_, gate) => {
      const sweep = (2 * Math.PI) / gates - 17 / radius;
      const angles = Array.from(
        { length: 17 },
        (_, i) => turn + (gate * 2 * Math.PI) / gates + (sweep * i) / 16,
      );
      /** @param {number} reach */
      const arc = (reach) =>
        angles.map((a) => [COLS / 2 + Math.cos(a) * reach, ROWS / 2 + Math.sin(a) * reach]);
      return {
        set: {
          shape: { polygon: { points: [...arc(radius), ...arc(radius + 3).reverse()].flat() } },
        },
      };
    });
  return [...discs(26, 8, 22, 3), ...discs(90, 2, 7, 0), ...ring(62, 5, 0.4), ...ring(112, 8, 0)];
}

export async function createDemo() {
  const path = gridPath(DEMO_NAME);
  await call("PUT", path, { json: { cols: COLS, rows: ROWS, ttlSeconds: 120 } });
  await call("POST", `${path}/edit`, { json: { ops: landscape() } });
}

/** Spreads the agents over the open cells outside the walls. @param {import("./room.js").Room} room */
function muster(room) {
  const random = seeded();
  const taken = new Set();
  while (taken.size < AGENT_COUNT) {
    const at = { x: random() * COLS, y: random() * ROWS };
    if (Math.hypot(at.x - COLS / 2, at.y - ROWS / 2) > 120 && room.costs[room.indexAt(at)])
      taken.add(room.indexAt(at));
  }
  const adds = [...taken].map((index, id) => {
    const at = { col: index % COLS, row: Math.floor(index / COLS) };
    return { add: { id, at, radius: 0.35, maxSpeed: 10 + Math.round(random() * 8), maxAccel: 40 } };
  });
  return [...adds, { follow: { ids: adds.map(({ add }) => add.id), field: "rally" } }];
}

/**
 * Steps a new crowd towards the route's goal, until the room is left.
 * @param {import("./route.js").Route} route @param {import("./crowd.js").Crowds} crowds
 */
export function runDemo(route, crowds) {
  const { room } = route;
  const options = { signal: room.signal, renews: true };
  const crowd = `${room.path}/crowds/runners`;
  route.to = { x: COLS / 2, y: ROWS / 2 };
  let [tick, goal] = [0, route.from];
  repeat(room.signal, async () => {
    const commands = tick ? [] : muster(room);
    if (!tick) await call("PUT", crowd, { ...options, json: {} });
    if (goal !== route.to) {
      const json = { goals: [{ at: room.toWorld((goal = route.to)) }], radius: 0.35, snap: 20 };
      await call("PUT", `${room.path}/fields/rally`, { ...options, json, shown: true });
      if (tick) commands.push({ follow: { ids: [...Array(AGENT_COUNT).keys()], field: "rally" } });
    }
    const started = performance.now();
    const json = { tick: tick + 1, dt: TICK_MS / 1000, commands };
    crowds.show("runners", await callForCrowd("POST", `${crowd}/step`, { ...options, json }));
    if (tick++ % 10 === 0) {
      const time = Math.round(performance.now() - started);
      write({
        "crowd-note": `Click to send them there. A tick is one request, which took ${time} ms.`,
      });
    }
    return TICK_MS;
  });
}
