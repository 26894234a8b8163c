// What the colours of open cells can show.
import { call, gridPath } from "./api.js";
import { floats, readBlock } from "./wire.js";
import { find, number } from "./dom.js";
import * as palette from "./palette.js";

/**
 * @typedef {object} Layer
 * @property {(index: number) => number} colour
 * @property {(index: number) => string} describe
 * @property {[number, string][]} legend
 * @property {Uint8Array} [arrows]
 * @property {number} [cellCount] that it was read for
 * @typedef {(route: import("./route.js").Route, shown: boolean) => Promise<Layer>} LayerReader
 */

const { BUILDABLE, GROUND, OBSTACLE, REGIONS, costColour, mix, ramp } = palette;
const CONTOURS = 24;

/** Grids with names that start so are the inspector's own, and are not listed. */
export const SCRATCH_PREFIX = "navd-inspector:";
const scratchPath = gridPath(SCRATCH_PREFIX + Math.random().toString(36).slice(2));

/** @param {Float32Array} values */
function rangeOf(values) {
  let lowest = Infinity;
  let highest = -Infinity;
  for (let i = 0; i < values.length; i++) {
    if (values[i] < lowest) lowest = values[i];
    if (values[i] > highest) highest = values[i];
  }
  return { lowest, highest };
}

/** @param {import("./room.js").Room} room @returns {Layer} */
export function costLayer(room) {
  return {
    colour(i) {
      const colour = costColour(room.costs[i]);
      return room.costs[i] === room.terrain[i] ? colour : mix(colour, OBSTACLE, 0.25);
    },
    describe: () => "",
    legend: [
      [GROUND, "Cost 1"],
      [costColour(5), "Dearer"],
      [costColour(0.5), "Cheaper"],
    ],
  };
}

/**
 * The field to the goal is built on a clone, so that looking leaves the grid as it is.
 * @param {import("./route.js").Route} route @param {boolean} shown
 */
async function readFieldBlock({ room, to, body }, shown) {
  const { signal } = room;
  const name = find("field", HTMLSelectElement).value;
  const options = { signal, query: { distances: true } };
  if (name)
    return readBlock(`${room.path}/fields/${encodeURIComponent(name)}`, { ...options, shown });
  await call("PUT", scratchPath, { signal, json: { cloneOf: room.grid.name, ttlSeconds: 60 } });
  try {
    const json = { goals: [{ at: room.toWorld(to) }], ...body };
    await call("PUT", `${scratchPath}/fields/goal`, { signal, json });
    return await readBlock(`${scratchPath}/fields/goal`, options);
  } finally {
    await call("DELETE", scratchPath);
  }
}

/** @type {LayerReader} */
async function readField(route, shown) {
  const { packed } = await readFieldBlock(route, shown);
  const { costs } = route.room;
  const distances = floats(packed[1]);
  const highest = Math.max(rangeOf(distances).highest, 1);
  return {
    colour(i) {
      const part = distances[i] / highest;
      if (part < 0) return GROUND;
      const colour = mix(ramp(part), GROUND, 0.15 + ((part * CONTOURS) % 1) * 0.12);
      return costs[i] > 1 ? mix(colour, palette.MUD, 0.6 * (1 - 1 / costs[i])) : colour;
    },
    describe: (i) => (distances[i] < 0 ? "no way to a goal" : `distance ${number(distances[i])}`),
    legend: [
      [ramp(0), "At a goal"],
      [ramp(1), `${number(highest)} away`],
      [GROUND, "Cut off"],
    ],
    arrows: packed[0],
    cellCount: distances.length,
  };
}

/** @type {LayerReader} */
async function readClearance({ room }, shown) {
  const options = {
    signal: room.signal,
    shown,
    query: { layer: "clearance", profile: room.profile },
  };
  const values = floats((await readBlock(`${room.path}/cells`, options)).packed[0]);
  const highest = rangeOf(values).highest || 1;
  return {
    colour: (i) => ramp(1 - values[i] / highest),
    describe: (i) => `clearance ${number(values[i])}`,
    legend: [
      [ramp(1), "By a wall"],
      [ramp(0), `${number(highest)} from one`],
    ],
    cellCount: values.length,
  };
}

/** @type {LayerReader} */
async function readHeights({ room }, shown) {
  const options = { signal: room.signal, shown, query: { layer: "height" } };
  const values = floats((await readBlock(`${room.path}/cells`, options)).packed[0]);
  const { lowest, highest } = rangeOf(values);
  return {
    colour: (i) =>
      isNaN(values[i]) ? GROUND : ramp((highest - values[i]) / (highest - lowest || 1)),
    describe: (i) => (isNaN(values[i]) ? "no floor" : `height ${number(values[i])}`),
    legend:
      lowest < highest
        ? [
            [ramp(1), `Height ${number(lowest)}`],
            [ramp(0), `Height ${number(highest)}`],
          ]
        : [[ramp(0), "Level ground"]],
    cellCount: values.length,
  };
}

/** @type {LayerReader} */
async function readRegions({ room, body }, shown) {
  const options = { signal: room.signal, shown, query: { layer: "region", ...body } };
  const values = floats((await readBlock(`${room.path}/cells`, options)).packed[0]);
  return {
    colour: (i) => (values[i] ? mix(REGIONS[values[i] % REGIONS.length], GROUND, 0.25) : GROUND),
    describe: (i) => (values[i] ? `region ${values[i]}` : "too narrow"),
    legend: [
      [REGIONS[1], "Joined by paths"],
      [GROUND, "Too narrow for the radius"],
    ],
    cellCount: values.length,
  };
}

/** @type {LayerReader} */
async function readBuildable({ room, from, to, body }, shown) {
  const guard = {
    from: Object.values(room.toWorld(from)),
    to: Object.values(room.toWorld(to)),
    ...body,
  };
  const query = Object.entries(guard).map(([name, value]) => [
    `keepConnected.${name}`,
    String(value),
  ]);
  const [mask] = (await readBlock(`${room.path}/buildable`, { signal: room.signal, shown, query }))
    .packed;
  return {
    colour: (i) => (mask[i] ? BUILDABLE : palette.FAILED_PATH),
    describe: (i) => (mask[i] ? "buildable" : "not buildable"),
    legend: [
      [BUILDABLE, "Buildable"],
      [palette.FAILED_PATH, "Would part start and goal"],
    ],
    cellCount: mask.length,
  };
}

/** @type {Record<string, LayerReader>} by the values of the page's radio buttons */
export const layerReaders = {
  cost: async ({ room }) => costLayer(room),
  field: readField,
  clearance: readClearance,
  height: readHeights,
  region: readRegions,
  buildable: readBuildable,
};
