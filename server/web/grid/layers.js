// What the colours of open cells can show.
import { call } from "../net/api.js";
import { callForMessage, readCells } from "../net/wire.js";
import { counted, number } from "../page/dom.js";
import * as palette from "../page/palette.js";

/**
 * @typedef {object} Layer
 * @property {(index: number) => number} colour
 * @property {(index: number) => number} [wallColour] for a layer that is about walls too
 * @property {(index: number) => string} describe
 * @property {[number, string][]} legend
 * @property {string} [note]
 * @property {(cell: import("../canvas/layout.js").Cell) => number | undefined} [headingAt] an angle
 * @property {number} [revision] that it was read at
 * @typedef {object} LayerRequest
 * @property {import("./route.js").Route} route
 * @property {AbortSignal} signal
 * @property {boolean} shown
 * @property {Layer} [previous] the last answer, if neither the grid nor the route has changed since
 * @typedef {(request: LayerRequest) => Promise<Layer>} LayerReader
 */

const { BUILDABLE, GROUND, OBSTACLE, costColour, mix, numberedColour, ramp } = palette;

/** @param {Float32Array} values */
export function rangeOf(values) {
  let lowest = Infinity;
  let highest = -Infinity;
  for (let i = 0; i < values.length; i++) {
    if (values[i] < lowest) lowest = values[i];
    if (values[i] > highest) highest = values[i];
  }
  return { lowest, highest };
}

/** A colour for each number above 0 that occurs. @param {Float32Array} values */
function coloursOf(values) {
  /** @type {Map<number, number>} */
  const colours = new Map();
  for (let i = 0; i < values.length; i++)
    if (values[i] && values[i] !== values[i - 1] && !colours.has(values[i]))
      colours.set(values[i], numberedColour(values[i]));
  return colours;
}

/**
 * It also stands in for a layer that has nothing to show, with a note that says why.
 * @param {import("./room.js").Room} room @param {string} [note] @returns {Layer}
 */
export function costLayer(room, note) {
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
    note,
  };
}

/** @param {LayerRequest} request @param {Record<string, string | number>} query */
const readValues = async ({ route, signal, shown }, query) =>
  (
    await readCells(route.room.path, {
      signal,
      shown,
      query: { ...query, ...route.room.floorQuery },
    })
  ).values;

/** @type {LayerReader} */
async function readClearance(request) {
  const values = await readValues(request, {
    layer: "clearance",
    profile: request.route.room.profile,
  });
  const highest = rangeOf(values).highest || 1;
  return {
    colour: (i) => ramp(1 - values[i] / highest),
    describe: (i) => `clearance ${number(values[i])}`,
    legend: [
      [ramp(1), "By a wall"],
      [ramp(0), `${number(highest)} from one`],
    ],
  };
}

/** @type {LayerReader} */
async function readHeights(request) {
  const values = await readValues(request, { layer: "height" });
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
  };
}

/** @type {LayerReader} */
async function readRegions(request) {
  const values = await readValues(request, { layer: "region", ...request.route.body });
  const colours = coloursOf(values);
  return {
    colour: (i) => colours.get(values[i]) ?? GROUND,
    describe: (i) => (values[i] ? `region ${values[i]}` : "too narrow"),
    legend: [[GROUND, "Too narrow for the radius"]],
    note: `${counted(colours.size, "region")}, each in its own colour. No path leads from one to another.`,
  };
}

/** @type {LayerReader} */
async function readAreas(request) {
  const MAX_LISTED = 16;
  const values = await readValues(request, { layer: "area", profile: request.route.room.profile });
  const colours = coloursOf(values);
  const listed = [...colours].sort(([a], [b]) => a - b).slice(0, MAX_LISTED);
  return {
    colour: (i) => colours.get(values[i]) ?? GROUND,
    wallColour: (i) =>
      values[i] ? mix(numberedColour(values[i]), palette.WALL, 0.5) : palette.WALL,
    describe: (i) => `area ${values[i]}`,
    legend: [[0, GROUND], ...listed].map(([area, colour]) => [colour, `Area ${area}`]),
    note:
      colours.size > MAX_LISTED ? `And ${counted(colours.size - MAX_LISTED, "more area")}.` : "",
  };
}

/** @type {LayerReader} */
async function readBuildable({ route: { room, ends, body }, signal, shown }) {
  const guard = { ...ends, ...body };
  if (room.floorCount > 1) return costLayer(room, "Buildable needs a grid with one floor.");
  /** @type {{status: string}} */
  const { status } = await call("GET", `${room.path}/path`, {
    signal,
    query: { ...guard, output: "cost" },
  });
  if (status !== "FOUND")
    return costLayer(room, "Buildable needs a way from the start to the goal, and there is none.");
  const query = Object.entries(guard).map(([name, value]) => [
    `keepConnected.${name}`,
    String(value),
  ]);
  const mask = (
    await callForMessage("GET", `${room.path}/buildable`, { signal, shown, query })
  ).bytes(6);
  return {
    colour: (i) => (mask[i] ? BUILDABLE : palette.FAILED_PATH),
    describe: (i) => (mask[i] ? "buildable" : "not buildable"),
    legend: [
      [BUILDABLE, "Buildable"],
      [palette.FAILED_PATH, "Would part start and goal"],
    ],
  };
}

/** @type {Record<string, LayerReader>} those that change only with the grid and the route */
export const layerReaders = {
  clearance: readClearance,
  height: readHeights,
  area: readAreas,
  region: readRegions,
  buildable: readBuildable,
};
