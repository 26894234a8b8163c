import assert from "node:assert/strict";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { startDaemon } from "navd/testing";
import { build, root } from "../api/support/schema.mjs";

export const TOKEN = "sesame";
export const sample = (path) => join(root, "docker", path);

export function scratch() {
  const folder = mkdtempSync(join(tmpdir(), "navd-deploy-"));
  process.once("exit", () => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** A daemon with the example's levels. */
export const startNavd = (options) =>
  startDaemon({ binary: join(build, "navd"), maps: sample("maps"), ...options });

/** Waits for a condition, and quotes it if it never holds. */
export async function until(condition) {
  const deadline = Date.now() + 60_000;
  while (!(await condition())) {
    assert(Date.now() < deadline, `never happened: ${condition}`);
    await sleep(10);
  }
}
