// Starts real daemons for tests.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before } from "node:test";
import { Client } from "./client.mjs";
import { build } from "./schema.mjs";

const running = new Set();
process.on("exit", () => running.forEach((child) => child.kill("SIGKILL")));

/** Runs navd with exactly these flags. `shell` is a command to run before it, such as a ulimit. */
export function launch(flags, { env = {}, shell = ":" } = {}) {
  const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith("NAVD_"));
  const child = spawn("sh", ["-c", `${shell}; exec "$@"`, "sh", join(build, "navd"), ...flags], {
    env: { ...Object.fromEntries(inherited), ...env },
  });
  running.add(child);
  const output = { stdout: "", stderr: "" };
  child.stdout.on("data", (data) => (output.stdout += data));
  child.stderr.on("data", (data) => (output.stderr += data));
  const exited = once(child, "close").then(([code, signal]) => {
    running.delete(child);
    return { code, signal, ...output };
  });
  return { child, output, exited };
}

export class Daemon extends Client {
  /** Starts one on a free loopback port. */
  async start(flags = [], options = {}) {
    Object.assign(this, launch(["--listen", "127.0.0.1:0", ...flags], options));
    const ready = once(this.child.stdout, "data");
    const early = await Promise.race([ready.then(() => null), this.exited]);
    assert.equal(early, null, `navd did not start: ${early?.stderr}`);
    const port = Number(
      /^navd listening on http:\/\/127\.0\.0\.1:(\d+)\n/.exec(this.output.stdout)[1],
    );
    this.address = { host: "127.0.0.1", port };
    return this;
  }

  /** Waits until the log matches. */
  async logged(pattern) {
    while (!pattern.test(this.output.stderr)) await once(this.child.stderr, "data");
  }

  /** Sends SIGTERM. A leak or a sanitizer's finding makes the exit code non-zero. */
  async stop() {
    this.child.kill("SIGTERM");
    const { code, signal, stderr } = await this.exited;
    this.close();
    assert.equal(code ?? signal, 0, stderr);
  }
}

/** A daemon for all the tests of the enclosing `describe`. */
export function sharedDaemon(flags) {
  const daemon = new Daemon();
  before(() => daemon.start(flags));
  after(() => daemon.stop());
  return daemon;
}

/** Runs `use` with a daemon of its own. */
export async function withDaemon(flags, use, options) {
  const daemon = await new Daemon().start(flags, options);
  try {
    return await use(daemon);
  } finally {
    await daemon.stop();
  }
}

const temporary = [];
process.on("exit", () => temporary.forEach((each) => rmSync(each, { recursive: true, force: true })));

export function temporaryDirectory() {
  const directory = mkdtempSync(join(tmpdir(), "navd-"));
  temporary.push(directory);
  return directory;
}
