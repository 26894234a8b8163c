// Which obstacles cover a cell. As in the daemon, a shape covers the cells that it overlaps with
// positive area.
import { pointsOf } from "../canvas/pen.js";
import { listAll } from "../net/api.js";

/**
 * @typedef {import("../net/api.js").Point} Point
 * @typedef {import("../canvas/layout.js").Cell} Cell
 * @typedef {object} Shape
 * @property {Cell & {cols?: number, rows?: number}} [cells]
 * @property {Point & {width: number, height: number}} [rect]
 * @property {Point & {radius: number}} [circle]
 * @property {{points: number[]}} [polygon]
 * @property {number} [minHeight]
 * @property {number} [maxHeight]
 * @typedef {{id: string, cost: number, area?: number, shape: Shape, profiles: string[]}} Obstacle
 */

const TINY = 1e-9;

/** @param {Point[]} corners @returns {[Point, Point][]} */
const edgesOf = (corners) => corners.map((from, i) => [from, corners[(i + 1) % corners.length]]);

/** Positive on the inner side of a cell's edge. @param {Point} a @param {Point} b @param {Point} point */
const turn = (a, b, { x, y }) => (b.x - a.x) * (y - a.y) - (b.y - a.y) * (x - a.x);

/** @param {Point} a @param {Point} b @param {number} part */
const between = (a, b, part) => ({ x: a.x + (b.x - a.x) * part, y: a.y + (b.y - a.y) * part });

/** Clips the polygon to the cell, as Sutherland and Hodgman do. @param {Point[]} polygon @param {Point[]} corners */
function overlapsPolygon(polygon, corners) {
  for (const [a, b] of edgesOf(corners))
    polygon = edgesOf(polygon).flatMap(([from, to]) => {
      const [start, end] = [turn(a, b, from), turn(a, b, to)];
      const crossing = start * end < 0 ? [between(from, to, start / (start - end))] : [];
      return start >= 0 ? [from, ...crossing] : crossing;
    });
  return Math.abs(edgesOf(polygon).reduce((sum, [a, b]) => sum + turn(a, b, corners[0]), 0)) > TINY;
}

/** @param {Point} centre @param {number} radius @param {Point[]} corners */
function overlapsCircle(centre, radius, corners) {
  const edges = edgesOf(corners);
  if (edges.every(([a, b]) => turn(a, b, centre) >= 0)) return true;
  return edges.some(([a, b]) => {
    const [dx, dy] = [b.x - a.x, b.y - a.y];
    const along = ((centre.x - a.x) * dx + (centre.y - a.y) * dy) / (dx * dx + dy * dy);
    const { x, y } = between(a, b, Math.min(Math.max(along, 0), 1));
    return Math.hypot(x - centre.x, y - centre.y) < radius - TINY;
  });
}

/** @param {import("./room.js").Room} room @param {Shape} shape @param {Cell} cell */
function covers(room, { cells, rect, circle, polygon }, cell) {
  if (cells) {
    const { col, row } = room.fromGridCell(cells);
    const [across, down] = [cell.col - col, cell.row - row];
    return across >= 0 && down >= 0 && across < (cells.cols ?? 1) && down < (cells.rows ?? 1);
  }
  const corners = room.layout.corners(cell);
  if (circle) {
    const [centre] = pointsOf(room.fromWorld([circle.x, circle.y]));
    return overlapsCircle(centre, circle.radius / room.grid.cellSize, corners);
  }
  const { x = 0, y = 0, width = 0, height = 0 } = rect ?? {};
  const flat = polygon?.points ?? [x, y, x + width, y, x + width, y + height, x, y + height];
  return overlapsPolygon(pointsOf(room.fromWorld(flat)), corners);
}

/** @param {import("./room.js").Room} room @param {Cell} cell @param {AbortSignal} signal */
export async function obstaclesAt(room, cell, signal) {
  /** @type {Obstacle[]} */
  const all = room.grid.obstacles ? await listAll(room.path, "obstacles", signal) : [];
  const height = room.heightAt(room.layout.centre(cell));
  /** @param {Shape} shape */
  const reachesFloor = ({ minHeight = -Infinity, maxHeight = Infinity }) =>
    height === undefined || (minHeight <= height && height <= maxHeight);
  return all.filter(
    (each) => room.isReachedBy(each) && reachesFloor(each.shape) && covers(room, each.shape, cell),
  );
}
