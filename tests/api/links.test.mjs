// Follows every relative link in the repository's Markdown files, down to the heading that it names.
import assert from "node:assert/strict";
import { existsSync, readFileSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, it } from "node:test";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("../..", import.meta.url));
const NOT_SOURCE = /^(\..*|build.*|node_modules|dist|bin|obj)$/;

function markdownFiles(folder) {
  return readdirSync(join(root, folder), { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) return NOT_SOURCE.test(entry.name) ? [] : markdownFiles(path);
    return path.endsWith(".md") ? [path] : [];
  });
}

function prose(page) {
  return readFileSync(join(root, page), "utf8").replace(/^```[^]*?^```$/gm, "");
}

// The anchors that GitHub gives a page's headings. A repeated heading gets -1, -2 and so on.
function anchors(page) {
  const found = new Set();
  for (const [, heading] of prose(page).matchAll(/^#+ (.*)$/gm)) {
    const words = heading.toLowerCase().replace(/[^\p{L}\p{N}_ -]/gu, "");
    const slug = words.replaceAll(" ", "-");
    let anchor = slug;
    for (let count = 1; found.has(anchor); count++) anchor = `${slug}-${count}`;
    found.add(anchor);
  }
  return found;
}

// Each relative link of a page, with the file that it names as a path from the root.
function links(page) {
  const text = prose(page).replace(/`[^`]*`/g, "");
  return [...text.matchAll(/\]\((?![a-z]+:)([^)#]*)(?:#([^)]*))?\)/g)].map(([, path, anchor]) => ({
    file: path ? join(dirname(page), path) : page,
    anchor,
  }));
}

function resolves({ file, anchor }) {
  return existsSync(join(root, file)) && (anchor === undefined || anchors(file).has(anchor));
}

describe("the Markdown files", () => {
  it("link only to files and headings that exist", () => {
    const all = markdownFiles(".").flatMap((page) => links(page).map((link) => ({ page, ...link })));
    assert.ok(all.length > 100);
    const broken = all.filter((link) => !resolves(link));
    assert.deepEqual(broken, []);
  });
});
