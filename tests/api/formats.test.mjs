// What every release has stored must open, and answer as it did. tests/formats/make.mjs made these.
import assert from "node:assert/strict";
import { cpSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import { assertNear } from "./support/client.mjs";
import { withDaemon } from "./support/daemon.mjs";
import { root } from "./support/schema.mjs";
import { shortened, Store } from "./support/store.mjs";

/** A later release may add fields. */
function assertHolds(actual, expected, where) {
  if (typeof expected === "number") return assertNear(actual, expected);
  if (typeof expected !== "object") return assert.equal(shortened(actual), expected, where);
  if (Array.isArray(expected)) assert.equal(actual.length, expected.length, where);
  for (const key of Object.keys(expected))
    assertHolds(actual[key], expected[key], `${where}.${key}`);
}

async function assertAnswers(daemon, file) {
  for (const [method, request, answer] of JSON.parse(readFileSync(file)))
    assertHolds(await daemon.stream(method, request), answer, `${method} ${request.grid}`);
}

const formats = join(root, "tests/formats");
for (const format of readdirSync(formats).filter((name) => /^\d+$/.test(name))) {
  describe(`format ${format}`, () => {
    const path = (name) => join(formats, format, name);

    it("restores a snapshot", () =>
      withDaemon([], async (daemon) => {
        await daemon.json(
          "PUT",
          "/v1/grids/restored/snapshot",
          readFileSync(path("snapshot.navd")),
        );
        await assertAnswers(daemon, path("snapshot.json"));
      }));

    for (const name of ["stopped", "killed"]) {
      it(`opens the store of a daemon that was ${name}, and saves it again`, async () => {
        const store = new Store();
        cpSync(path(name), store.directory, { recursive: true });
        for (let i = 0; i < 2; i++) {
          await store.start();
          await assertAnswers(store.daemon, path(`${name}.json`)).finally(() => store.stop());
        }
      });
    }
  });
}

it("drops for good the crowds of a killed store of format 1, which missed their ticks", async () => {
  const store = new Store();
  cpSync(join(formats, "1/killed"), store.directory, { recursive: true });
  for (const how of ["kill", "stop", "stop"]) {
    await store.start();
    const { crowds } = await store.call("ListCrowds", { grid: "level" }).finally(() => store[how]());
    assert.deepEqual(crowds, []);
  }
});
