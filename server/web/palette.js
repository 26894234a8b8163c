// Colours, as 0xRRGGBB. The daemon's PNG pictures use the same.

export const GROUND = 0x182030;
export const WALL = 0x7585a3;
export const MUD = 0xa8702f;
export const ROAD = 0x1f8a8a;
export const OBSTACLE = 0xe0605a;
export const BUILDABLE = 0x1f6b4a;
export const PATH = 0xffd95a;
export const FAILED_PATH = 0xff8a5c;
export const START = 0x4ade80;
export const GOAL = 0xff5c93;
export const AGENTS = [0x6ee7ff, 0x8fb4ff, 0xb9f6e4];
export const REGIONS = [0x2a7fb8, 0x2f9e6e, 0xb8862a, 0x8d55b8, 0xb8506e, 0x2a9fae, 0x7c9a35];
const RAMP = [0x3fc1a5, 0x2a7fb8, 0x3b4a9c, 0x38245c];

/** From `a` at 0 to `b` at 1. @param {number} a @param {number} b @param {number} part */
export function mix(a, b, part) {
  const weight = Math.floor(Math.min(Math.max(part, 0), 1) * 256);
  const redBlue = ((a & 0xff00ff) * (256 - weight) + (b & 0xff00ff) * weight) >>> 8;
  const green = ((a & 0xff00) * (256 - weight) + (b & 0xff00) * weight) >>> 8;
  return (redBlue & 0xff00ff) | (green & 0xff00);
}

/** @param {number} part from 0 to 1 */
export function ramp(part) {
  const at = Math.min(part, 0.999) * (RAMP.length - 1);
  return mix(RAMP[Math.floor(at)], RAMP[Math.floor(at) + 1], at % 1);
}

/** @param {number} cost of an open cell */
export function costColour(cost) {
  if (cost === 1) return GROUND;
  return cost < 1 ? mix(GROUND, ROAD, 1.2 - cost) : mix(GROUND, MUD, (cost - 1) / (cost + 2));
}

/** @param {number} colour */
export const css = (colour, alpha = 1) =>
  `rgb(${colour >> 16} ${(colour >> 8) & 255} ${colour & 255} / ${alpha})`;
