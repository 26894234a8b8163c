// Reads a map file with the tilesets, templates, levels and buffers that it refers to.
import { readFile, stat } from "node:fs/promises";
import { dirname, posix, resolve } from "node:path";
import { unescape } from "node:querystring";
import type { ImportGridRequestInput } from "./generated/schema.js";

const MOST_FILES = 4096;
// As an XML attribute or a JSON member. The daemon parses the map; this need only find the names.
const REFERENCE =
  /\b(?:source|template|externalRelPath|uri)"?\s*([=:])\s*("(?:[^"\\]|\\.)*"|'[^']*')/g;
// Images are not needed, and a map cannot have just any file of this machine sent.
const SENT_KINDS = /\.(tsx|tsj|tx|tj|json|xml|ldtkl|bin)$/i;
const ENTITIES: Record<string, string> = { amp: "&", lt: "<", gt: ">", quot: '"', apos: "'" };

function textOf(data: Buffer): string {
  const marks: Record<string, string> = { fffe: "utf-16le", feff: "utf-16be" };
  return new TextDecoder(marks[data.toString("hex", 0, 2)] ?? "utf-8").decode(data);
}

function unquote(quoted: string, isXml: boolean): string {
  if (isXml) return quoted.slice(1, -1).replace(/&(\w+);/g, (all, name) => ENTITIES[name] ?? all);
  try {
    return String(JSON.parse(quoted));
  } catch {
    return "";
  }
}

function* references(name: string, data: Buffer): Generator<string> {
  for (const [whole, sign, quoted = ""] of textOf(data).matchAll(REFERENCE)) {
    const given = unquote(quoted, sign === "=").replaceAll("\\", "/");
    const path = whole.startsWith("uri") ? unescape(given) : given;
    if (!SENT_KINDS.test(path)) continue;
    yield posix.isAbsolute(path) ? path : posix.join(posix.dirname(name), path);
  }
}

/** A file that is not there is left out. The daemon names it if the rule needs it. */
export async function readMap(path: string): Promise<ImportGridRequestInput> {
  const data = await readFile(path);
  const names = new Set(references("", data));
  const files: { name: string; data: Buffer }[] = [];
  for (const name of names) {
    const file = resolve(dirname(path), name);
    const found = await stat(file).catch(() => undefined);
    if (!found?.isFile() || files.length === MOST_FILES) continue;
    const contents = await readFile(file);
    files.push({ name, data: contents });
    for (const each of references(name, contents)) names.add(each);
  }
  return { data, files };
}
