// What the user has clicked on: an agent, or the obstacles and links of a cell.
import { pointsOf, stroke, trace, traceCircle } from "./canvas/pen.js";
import { camera, redraw } from "./canvas/stage.js";
import { readAgent } from "./crowd/agent.js";
import { obstaclesAt } from "./grid/obstacles.js";
import { element, make, number } from "./page/dom.js";
import { PICKED } from "./page/palette.js";
import { Reading, every, opacityOf } from "./page/reading.js";

/**
 * @typedef {import("./canvas/layout.js").Cell} Cell
 * @typedef {{facts: [string, string][], way?: number[]}} Answer
 */

const MAX_FACTS = 40;

/** @param {import("./grid/links.js").Link} link @returns {[string, string][]} */
function linkFacts({ id, kind, data, cost, twoWay }) {
  const about = [kind, twoWay ? "two-way" : "one-way", `cost ${number(cost)}`, data];
  return [
    ["Link", id],
    ["", about.filter(Boolean).join(" · ")],
  ];
}

/** @param {import("./grid/obstacles.js").Obstacle} obstacle @returns {[string, string][]} */
const obstacleFacts = ({ id, cost, area }) => [
  ["Obstacle", id],
  ["", (cost ? `cost ${number(cost)}` : "blocks") + (area ? ` · area ${area}` : "")],
];

export class Picked {
  /** @type {{cell?: Cell, agent?: {crowd: string, id: number}}} */
  #target = {};
  #shown = "";

  /**
   * @param {import("./grid/room.js").Room} room
   * @param {import("./grid/links.js").Links} links
   * @param {import("./crowd/crowd.js").Crowds} crowds
   */
  constructor(room, links, crowds) {
    this.room = room;
    this.links = links;
    this.crowds = crowds;
    /** @type {Reading<Answer>} */
    this.reading = new Reading({
      ...room.dependent("picked"),
      read: (signal) => this.#read(signal),
      show: (answer) => this.#show(answer),
      rest: 50,
      poll: (took) => every(this.#target.agent ? 200 : 2000)(took),
    });
    element("picked-close").onclick = () => this.pick({});
  }

  /** @param {{cell?: Cell, agent?: {crowd: string, id: number}}} target */
  pick(target) {
    this.#target = target;
    this.reading.restart();
  }

  /** @param {AbortSignal} signal @returns {Promise<Answer>} */
  async #read(signal) {
    const { cell, agent } = this.#target;
    if (agent) return readAgent(this.room.path, agent, signal);
    if (!cell) return { facts: [] };
    const obstacles = await obstaclesAt(this.room, cell, signal);
    return {
      facts: [...obstacles.flatMap(obstacleFacts), ...this.links.at(cell).flatMap(linkFacts)],
    };
  }

  // Making the rows anew would take away a text selection, so that is done only when they differ.
  /** @param {Answer} [answer] */
  #show(answer) {
    const facts = answer?.facts.slice(0, MAX_FACTS) ?? [];
    if (answer && answer.facts.length > MAX_FACTS)
      facts.push(["", `and ${number((answer.facts.length - MAX_FACTS) / 2)} more`]);
    element("picked").hidden = !facts.length && !this.#target.agent;
    const rows = facts.flatMap(([name, value]) => [make("dt", {}, name), make("dd", {}, value)]);
    if (this.#shown !== JSON.stringify(facts)) element("picked-facts").replaceChildren(...rows);
    this.#shown = JSON.stringify(facts);
    redraw();
  }

  /** @param {CanvasRenderingContext2D} context */
  draw(context) {
    const [{ cell, agent }, answer] = [this.#target, this.reading.value];
    const style = { colour: PICKED, width: 2, alpha: opacityOf(this.reading) };
    if (cell && answer?.facts.length) {
      const corners = this.room.layout.corners(cell);
      stroke(context, style, () => trace(context, [...corners, corners[0]]));
    }
    const body = agent && this.crowds.bodyOf(agent);
    if (!body) return;
    stroke(context, style, () => traceCircle(context, body, body.radius * camera.scale + 4));
    const ahead = pointsOf(this.room.fromWorld(answer?.way ?? [])).slice(1);
    stroke(context, { ...style, width: 1.5 }, () => trace(context, [body, ...ahead]));
  }
}
