// The list of grids, and which of them is open. Its name is the address's fragment.
import { setScene } from "./canvas/stage.js";
import { DEMO_NAME, createDemo } from "./crowd/demo.js";
import { SCRATCH_PREFIX } from "./grid/field.js";
import { inspect } from "./inspection.js";
import { acceptMaps } from "./maps/upload.js";
import { call, heartbeat } from "./net/api.js";
import {
  clearError,
  counted,
  element,
  input,
  make,
  number,
  showError,
  size,
  write,
} from "./page/dom.js";
import { Reading, every } from "./page/reading.js";

/**
 * @typedef {import("./net/api.js").Grid} Grid
 * @typedef {{version: string, simd: string, workers: number, bytes: number}} Info
 */

const MAX_LISTED = 200;

/** @type {import("./grid/room.js").Room | undefined} */
let room;
let listed = "";

const wantedName = () => location.hash.slice(1).replace(/%3A/gi, ":");

/** @type {Reading<{grids: Grid[], info: Info}>} */
const listing = new Reading({
  signal: new AbortController().signal,
  panel: "listing",
  parent: heartbeat,
  async read(signal) {
    /** @type {[{grids: Grid[]}, Info]} */
    const [{ grids }, info] = await Promise.all([
      call("GET", "v1/grids", { signal }),
      call("GET", "v1/info", { signal }),
    ]);
    return { grids: grids.filter(({ name }) => !name.startsWith(SCRATCH_PREFIX)), info };
  },
  show: (answer) => answer && showListing(answer),
  poll: every(2000),
});

// A grid that comes back under the open name, as after a restart, is opened again.
/** @param {{grids: Grid[], info: Info}} answer */
function showListing({ grids, info }) {
  write({
    version: info.version,
    daemon: `${counted(info.workers, "worker")} · ${info.simd} · ${size(info.bytes)}`,
  });
  showGrids();
  if (!wantedName() && grids.length) location.replace(`#${grids[0].name}`);
  else if (!room && grids.some(({ name }) => name === wantedName())) openWanted();
}

/** @param {Grid} grid */
function gridItem({ name, cols, rows }) {
  const facts = make("span", { className: "note" }, `${cols} × ${rows}`);
  const link = make("a", { href: `#${name}`, title: name }, make("b", {}, name), facts);
  if (name === wantedName()) link.ariaCurrent = "page";
  return make("li", {}, link);
}

function matchingGrids() {
  const filter = input("filter").value.trim().toLowerCase();
  return listing.value?.grids.filter(({ name }) => name.toLowerCase().includes(filter)) ?? [];
}

// Making the items anew takes away their focus, so that is done only when they differ.
function showGrids() {
  const matching = matchingGrids();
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

/** @param {string} [why] there is no grid to show */
function close(why = "") {
  room?.leave();
  room = undefined;
  setScene(undefined);
  write({ name: "No grid", facts: "", "empty-why": why });
  element("empty").hidden = false;
}

function openWanted() {
  const name = wantedName();
  close();
  clearError();
  showGrids();
  if (!name) return;
  element("empty").hidden = true;
  write({ name });
  document.title = `${name} · navd`;
  room = inspect(name, {
    resized: openWanted,
    ended: (why) => close(`The grid "${name}" ${why}.`),
  });
}

/** @param {string} name */
function open(name) {
  if (name === wantedName()) openWanted();
  else location.hash = name;
  listing.refresh();
}

window.onhashchange = openWanted;
input("filter").oninput = showGrids;
input("filter").onkeydown = ({ key }) => {
  const matching = matchingGrids();
  const exact = matching.find(({ name }) => name === input("filter").value.trim());
  const grid = matching.length === 1 ? matching[0] : exact;
  if (key === "Enter" && grid) location.hash = grid.name;
};
element("demo").onclick = () => {
  if (room?.name === DEMO_NAME) close();
  createDemo().then(() => open(DEMO_NAME), showError);
};
acceptMaps(open);
openWanted();
