// Small things to draw on the map. Positions are the layout's, and sizes are in pixels.
import { GROUND, css } from "../page/palette.js";
import { camera } from "./stage.js";

/** @typedef {import("../net/api.js").Point} Point @typedef {CanvasRenderingContext2D} Context */

export const PIN_PIXELS = 8;

/** @param {ArrayLike<number>} flat x,y @returns {Point[]} */
export const pointsOf = (flat) =>
  Array.from({ length: flat.length / 2 }, (_, i) => ({ x: flat[2 * i], y: flat[2 * i + 1] }));

/** Adds a line through the points to the context's path. @param {Context} context @param {Point[]} points */
export function trace(context, points) {
  points.forEach((point, i) => {
    const { x, y } = camera.toPixels(point);
    if (i) context.lineTo(x, y);
    else context.moveTo(x, y);
  });
}

/**
 * Adds a curve that bows to one side, so that a link does not look like a walk.
 * @param {Context} context @param {Point} from @param {Point} to
 */
export function traceLeap(context, from, to) {
  const isForward = from.x < to.x || (from.x === to.x && from.y < to.y);
  const [a, b] = (isForward ? [from, to] : [to, from]).map((end) => camera.toPixels(end));
  context.moveTo(a.x, a.y);
  const [x, y] = [(a.x + b.x) / 2 + (b.y - a.y) / 4, (a.y + b.y) / 2 - (b.x - a.x) / 4];
  context.quadraticCurveTo(x, y, b.x, b.y);
}

/** Adds a circle. @param {Context} context @param {Point} at @param {number} radius */
export function traceCircle(context, at, radius) {
  const { x, y } = camera.toPixels(at);
  context.moveTo(x + radius, y);
  context.arc(x, y, radius, 0, 2 * Math.PI);
}

/**
 * Strokes what `build` adds to a new path.
 * @param {Context} context
 * @param {{colour: number, width: number, alpha?: number, isDashed?: boolean}} style
 * @param {() => void} build
 */
export function stroke(context, { colour, width, alpha, isDashed }, build) {
  context.beginPath();
  build();
  Object.assign(context, { strokeStyle: css(colour, alpha), lineWidth: width });
  context.lineCap = context.lineJoin = "round";
  context.setLineDash(isDashed ? [4, 7] : []);
  context.stroke();
  context.setLineDash([]);
}

/** @param {Context} context @param {string} style @param {() => void} build */
export function fill(context, style, build) {
  context.beginPath();
  build();
  context.fillStyle = style;
  context.fill();
}

/** @param {Context} context @param {Point} at @param {number} colour @param {number} radius in cells */
export function drawPin(context, at, colour, radius = 0) {
  /** @type {[number, string][]} */
  const discs = [
    [Math.max(radius * camera.scale, PIN_PIXELS + 6), css(colour, 0.25)],
    [PIN_PIXELS + 1, css(GROUND)],
    [PIN_PIXELS - 1, css(colour)],
  ];
  for (const [size, style] of discs) fill(context, style, () => traceCircle(context, at, size));
}
