// The samples that need an engine or an init system to run are checked by their own tools.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { build } from "../api/support/schema.mjs";
import { TOKEN, sample, scratch } from "./support.mjs";

const compose = [["docker", "compose"], ["docker-compose"]].find(([program, ...args]) => {
  const { status, stdout } = spawnSync(program, [...args, "version", "--short"]);
  return status === 0 && !`${stdout}`.startsWith("1.");
});
const skip = !compose && "needs Docker Compose 2 or later";

function config(file, token) {
  const args = [...compose.slice(1), "-f", sample(file), "config", "--format", "json"];
  const env = { ...process.env, NAVD_TOKEN: token };
  return JSON.parse(execFileSync(compose[0], args, { env, stdio: "pipe" }));
}

for (const file of ["compose.yaml", "cluster/compose.yaml"]) {
  test(`${file} is valid, names real files, and publishes on loopback only`, { skip }, () => {
    for (const service of Object.values(config(file, TOKEN).services)) {
      for (const port of service.ports ?? []) assert.equal(port.host_ip, "127.0.0.1");
      for (const { type, source } of service.volumes ?? []) {
        assert(type === "volume" || existsSync(source), source);
      }
      if (service.build) assert(existsSync(join(service.build.context, service.build.dockerfile)));
    }
    assert.doesNotThrow(() => config(file, ""), "`down` must not need the token");
  });
}

test("systemd finds no fault in the unit", () => {
  const unit = join(scratch(), "navd.service");
  const text = readFileSync(sample("navd.service"), "utf8");
  writeFileSync(unit, text.replace("ExecStart=", `ExecStart=${build}/`));
  const { status, stderr } = spawnSync("systemd-analyze", ["verify", unit], { encoding: "utf8" });
  assert.equal(status, 0, stderr);
  assert.doesNotMatch(stderr, /navd/);
});

test("every variable in the samples is a setting of navd or its clients", () => {
  const help = execFileSync(join(build, "navd"), ["--help"], { encoding: "utf8" });
  const files = ["compose.yaml", "cluster/compose.yaml", "kubernetes.yaml", "navd.service"];
  for (const file of [...files, "../Dockerfile"]) {
    for (const [, name] of readFileSync(sample(file), "utf8").matchAll(/NAVD_([A-Z_]+)/g)) {
      const flag = `--${name.toLowerCase().replaceAll("_", "-")} `;
      assert(["TOKEN", "ADDRESS"].includes(name) || help.includes(flag), `${file}: NAVD_${name}`);
    }
  }
});
