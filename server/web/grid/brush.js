// Painting terrain, which the user has to switch on for each grid.
import { stroke, trace } from "../canvas/pen.js";
import { call } from "../net/api.js";
import { chosen, counted, element, find, input, write } from "../page/dom.js";
import { PICKED } from "../page/palette.js";
import { coalesce } from "../page/tasks.js";

/** @typedef {import("../net/api.js").Point} Point */

export const isEditing = () => input("editing").checked;

function showState() {
  find("brushes", HTMLFieldSetElement).disabled = !isEditing();
  document.body.classList.toggle("editing", isEditing());
  write({ "brush-value": counted(input("brush-size").valueAsNumber, "cell") });
}

export function stopEditing() {
  input("editing").checked = false;
  showState();
}

element("editing").onchange = element("brush-size").oninput = showState;

/** The cells under the brush. @param {import("../canvas/layout.js").Layout} layout @param {Point} at */
function stampAt(layout, { x, y }) {
  const side = input("brush-size").valueAsNumber;
  const shift = side % 2 ? 0 : 0.5;
  const [{ col, row }, reach] = [layout.cellAt({ x: x + shift, y: y + shift }), side >> 1];
  return { col: col - reach, row: row - reach, cols: side, rows: side };
}

export class Brush {
  /** @type {Map<string, object>} the ops that are yet to be sent */
  #ops = new Map();
  #send = coalesce(async () => {
    const ops = [...this.#ops.values()];
    this.#ops.clear();
    if (ops.length) await call("POST", `${this.room.path}/edit`, { json: { ops }, shown: true });
  });

  /** @param {import("./room.js").Room} room */
  constructor(room) {
    this.room = room;
  }

  /** Starts a stroke, and returns what continues it. @param {Point} from */
  press(from) {
    /** @param {Point} to */
    const drag = (to) => {
      const spacing = input("brush-size").valueAsNumber / 2;
      const steps = Math.ceil(Math.hypot(to.x - from.x, to.y - from.y) / spacing) || 1;
      for (let i = 1; i <= steps; i++)
        this.#stamp({
          x: from.x + ((to.x - from.x) * i) / steps,
          y: from.y + ((to.y - from.y) * i) / steps,
        });
      from = to;
      this.#send();
    };
    drag(from);
    return drag;
  }

  /** @param {Point} at */
  #stamp(at) {
    if (this.room.layout.indexAt(at) < 0) return;
    const stamp = stampAt(this.room.layout, at);
    const cells = { ...stamp, ...this.room.toGridCell(stamp) };
    const [height, reach] = [this.room.heightAt(at), this.room.grid.cellSize];
    if (this.room.floorCount > 1 && height === undefined) return;
    const heights =
      height === undefined ? {} : { minHeight: height - reach, maxHeight: height + reach };
    const op = {
      set: {
        shape: { cells, ...heights },
        cost: Number(chosen("brush")),
        profiles: [this.room.paintedProfile],
      },
    };
    this.#ops.set(JSON.stringify(op), op);
  }

  /** @param {CanvasRenderingContext2D} context @param {Point} at */
  draw(context, at) {
    const { layout } = this.room;
    const { col, row, cols } = stampAt(layout, at);
    const last = cols - 1;
    stroke(context, { colour: PICKED, width: 1, alpha: 0.8 }, () => {
      for (let i = 0; i <= last; i++) {
        for (const [across, down] of [
          [i, 0],
          [i, last],
          [0, i],
          [last, i],
        ]) {
          const corners = layout.corners({ col: col + across, row: row + down });
          trace(context, [...corners, corners[0]]);
        }
      }
    });
  }
}
