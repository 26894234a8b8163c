// Runs the manual's `console` blocks, a page to a daemon. A command starts with "$ " and goes on
// over indented lines until its quotes close; what follows is what it prints, with … for anything.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import { promisify } from "node:util";
import { withDaemon } from "./support/daemon.mjs";
import { root } from "./support/schema.mjs";

const BLOCK = /(?<=^```console\n)[^]*?(?=^```$)/gm;
const STEP = /^\$ ((?:'[^']*'|\|\n|[^'\n])*)\n((?:(?!\$ ).*\n)*)/gm;

async function run(daemon, command) {
  const script = command.replaceAll("localhost:7420", `127.0.0.1:${daemon.address.port}`);
  const options = { cwd: root, env: { ...process.env, no_proxy: "127.0.0.1" } };
  const { stdout } = await promisify(execFile)("bash", ["-o", "pipefail", "-c", script], options);
  return `${stdout.trimEnd()}\n`;
}

function matches(printed, shown) {
  const parts = shown.split("…").map((part) => part.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  return new RegExp(`^${parts.join(".*")}$`).test(printed);
}

async function rewritten(daemon, block) {
  let result = "";
  for (const [, command, shown] of block.matchAll(STEP)) {
    const printed = await run(daemon, command);
    const steady = printed.replace(/(?<="(epoch|bytes|expanded)":)[^,}]+/g, "…");
    result += `$ ${command}\n${matches(printed, shown) ? shown : steady}`;
  }
  return result;
}

describe("the manual", () => {
  for (const name of readdirSync(join(root, "docs")).filter((each) => each.endsWith(".md"))) {
    const path = join(root, "docs", name);
    const page = readFileSync(path, "utf8");
    if (!page.match(BLOCK)) continue;
    it(`prints what ${name} shows`, () =>
      withDaemon(["--maps", join(root, "maps")], async (daemon) => {
        const blocks = [];
        for (const block of page.match(BLOCK)) blocks.push(await rewritten(daemon, block));
        const actual = page.replace(BLOCK, () => blocks.shift());
        if (process.env.NAVD_UPDATE_DOCS) writeFileSync(path, actual);
        else assert.equal(actual, page);
      }));
  }
});
