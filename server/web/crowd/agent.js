// What one agent is doing.
import { callForMessage } from "../net/wire.js";
import { hasCode } from "../net/api.js";
import { number } from "../page/dom.js";

const ORDERS = ["none", "move to", "chase", "follow a field", "hold", "steer", "flee"];
const STATES = ["idle", "planning", "moving", "arrived", "no path", "stuck", "queued"];

/** The field numbers of Crowd and of AgentDetails. */
const CROWD = { ids: 5, positions: 6, details: 12 };
const DETAILS = {
  order: 2,
  state: 3,
  goal: 4,
  path: 5,
  remaining: 6,
  node: 7,
  nodeName: 8,
  active: 9,
  profile: 10,
  team: 14,
};

/** @param {import("../net/wire.js").Message} details @returns {[string, string][]} */
function factsOf(details) {
  const [goal, name] = [details.message(DETAILS.goal), details.text(DETAILS.nodeName)];
  const where = details.has(DETAILS.goal)
    ? ` ${number(goal.double(1))}, ${number(goal.double(2))}`
    : "";
  const node = `${details.unsigned(DETAILS.node)}${name ? `, ${name}` : ""}`;
  return [
    ["Order", ORDERS[details.unsigned(DETAILS.order)] + where],
    [
      "State",
      details.unsigned(DETAILS.active) ? STATES[details.unsigned(DETAILS.state)] : "inactive",
    ],
    ["Way left", number(details.double(DETAILS.remaining))],
    ["Tree node", details.has(DETAILS.node) ? node : "none"],
    ["Profile", details.text(DETAILS.profile) || "default"],
    ["Team", String(details.unsigned(DETAILS.team))],
  ];
}

/**
 * `way` is flat x,y in world units: the agent's position, and the points that it has yet to pass.
 * @param {string} gridPath @param {{crowd: string, id: number}} agent @param {AbortSignal} signal
 * @returns {Promise<{facts: [string, string][], way?: number[]}>}
 */
export async function readAgent(gridPath, { crowd, id }, signal) {
  const path = `${gridPath}/crowds/${encodeURIComponent(crowd)}`;
  const reply = await callForMessage("GET", path, { signal, query: { details: true } }).catch(
    (error) => (hasCode(error, "not_found") ? undefined : Promise.reject(error)),
  );
  /** @type {[string, string]} */
  const title = ["Agent", `${id} of ${crowd}`];
  const index = reply?.varints(CROWD.ids).indexOf(id) ?? -1;
  if (!reply || index < 0) return { facts: [title, ["State", "removed"]] };
  const details = reply.message(CROWD.details, index);
  const position = reply.floats(CROWD.positions).subarray(2 * index, 2 * index + 2);
  return {
    facts: [title, ...factsOf(details)],
    way: [...position, ...details.doubles(DETAILS.path)],
  };
}
