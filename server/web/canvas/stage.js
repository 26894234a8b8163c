// The canvas: its frames, and the pointer and keys that move around it.
import { Camera } from "./camera.js";
import { element, find } from "../page/dom.js";

/**
 * @typedef {import("../net/api.js").Point} Point
 * @typedef {object} Drag
 * @property {(at: Point) => void} move
 * @property {() => void} [end]
 * @property {boolean} [isNeverClick] otherwise a press that goes nowhere is a click
 * @typedef {object} Scene Positions are in cells.
 * @property {(context: CanvasRenderingContext2D) => boolean} draw false if it needs another frame
 * @property {(at: Point) => Drag | undefined} grab without a Drag, the pointer pans
 * @property {(at: Point, withShift: boolean) => void} click
 * @property {(at?: Point) => string} hover returns the cursor
 */

const CLICK_PIXELS = 4;
const KEY_PIXELS = 60;

const canvas = find("map", HTMLCanvasElement);
const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));

export const camera = new Camera();

/** @type {Scene | undefined} */
let scene;
let isFrameDue = false;

function drawFrame() {
  isFrameDue = false;
  context.resetTransform();
  context.clearRect(0, 0, canvas.width, canvas.height);
  if (scene && !scene.draw(context)) redraw();
}

export function redraw() {
  if (!isFrameDue) requestAnimationFrame(drawFrame);
  isFrameDue = true;
}

/** @param {Scene | undefined} next */
export function setScene(next) {
  scene = next;
  gesture = undefined;
  document.body.classList.toggle("has-scene", Boolean(next));
  element("readout").hidden = true;
  redraw();
}

document.addEventListener("readingstate", redraw);

new ResizeObserver(() => {
  Object.assign(camera, { width: canvas.clientWidth, height: canvas.clientHeight });
  canvas.width = Math.round(camera.width * devicePixelRatio);
  canvas.height = Math.round(camera.height * devicePixelRatio);
  if (camera.isFitted) camera.fit();
  drawFrame();
}).observe(canvas);

/** @type {Map<number, Point>} the pointers that are down */
const pointers = new Map();
/** @type {{drag?: Drag, travel: number} | undefined} */
let gesture;

/** @param {MouseEvent} event */
const pixelOf = (event) => ({ x: event.offsetX, y: event.offsetY });

/** @param {Point} a @param {Point} b */
export const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);

canvas.addEventListener("pointerdown", (event) => {
  canvas.setPointerCapture(event.pointerId);
  pointers.set(event.pointerId, pixelOf(event));
  gesture?.drag?.end?.();
  const isPlain = pointers.size === 1 && event.button === 0 && !event.altKey;
  gesture = isPlain
    ? { drag: scene?.grab(camera.toCells(pixelOf(event))), travel: 0 }
    : { travel: Infinity };
});

canvas.addEventListener("pointermove", (event) => {
  const [pixel, before] = [pixelOf(event), pointers.get(event.pointerId)];
  if (gesture && before) {
    const [, other] = [...pointers].find(([id]) => id !== event.pointerId) ?? [];
    pointers.set(event.pointerId, pixel);
    gesture.travel += distance(pixel, before);
    if (gesture.drag) gesture.drag.move(camera.toCells(pixel));
    else if (other) camera.zoom(distance(pixel, other) / (distance(before, other) || 1), other);
    else if (gesture.travel > CLICK_PIXELS) camera.pan(pixel.x - before.x, pixel.y - before.y);
  }
  canvas.style.cursor = scene?.hover(camera.toCells(pixel)) ?? "";
  redraw();
});

/** @param {PointerEvent} event */
function release(event) {
  const isClick =
    event.type === "pointerup" &&
    gesture &&
    !gesture.drag?.isNeverClick &&
    gesture.travel <= CLICK_PIXELS;
  gesture?.drag?.end?.();
  if (isClick) scene?.click(camera.toCells(pixelOf(event)), event.shiftKey);
  pointers.delete(event.pointerId);
  if (!pointers.size) gesture = undefined;
}

canvas.addEventListener("pointerup", release);
canvas.addEventListener("pointercancel", release);

canvas.addEventListener("pointerleave", () => (scene?.hover(), redraw()));
canvas.addEventListener("contextmenu", (event) => event.preventDefault());

// A pinch on a touchpad comes as a wheel with Ctrl, in much smaller steps.
canvas.addEventListener("wheel", (event) => {
  event.preventDefault();
  const pixels = event.deltaY * (event.deltaMode ? 30 : 1);
  camera.zoom(2 ** (-pixels / (event.ctrlKey ? 100 : 400)), pixelOf(event));
  redraw();
});

/** @type {Record<string, (() => void) | undefined>} */
const keys = {
  ArrowLeft: () => camera.pan(KEY_PIXELS, 0),
  ArrowRight: () => camera.pan(-KEY_PIXELS, 0),
  ArrowUp: () => camera.pan(0, KEY_PIXELS),
  ArrowDown: () => camera.pan(0, -KEY_PIXELS),
  "+": () => camera.zoom(1.5),
  "=": () => camera.zoom(1.5),
  "-": () => camera.zoom(1 / 1.5),
  f: () => camera.fit(),
  F: () => camera.fit(),
};

/** Whether the focused control has its own use for a key. @param {KeyboardEvent} event */
function isTaken({ target, key }) {
  if (!(target instanceof Element)) return false;
  if (target.closest("dialog, select, [type=search]")) return true;
  return key.startsWith("Arrow") && target.matches("[type=radio], [type=range]");
}

document.addEventListener("keydown", (event) => {
  const action = event.ctrlKey || event.metaKey || event.altKey ? undefined : keys[event.key];
  if (!action || isTaken(event)) return;
  event.preventDefault();
  action();
  redraw();
});

element("fit").onclick = () => (camera.fit(), redraw());
