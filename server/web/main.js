// The list of grids, and which of them is open. Its name is the address's fragment.
import { call, gridPath } from "./api.js";
import { DEMO_NAME, createDemo } from "./demo.js";
import {
  showError,
  element,
  input,
  make,
  number,
  showMessage,
  size,
  counted,
  write,
} from "./dom.js";
import { inspect } from "./inspection.js";
import { SCRATCH_PREFIX } from "./layers.js";
import { setScene } from "./stage.js";
import { coalesce, repeat } from "./tasks.js";
import { acceptMaps } from "./upload.js";

/** @typedef {import("./api.js").Grid} Grid */

const MAX_LISTED = 200;
const LIST_MS = 2000;

/** @type {Grid[]} */
let grids = [];
/** @type {import("./room.js").Room | undefined} */
let room;
let listed = "";

const wantedName = () => location.hash.slice(1).replace(/%3A/gi, ":");

/** @param {Grid} grid */
function gridItem({ name, cols, rows }) {
  const facts = make("span", { className: "note" }, `${cols} × ${rows}`);
  const link = make("a", { href: `#${name}`, title: name }, make("b", {}, name), facts);
  if (name === wantedName()) link.ariaCurrent = "page";
  return make("li", {}, link);
}

// Making the items anew takes away their focus, so that is done only when they differ.
function showGrids() {
  const filter = input("filter").value.toLowerCase();
  const matching = grids.filter(({ name }) => name.toLowerCase().includes(filter));
  const shown = matching.slice(0, MAX_LISTED);
  const hidden = matching.length - shown.length;
  write({ "grids-note": hidden ? `and ${number(hidden)} more; filter to find them` : "" });
  const key = JSON.stringify([
    wantedName(),
    shown.map(({ name, cols, rows }) => [name, cols, rows]),
  ]);
  if (key !== listed) element("grids").replaceChildren(...shown.map(gridItem));
  listed = key;
}

function close() {
  room?.leave();
  room = undefined;
  setScene(undefined);
  write({ name: "No grid", facts: "" });
  element("empty").hidden = false;
}

const openWanted = coalesce(async () => {
  const name = wantedName();
  close();
  showGrids();
  if (!name) return;
  element("empty").hidden = true;
  /** @type {Grid} */
  const grid = await call("GET", gridPath(name)).catch((error) => (close(), Promise.reject(error)));
  document.title = `${name} · navd`;
  room = inspect(grid, (why) => {
    close();
    showMessage(`The grid "${name}" ${why}.`, true);
  });
});

// A grid that comes back under the open name, as after a restart, is opened again.
async function listGrids() {
  /** @type {[{grids: Grid[]}, {version: string, simd: string, workers: number, bytes: number}]} */
  const [list, info] = await Promise.all([call("GET", "v1/grids"), call("GET", "v1/info")]);
  grids = list.grids.filter(({ name }) => !name.startsWith(SCRATCH_PREFIX));
  write({
    version: info.version,
    daemon: `${counted(info.workers, "worker")} · ${info.simd} · ${size(info.bytes)}`,
  });
  showGrids();
  if (!wantedName() && grids.length) location.replace(`#${grids[0].name}`);
  else if (!element("empty").hidden && grids.some(({ name }) => name === wantedName()))
    openWanted();
  return LIST_MS;
}

/** @param {string} name */
function open(name) {
  if (name === wantedName()) openWanted();
  else location.hash = name;
  listGrids().catch(showError);
}

window.onhashchange = openWanted;
input("filter").oninput = showGrids;
element("demo").onclick = () => {
  room?.leave();
  createDemo().then(() => open(DEMO_NAME), showError);
};
acceptMaps(open);
openWanted();
repeat(new AbortController().signal, listGrids);
