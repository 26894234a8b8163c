// The ground of the skirmish: a generated map, and where on any map the two sides start.

/** @typedef {import("navd").Room} Room */
/** @typedef {{x: number, y: number}} Point */

/**
 * @param {number} seed
 * @returns {() => number} numbers from 0 to 1
 */
export function randomFrom(seed) {
  let state = seed;
  return () => (state = (Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 32;
}

/**
 * Two ridges, each with one gap, and rocks between them.
 * @param {() => number} random
 * @returns {string[]} rows of cells
 */
export function generateMap(random) {
  const [cols, rows] = [240, 100];
  const cells = Array.from({ length: rows }, () => Array(cols).fill("."));
  for (const col of [62, 172]) {
    const gap = 25 + Math.floor(random() * 42);
    cells.forEach((line, row) => {
      const shift = Math.round(3 * Math.sin(row / 7 + col));
      if (row < gap || row >= gap + 8) line.fill("#", col + shift, col + shift + 6);
    });
  }
  for (let rock = 0; rock < 14; rock++) {
    const [col, row] = [80 + Math.floor(random() * 78), Math.floor(random() * (rows - 4))];
    for (const line of cells.slice(row, row + 3)) line.fill("#", col, col + 2 + (rock % 3));
  }
  return cells.map((line) => line.join(""));
}

/**
 * The two roomy places that are furthest apart, of some that a large unit can walk between.
 * @param {Room} room
 * @returns {Promise<Point[]>}
 */
export async function findBases(room) {
  const { cols, rows } = room.info;
  const lattice = Array.from({ length: 48 * 48 }, (_, i) => ({
    x: (((i % 48) + 0.5) * cols) / 48,
    y: ((Math.floor(i / 48) + 0.5) * rows) / 48,
  }));
  const { results } = await room.probe({ places: lattice, radius: 1 });
  const roomy = lattice.map((at, i) => ({ at, ...results[i] })).filter((p) => p.clearance >= 24);
  let best = { length: 0, bases: [] };
  for (const a of roomy) {
    for (const b of roomy.filter(({ region }) => region === a.region)) {
      const length = Math.hypot(a.at.x - b.at.x, a.at.y - b.at.y);
      if (length > best.length) best = { length, bases: [a.at, b.at] };
    }
  }
  if (best.length < 100) throw new Error("the map needs two clearings 48 wide and 100 apart");
  return best.bases;
}

/**
 * The point at some distance along a path.
 * @param {number[]} points flat x,y
 * @param {number} distance
 * @returns {Point}
 */
export function pointAlong(points, distance) {
  let left = distance;
  for (let i = 2; i < points.length; i += 2) {
    const [x, y, nextX, nextY] = points.slice(i - 2, i + 2);
    const length = Math.hypot(nextX - x, nextY - y);
    if (left <= length) return { x: x + ((nextX - x) * left) / length, y: y + ((nextY - y) * left) / length };
    left -= length;
  }
  return { x: points.at(-2), y: points.at(-1) };
}
