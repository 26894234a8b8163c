// The check of layers that `./dev lint` runs.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { test } from "node:test";

function lint(t, files) {
  const root = mkdtempSync(join(tmpdir(), "navd-layers-"));
  t.after(() => rmSync(root, { recursive: true }));
  const tree = { LAYERS: "low\nleft right\n", "low/a.h": "", "left/b.h": "", "right/c.h": "", ...files };
  for (const [path, text] of Object.entries(tree)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  }
  return spawnSync(process.execPath, ["tests/lint/layers.mjs", root], { encoding: "utf8" });
}

test("an include may point down, or stay in its folder", (t) => {
  assert.equal(lint(t, { "left/b.c": '#include "left/b.h"\n#include "low/a.h"\n' }).status, 0);
});

for (const [what, files, message] of [
  ["an include that points up", { "low/a.c": '#include "left/b.h"\n' }, /low\/a.c:1: left\/b.h/],
  ["an include within a layer", { "left/b.c": '#include "right/c.h"\n' }, /not in a layer below/],
  ["an include by way of ..", { "low/a.c": '#include "../left/b.h"\n' }, /without "\.\."/],
  ["a folder with no layer", { "new/d.c": "" }, /does not list new/],
]) {
  test(`${what} fails`, (t) => {
    const { status, stderr } = lint(t, files);
    assert.equal(status, 1);
    assert.match(stderr, message);
  });
}
