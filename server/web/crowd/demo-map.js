// The demo's map, and where its agents start.

export const AGENT_COUNT = 20000;
export const [COLS, ROWS] = [384, 288];

/** The same numbers every time, from 0 to 1. */
function seeded(seed = 11) {
  return () => (seed = (seed * 48271) % 2147483647) / 2147483647;
}

/** Ponds of mud, scattered pillars, and two ring walls with gates. */
export function landscape() {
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

/** Spreads the agents over the open cells outside the walls. @param {import("../grid/room.js").Room} room */
export function muster(room) {
  const random = seeded();
  const taken = new Set();
  while (taken.size < AGENT_COUNT) {
    const at = { x: random() * COLS, y: random() * ROWS };
    if (Math.hypot(at.x - COLS / 2, at.y - ROWS / 2) > 120 && room.costs[room.layout.indexAt(at)])
      taken.add(room.layout.indexAt(at));
  }
  return [...taken].map((index, id) => {
    const at = { col: index % COLS, row: Math.floor(index / COLS) };
    return { add: { id, at, radius: 0.35, maxSpeed: 10 + Math.round(random() * 8), maxAccel: 40 } };
  });
}
