// Imports files, and shows the grids that they make.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { floats } from "./client.mjs";
import { root } from "./schema.mjs";

export const fixtures = join(root, "tests/maps");
export const fixture = (name) => readFileSync(join(fixtures, name));

/** What every file named "keep" in the fixtures holds. */
export const KEEP = "######/#..#.#/#....#/##.###";

/** A form with the map first, and then `files` by name. */
export function form(map, files) {
  const parts = Object.entries({ map, ...files }).flatMap(([name, data]) => [
    `--xyz\r\nContent-Disposition: form-data; name="file"; filename="${name}"\r\n\r\n`,
    data,
    "\r\n",
  ]);
  return Buffer.concat([...parts, "--xyz--\r\n"].map((part) => Buffer.from(part)));
}

/** Rows split by "/": "#" is a wall, "." costs 1, and any other cost is in brackets. */
export async function drawn(daemon, grid) {
  const { cols, costFloats } = await daemon.rest("GetCells", { grid });
  const glyph = (cost) => ({ 0: "#", 1: "." })[cost] ?? `(${Number(cost.toFixed(2))})`;
  return floats(costFloats)
    .map((cost, index) => (index && index % cols === 0 ? "/" : "") + glyph(cost))
    .join("");
}

/** Returns `load(file, query)`, which gives the reply, and `cells(file, query)`, as `drawn`. */
export function importing(daemon) {
  const load = (file, query = "") => {
    const body = typeof file === "string" || Buffer.isBuffer(file) ? file : JSON.stringify(file);
    return daemon.json("POST", `/v1/grids/imported/import?${encodeURI(query)}`, body);
  };
  return { load, cells: (...given) => load(...given).then(() => drawn(daemon, "imported")) };
}
