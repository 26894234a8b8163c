// Colours, as 0xRRGGBB. The daemon's PNG pictures use the same.

export const GROUND = 0x182030;
export const VOID = 0x0b0f17;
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
export const THIN_WALL = 0xe4eaf5;
export const ONE_WAY = 0xffa94d;
export const LINK = 0xc79bff;
export const PICKED = 0xffffff;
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

/**
 * For regions and the like. Steps of the golden ratio round the hues never repeat, and keep near
 * numbers far apart.
 * @param {number} id
 */
export function numberedColour(id) {
  const [hue, lightness] = [(id * 0.618033988749895) % 1, 0.3 + (id % 3) * 0.08];
  const [red, green, blue] = [0, 8, 4].map((offset) => {
    const at = (offset + hue * 12) % 12;
    return Math.round(255 * lightness * (1 - 0.5 * Math.max(-1, Math.min(at - 3, 9 - at, 1))));
  });
  return (red << 16) | (green << 8) | blue;
}

/** @param {number} cost of an open cell */
export function costColour(cost) {
  if (cost === 1) return GROUND;
  return cost < 1 ? mix(GROUND, ROAD, 1.2 - cost) : mix(GROUND, MUD, (cost - 1) / (cost + 2));
}

/** @param {number} colour */
export const css = (colour, alpha = 1) =>
  `rgb(${colour >> 16} ${(colour >> 8) & 255} ${colour & 255} / ${alpha})`;
