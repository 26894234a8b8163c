// Fails if a C file includes a header from a layer that is not below its own. Each argument is a
// folder with a LAYERS file, which lists its subfolders a layer to a line, lowest first.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

function readLayers(root) {
  const lines = readFileSync(join(root, "LAYERS"), "utf8").split("\n");
  const layers = lines.filter((line) => line.trim() && !line.startsWith("#"));
  return new Map(layers.flatMap((line, level) => line.trim().split(/\s+/).map((name) => [name, level])));
}

// Files at the top of the tree, such as main.c, are listed as ".".
const folderOf = (path) => (path.includes("/") ? path.split("/")[0] : ".");

function* faultsIn(root) {
  const levels = readLayers(root);
  const files = readdirSync(root, { recursive: true }).filter((path) => /\.[ch]$/.test(path));
  for (const file of files.filter((path) => folderOf(path) !== "include")) {
    const own = folderOf(file);
    if (!levels.has(own)) yield `${root}/${file}: ${root}/LAYERS does not list ${own}`;
    for (const [index, line] of readFileSync(join(root, file), "utf8").split("\n").entries()) {
      const header = /^\s*#\s*include\s*["<](.+)[">]/.exec(line)?.[1];
      if (!header) continue;
      const place = `${root}/${file}:${index + 1}`;
      if (header.includes("..")) yield `${place}: name ${header} from ${root}/, without ".."`;
      if (!files.includes(header) || folderOf(header) === own) continue;
      if (!(levels.get(folderOf(header)) < levels.get(own))) {
        yield `${place}: ${header} is not in a layer below ${own}; see ${root}/LAYERS`;
      }
    }
  }
}

const faults = process.argv.slice(2).flatMap((root) => [...faultsIn(root)]);
for (const fault of faults) console.error(fault);
process.exitCode = faults.length ? 1 : 0;
