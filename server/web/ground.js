// The cells as they are drawn: walls, the chosen layer, the lines between cells and a field's arrows.
import { call } from "./api.js";
import { chosen, element, find, make, number, setOptions } from "./dom.js";
import { costLayer, layerReaders } from "./layers.js";
import { OBSTACLE, WALL, css } from "./palette.js";
import { camera, redraw } from "./stage.js";
import { coalesce } from "./tasks.js";
import { Tiles } from "./tiles.js";

const DETAIL_PIXELS = 9;
/** @type {[string, string]} */
const TO_THE_GOAL = ["To the goal", ""];

export class Ground {
  #isShown = false;
  #load = coalesce(() => this.#loadLayer(), 40);

  /** @param {import("./route.js").Route} route */
  constructor(route) {
    const { room } = route;
    this.route = route;
    this.layer = costLayer(room);
    this.tiles = new Tiles(room.grid.cols, room.grid.rows, (i) => {
      if (room.costs[i]) return this.layer.colour(i);
      return room.terrain[i] ? OBSTACLE : WALL;
    });
    setOptions("field", [TO_THE_GOAL]);
    element("layers").onchange = element("field").onchange = () => this.#choose();
    this.#choose(false);
  }

  #choose(isShown = true) {
    this.#isShown = isShown;
    element("field-row").hidden = chosen("layer") !== "field";
    this.#load();
  }

  /** @param {import("./api.js").Rect} [changed] */
  refresh(changed) {
    if (changed) this.tiles.invalidate(changed);
    if (chosen("layer") !== "cost") this.#load();
    redraw();
  }

  /** For when the ends or the body of the path have changed. */
  followRoute() {
    const isNamedField = chosen("layer") === "field" && find("field", HTMLSelectElement).value;
    if (!["clearance", "height"].includes(chosen("layer")) && !isNamedField) this.refresh();
  }

  async #listFields() {
    const { path, signal } = this.route.room;
    /** @type {{fields: {name: string}[]}} */
    const { fields } = await call("GET", `${path}/fields`, { signal });
    setOptions("field", [
      TO_THE_GOAL,
      ...fields.map(({ name }) => /** @type {[string, string]} */ ([name, name])),
    ]);
  }

  async #loadLayer() {
    const isShown = this.#isShown;
    this.#isShown = false;
    if (chosen("layer") === "field") await this.#listFields();
    const layer = await layerReaders[chosen("layer")](this.route, isShown);
    if (layer.cellCount && layer.cellCount !== this.route.room.costs.length) return;
    this.layer = layer;
    /** @type {[number, string][]} */
    const legend = [[WALL, "Wall"], [OBSTACLE, "Obstacle"], ...layer.legend];
    const items = legend.map(([colour, words]) => {
      const swatch = make("i", {});
      swatch.style.background = css(colour);
      return make("li", {}, swatch, words);
    });
    element("legend").replaceChildren(...items);
    this.tiles.invalidate();
    redraw();
  }

  /** @param {number} index */
  describe(index) {
    const { costs, terrain } = this.route.room;
    if (!costs[index]) return [terrain[index] ? "obstacle" : "wall"];
    return [`cost ${number(costs[index])}`, this.layer.describe(index)];
  }

  /**
   * Returns false if it needs another frame. Leaves the context in CSS pixels.
   * @param {CanvasRenderingContext2D} context
   */
  draw(context) {
    const isWhole = this.tiles.draw(context, camera);
    context.scale(devicePixelRatio, devicePixelRatio);
    context.strokeStyle = css(WALL, 0.35);
    context.lineWidth = 1;
    context.strokeRect(
      camera.x - 0.5,
      camera.y - 0.5,
      camera.cols * camera.scale + 1,
      camera.rows * camera.scale + 1,
    );
    if (camera.scale < DETAIL_PIXELS) return isWhole;
    drawLines(context);
    if (this.layer.arrows) drawArrows(context, this.layer.arrows);
    return isWhole;
  }
}

/** @param {CanvasRenderingContext2D} context */
function drawLines(context) {
  const { left, top, right, bottom } = camera.visible;
  const { x, y, scale } = camera;
  context.fillStyle = css(0, Math.min(0.2, scale / 100));
  for (let col = left + 1; col < right; col++)
    context.fillRect(Math.round(x + col * scale), y + top * scale, 1, (bottom - top) * scale);
  for (let row = top + 1; row < bottom; row++)
    context.fillRect(x + left * scale, Math.round(y + row * scale), (right - left) * scale, 1);
}

/** @param {CanvasRenderingContext2D} context @param {Uint8Array} arrows */
function drawArrows(context, arrows) {
  const { left, top, right, bottom } = camera.visible;
  const reach = camera.scale * 0.13;
  Object.assign(context, { strokeStyle: css(0xffffff, 0.5), lineWidth: Math.max(1, reach / 3) });
  for (let row = top; row < bottom; row++) {
    context.beginPath();
    for (let col = left; col < right; col++) {
      const direction = arrows[row * camera.cols + col];
      if (direction > 7) continue;
      const { x, y } = camera.toPixels({ x: col + 0.5, y: row + 0.5 });
      const dx = Math.cos((direction * Math.PI) / 4) * reach;
      const dy = Math.sin((direction * Math.PI) / 4) * reach;
      context.moveTo(x - dx * 2, y - dy * 2);
      context.lineTo(x + dx * 2, y + dy * 2);
      context.moveTo(x + (dx - dy) * 0.9, y + (dy + dx) * 0.9);
      context.lineTo(x + dx * 2, y + dy * 2);
      context.lineTo(x + (dx + dy) * 0.9, y + (dy - dx) * 0.9);
    }
    context.stroke();
  }
}
