// Painting terrain, which the user has to switch on for each grid.
import { call } from "./api.js";
import { chosen, counted, element, find, input, write } from "./dom.js";
import { css } from "./palette.js";
import { camera } from "./stage.js";
import { coalesce } from "./tasks.js";

/** @typedef {import("./api.js").Point} Point */

export const isEditing = () => input("editing").checked;

function showState() {
  find("brushes", HTMLFieldSetElement).disabled = !isEditing();
  write({
    "brush-value": counted(input("brush-size").valueAsNumber, "cell"),
    "editing-note": isEditing()
      ? "Drag to paint: every client of this grid sees it, and there is no undo. Drag with the right button to pan."
      : "You are only watching. Nothing here changes the grid or keeps it alive.",
  });
}

export function stopEditing() {
  input("editing").checked = false;
  showState();
}

element("editing").onchange = element("brush-size").oninput = showState;

/** The cells under the brush. @param {Point} at */
function stampAt({ x, y }) {
  const side = input("brush-size").valueAsNumber;
  return { col: Math.round(x - side / 2), row: Math.round(y - side / 2), cols: side, rows: side };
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
    if (this.room.indexAt(at) < 0) return;
    const { firstCell } = this.room.grid;
    const cells = stampAt(at);
    cells.col += firstCell.col;
    cells.row += firstCell.row;
    const op = {
      set: { shape: { cells }, cost: Number(chosen("brush")), profiles: [this.room.profile] },
    };
    this.#ops.set(JSON.stringify(op), op);
  }

  /** @param {CanvasRenderingContext2D} context @param {Point} at */
  draw(context, at) {
    const { col, row, cols } = stampAt(at);
    const { x, y } = camera.toPixels({ x: col, y: row });
    Object.assign(context, { strokeStyle: css(0xffffff, 0.8), lineWidth: 1.5 });
    context.strokeRect(x, y, cols * camera.scale, cols * camera.scale);
  }
}
