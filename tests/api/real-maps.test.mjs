// Benchmark maps with known optimal costs, from the folders uniform, weighted and dynamic of
// NAVD_TEST_MAPS. A sample of the queries runs, or all of them with NAVD_TEST_ALL=1.
import assert from "node:assert/strict";
import { existsSync, readFileSync, readdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { describe, it } from "node:test";
import { assertNear, base64, cell } from "./support/client.mjs";
import { sharedDaemon } from "./support/daemon.mjs";
import { CostMap } from "./support/maps.mjs";
import { root } from "./support/schema.mjs";

const directory = resolve(root, process.env.NAVD_TEST_MAPS ?? "../shared/maps");
const runsAll = Boolean(process.env.NAVD_TEST_ALL);
const SAMPLE = 20;

const lines = (path) => readFileSync(path, "latin1").trim().split(/\r?\n/);
const costOf = (glyph) => (".GS".includes(glyph) ? 1 : Number(glyph) || 0);
const stride = (count) => (runsAll ? 1 : Math.ceil(count / SAMPLE));

function paste(map, rows, col, row) {
  rows.forEach((text, y) => map.costs.set(Array.from(text, costOf), (row + y) * map.cols + col));
}

// Some files give costs to two decimals, and others to six digits.
function assertStated(map, query, path, stated) {
  if (stated < 0) return assert.notEqual(path.status, "FOUND");
  assert.equal(path.status, "FOUND");
  assertNear(path.cost, stated, 0.006 + (map.isWeighted ? 1e-4 : 1e-6) * stated);
  assertNear(map.walk(path.cells, query.from, query.to), path.cost, 1e-6 * stated);
}

describe("real maps", () => {
  const daemon = sharedDaemon();
  const grid = "real";

  async function runScenario(path, set) {
    const file = path.replace(/\.scen$/, "");
    const { cols, rows } = await daemon.rest("ImportGrid", {
      grid,
      data: readFileSync(file, "base64"),
    });
    const map = Object.assign(new CostMap(cols, rows), { isWeighted: set === "weighted" });
    paste(map, lines(file).slice(4), 0, 0);
    const all = lines(path)
      .slice(1)
      .map((line) => line.split(/\s+/).slice(4).map(Number));
    const chosen = all.filter((_, i) => i % stride(all.length) === 0);
    const queries = chosen.map(([a, b, c, d]) => ({
      from: cell(a, b),
      to: cell(c, d),
      output: "CELLS",
    }));
    const check = async () => {
      const { paths } = await daemon.rest("FindPaths", { grid, queries });
      chosen.forEach((row, i) => assertStated(map, queries[i], paths[i], row[4]));
    };
    await check();
    if (runsAll || cols * rows < 512 * 512) await daemon.rest("BakeGrid", { grid }).then(check);
    return chosen.length;
  }

  async function runDynamic(path) {
    const script = lines(path).map((line) => line.split(/\s+/));
    const header = Object.fromEntries(script.slice(0, 5));
    const map = new CostMap(Number(header.width), Number(header.height));
    const patches = readFileSync(join(path, "..", header.patch), "latin1")
      .split(/^patch \d+$/m)
      .slice(1)
      .map((text) => text.trim().split(/\r?\n/).slice(3));
    await daemon.rest("PutGrid", { grid, cols: map.cols, rows: map.rows });
    const every = stride(script.filter(([kind]) => kind === "Q").length);
    let [seen, asked, ops] = [0, 0, []];
    for (const [kind, , ...words] of script) {
      const numbers = words.map(Number);
      if (kind === "P") {
        const [rows, col, row] = [patches[numbers[0]], numbers[1], numbers[2]];
        paste(map, rows, col, row);
        const costBytes = base64(Uint8Array.from(rows.join(""), costOf));
        ops.push({ patch: { col, row, cols: rows[0].length, rows: rows.length, costBytes } });
      } else if (kind === "Q" && seen++ % every === 0) {
        if (ops.length) await daemon.rest("Edit", { grid, ops });
        const query = { from: cell(...numbers), to: cell(...numbers.slice(2)), output: "CELLS" };
        assertStated(map, query, await daemon.rest("FindPath", { grid, ...query }), numbers[4]);
        [asked, ops] = [asked + 1, []];
      }
    }
    return asked;
  }

  for (const [set, run] of Object.entries({
    uniform: runScenario,
    weighted: runScenario,
    dynamic: runDynamic,
  })) {
    const folder = join(directory, set);
    it(
      `returns the stated costs by legal steps on ${set}`,
      { skip: !existsSync(folder) && "no maps" },
      async (t) => {
        let count = 0;
        for (const name of readdirSync(folder).filter((file) => file.endsWith(".scen"))) {
          count += await run(join(folder, name), set);
        }
        assert.ok(count > 0);
        t.diagnostic(`${count} queries`);
      },
    );
  }
});
