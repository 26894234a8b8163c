// The cells as they are drawn: walls, the chosen layer, the lines between cells and a field's arrows.
import { fill } from "../canvas/pen.js";
import { camera, redraw } from "../canvas/stage.js";
import { Tiles } from "../canvas/tiles.js";
import { chosen, element, number } from "../page/dom.js";
import { OBSTACLE, VOID, WALL, css } from "../page/palette.js";
import { Reading, every } from "../page/reading.js";
import { chosenField, offerFields, readField } from "./field.js";
import { costLayer, layerReaders } from "./layers.js";

/** @typedef {import("./layers.js").Layer} Layer */

const DETAIL_PIXELS = 9;
/** Smaller hexagons are drawn as rectangles, with no shift. */
const HEXAGON_PIXELS = 6;

export class Ground {
  #isShown = false;
  /** How often the grid or the route has changed, and how often it had when the layer was read. */
  #changes = 0;
  #changesRead = -1;

  /** @param {import("./route.js").Route} route @param {() => void} changed */
  constructor(route, changed) {
    const { room } = route;
    this.route = route;
    this.costs = costLayer(room);
    /** @type {Layer} Costs stand in until the chosen layer has been read. */
    this.layer = this.costs;
    this.tiles = new Tiles(room.layout, (i) => {
      if (room.costs[i]) return this.layer.colour(i);
      if (room.floorCount > 1 && isNaN(room.heights[i])) return VOID;
      return room.terrain[i] ? OBSTACLE : (this.layer.wallColour?.(i) ?? WALL);
    });
    offerFields([], "");
    /** @type {Reading<Layer>} */
    this.reading = new Reading({
      ...room.dependent("colours"),
      read: (signal) => this.#readLayer(signal),
      show: (layer = this.costs) => {
        if (layer !== this.layer) this.tiles.invalidate();
        this.layer = layer;
        element("field-rows").hidden = chosen("layer") !== "field";
        element("any-angle-row").hidden = Boolean(chosenField()) || !room.isPlain;
        changed();
      },
      rest: 40,
      poll: every(1000),
    });
    element("layers").onchange = element("field-rows").onchange = () => {
      this.#isShown = true;
      this.reading.restart();
    };
  }

  /** @param {import("../net/api.js").Rect} [changed] */
  refresh(changed) {
    if (changed) this.tiles.invalidate(changed);
    this.#changes++;
    this.reading.refresh();
    redraw();
  }

  /** For when the ends or the body of the path have changed. */
  followRoute() {
    const layer = chosen("layer");
    if (["region", "buildable"].includes(layer) || (layer === "field" && !chosenField()))
      this.refresh();
  }

  /** @param {AbortSignal} signal */
  async #readLayer(signal) {
    const [choice, changes] = [chosen("layer"), this.#changes];
    if (choice === "cost") return this.costs;
    const previous = changes === this.#changesRead ? this.reading.value : undefined;
    const request = { route: this.route, signal, shown: this.#isShown, previous };
    this.#isShown = false;
    const layer = await (choice === "field"
      ? readField(request)
      : (previous ?? layerReaders[choice](request)));
    if (!signal.aborted) this.#changesRead = changes;
    return layer;
  }

  /** @returns {[number, string][]} */
  get legend() {
    return [[WALL, "Wall"], [OBSTACLE, "Obstacle"], ...this.layer.legend];
  }

  get note() {
    return this.layer.note ?? "";
  }

  /** @param {number} index */
  describe(index) {
    const { costs, terrain, heights, floorCount } = this.route.room;
    if (floorCount > 1 && isNaN(heights[index])) return ["no ground on this floor"];
    const about = this.reading.state === "current" ? this.layer.describe(index) : "";
    if (costs[index]) return [`cost ${number(costs[index])}`, about];
    return [terrain[index] ? "obstacle" : "wall", this.layer.wallColour ? about : ""];
  }

  /**
   * Returns false if it needs another frame. Leaves the context in CSS pixels.
   * @param {CanvasRenderingContext2D} context
   */
  draw(context) {
    const { layout } = this.route.room;
    context.globalAlpha = ["old", "failed"].includes(this.reading.state) ? 0.6 : 1;
    const hasHexagons = layout.isHexagonal && camera.scale >= HEXAGON_PIXELS;
    const isWhole = hasHexagons || this.tiles.draw(context, camera);
    context.scale(devicePixelRatio, devicePixelRatio);
    if (hasHexagons) drawHexagons(context, layout, this.tiles.colourOf);
    context.strokeStyle = css(WALL, 0.35);
    context.lineWidth = 1;
    const [width, height] = [layout.width * camera.scale, layout.height * camera.scale];
    context.strokeRect(camera.x - 0.5, camera.y - 0.5, width + 1, height + 1);
    if (camera.scale >= DETAIL_PIXELS) {
      if (!hasHexagons) drawLines(context);
      if (this.layer.headingAt) drawArrows(context, layout, this.layer.headingAt);
    }
    context.globalAlpha = 1;
    return isWhole;
  }
}

/**
 * Each is a little too small, and the gaps are the lines between them.
 * @param {CanvasRenderingContext2D} context
 * @param {import("../canvas/layout.js").Layout} layout
 * @param {(index: number) => number} colourOf
 */
function drawHexagons(context, layout, colourOf) {
  const { col: left, row: top, cols, rows } = camera.visible;
  const [first, size] = [
    layout.centre({ col: 0, row: 0 }),
    camera.scale - Math.min(1, camera.scale / 16),
  ];
  const outline = layout
    .corners({ col: 0, row: 0 })
    .map(({ x, y }) => [(x - first.x) * size, (y - first.y) * size]);
  for (let row = top; row < top + rows; row++) {
    for (let col = left; col < left + cols; col++) {
      const { x, y } = camera.toPixels(layout.centre({ col, row }));
      fill(context, css(colourOf(layout.indexOf({ col, row }))), () => {
        for (const [dx, dy] of outline) context.lineTo(x + dx, y + dy);
      });
    }
  }
}

/** @param {CanvasRenderingContext2D} context */
function drawLines(context) {
  const { col: left, row: top, cols, rows } = camera.visible;
  const { x, y, scale } = camera;
  context.fillStyle = css(0, Math.min(0.2, scale / 100));
  for (let col = left + 1; col < left + cols; col++)
    context.fillRect(Math.round(x + col * scale), y + top * scale, 1, rows * scale);
  for (let row = top + 1; row < top + rows; row++)
    context.fillRect(x + left * scale, Math.round(y + row * scale), cols * scale, 1);
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {import("../canvas/layout.js").Layout} layout
 * @param {NonNullable<Layer["headingAt"]>} headingAt
 */
function drawArrows(context, layout, headingAt) {
  const { col: left, row: top, cols, rows } = camera.visible;
  const reach = camera.scale * 0.13;
  Object.assign(context, { strokeStyle: css(0xffffff, 0.5), lineWidth: Math.max(1, reach / 3) });
  for (let row = top; row < top + rows; row++) {
    context.beginPath();
    for (let col = left; col < left + cols; col++) {
      const heading = headingAt({ col, row });
      if (heading === undefined) continue;
      const { x, y } = camera.toPixels(layout.centre({ col, row }));
      const [dx, dy] = [Math.cos(heading) * reach, Math.sin(heading) * reach];
      context.moveTo(x - dx * 2, y - dy * 2);
      context.lineTo(x + dx * 2, y + dy * 2);
      context.moveTo(x + (dx - dy) * 0.9, y + (dy + dx) * 0.9);
      context.lineTo(x + dx * 2, y + dy * 2);
      context.lineTo(x + (dx + dy) * 0.9, y + (dy - dx) * 0.9);
    }
    context.stroke();
  }
}
