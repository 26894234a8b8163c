// The layer that shows a flow field: one of the grid's own, or one that leads to the goal pin.
import { call, gridPath } from "../net/api.js";
import { callForMessage } from "../net/wire.js";
import { find, input, number, setOptions } from "../page/dom.js";
import { GROUND, MUD, mix, ramp } from "../page/palette.js";
import { costLayer, rangeOf } from "./layers.js";

/** @typedef {import("./layers.js").Layer} Layer @typedef {import("../net/wire.js").Message} Message */

/** Grids with names that start so are the inspector's own, and are not listed. */
export const SCRATCH_PREFIX = "navd-inspector:";

const CONTOURS = 24;
const FIELD = { revision: 1, cols: 4, directions: 6, distances: 7, aims: 9 };
/** In col and row, by direction byte. */
const STEPS = [
  [1, 0],
  [1, 1],
  [0, 1],
  [-1, 1],
  [-1, 0],
  [-1, -1],
  [0, -1],
  [1, -1],
];
const EVERYTHING = { distances: true, aims: true };

/** The name of the grid's field that is chosen, or "" for the field to the goal. */
export const chosenField = () => find("field", HTMLSelectElement).value;

/** A field that is deleted stays in the menu while it is chosen. @param {string[]} names */
export function offerFields(names, kept = chosenField()) {
  const offered = kept && !names.includes(kept) ? [...names, kept] : names;
  setOptions(
    "field",
    ["", ...offered].map((name) => [name || "To the goal", name]),
  );
}

/**
 * The field is built on a clone, so that looking leaves the grid as it is.
 * @param {import("./route.js").Route} route @param {AbortSignal} signal
 */
async function readFieldToGoal({ room, choices, body }, signal) {
  const clone = gridPath(SCRATCH_PREFIX + Math.random().toString(36).slice(2));
  const json = {
    goals: [{ at: { ...room.toWorld(choices.to), height: choices.to.height } }],
    ...body,
    anyAngle: room.isPlain && input("any-angle").checked,
  };
  await call("PUT", clone, { json: { cloneOf: room.name, ttlSeconds: 60 } });
  try {
    await call("PUT", `${clone}/fields/goal`, { signal, json });
    return await callForMessage("GET", `${clone}/fields/goal`, {
      signal,
      query: { ...EVERYTHING, ...room.floorQuery },
    });
  } finally {
    await call("DELETE", clone);
  }
}

/** @param {import("./room.js").Room} room @param {Message} field @returns {Layer["headingAt"]} */
function headingsOf({ layout }, field) {
  const [directions, aims] = [field.bytes(FIELD.directions), field.floats(FIELD.aims)];
  return (cell) => {
    const i = layout.indexOf(cell);
    if (directions[i] > 7) return undefined;
    if (aims.length) return Math.atan2(aims[2 * i + 1] - 0.5, aims[2 * i] - 0.5);
    const [across, down] = STEPS[directions[i]];
    const [from, to] = [
      layout.centre(cell),
      layout.centre({ col: cell.col + across, row: cell.row + down }),
    ];
    return Math.atan2(to.y - from.y, to.x - from.x);
  };
}

/** @param {import("./room.js").Room} room @param {Message} field @param {string} whyEmpty @returns {Layer} */
function fieldLayer(room, field, whyEmpty) {
  const distances = field.floats(FIELD.distances);
  const farthest = rangeOf(distances).highest;
  if (farthest < 0) return costLayer(room, whyEmpty);
  return {
    colour(i) {
      const [part, cost] = [distances[i] / (farthest || 1), room.costs[i]];
      if (part < 0) return GROUND;
      const colour = mix(ramp(part), GROUND, 0.15 + ((part * CONTOURS) % 1) * 0.12);
      return cost > 1 ? mix(colour, MUD, 0.6 * (1 - 1 / cost)) : colour;
    },
    describe: (i) => (distances[i] < 0 ? "no way to a goal" : `distance ${number(distances[i])}`),
    legend: [
      [ramp(0), "At a goal"],
      [ramp(1), `${number(farthest)} away`],
      [GROUND, "Cut off"],
    ],
    headingAt: headingsOf(room, field),
  };
}

/**
 * No event says that a field was put again, but what differs since the last read does.
 * @param {string} path @param {import("./layers.js").LayerRequest} request
 */
async function isUnchanged(path, { route, signal, previous }) {
  const query = { since: previous?.revision ?? 0, epoch: route.room.grid.epoch };
  return (
    query.since && !(await callForMessage("GET", path, { signal, query })).unsigned(FIELD.cols)
  );
}

/** @type {import("./layers.js").LayerReader} */
export async function readField(request) {
  const { route, signal, shown, previous } = request;
  const [{ room }, name] = [route, chosenField()];
  /** @type {{fields: {name: string}[]}} */
  const { fields } = await call("GET", `${room.path}/fields`, { signal });
  offerFields(fields.map((field) => field.name));
  if (!name) {
    const whyEmpty = "The goal is blocked, so no field leads to it.";
    return previous ?? fieldLayer(room, await readFieldToGoal(route, signal), whyEmpty);
  }
  if (!fields.some((field) => field.name === name))
    return costLayer(room, `The field "${name}" was deleted.`);
  const path = `${room.path}/fields/${encodeURIComponent(name)}`;
  if (previous && (await isUnchanged(path, request))) return previous;
  const field = await callForMessage("GET", path, {
    signal,
    shown,
    query: { ...EVERYTHING, ...room.floorQuery },
  });
  const layer = fieldLayer(room, field, "This field has no goal that is open.");
  return { ...layer, revision: field.unsigned(FIELD.revision) };
}
