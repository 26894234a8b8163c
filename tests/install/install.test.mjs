// Builds a fresh git clone of the working tree, installs it, deletes the clone, moves what was
// installed, and builds programs against that.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, existsSync, mkdtempSync, renameSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, describe, it } from "node:test";
import { fileURLToPath } from "node:url";
import { startDaemon } from "navd/testing";

const root = fileURLToPath(new URL("../..", import.meta.url));

const top = mkdtempSync(join(tmpdir(), "navd-"));
process.on("exit", () => rmSync(top, { recursive: true, force: true }));
const [origin, clone, prefix, user] = ["origin", "clone", "moved", "user"].map((n) => join(top, n));
const inherited = Object.entries(process.env).filter(([name]) => !/^(GIT|NAVD|npm)_/.test(name));
const env = {
  ...Object.fromEntries(inherited),
  PATH: `${prefix}/bin:${process.env.PATH}`,
  PKG_CONFIG_PATH: `${prefix}/lib/pkgconfig`,
};
const sh = (cwd, line) => execFileSync("sh", ["-ec", line], { cwd, env, encoding: "utf8" });
const NPM = "--prefer-offline --no-audit --no-fund --loglevel=error";

describe("a user outside the checkout", () => {
  let daemon;
  before(async () => {
    sh(top, `git init -q ${origin}`);
    const git = `git --git-dir=${origin}/.git --work-tree=. -c user.name=test -c user.email=`;
    sh(root, `${git} add -A; ${git} -c commit.gpgsign=false commit -qm tree`);
    sh(top, `git clone -q file://${origin} ${clone}`);
    // Unoptimised, since only the packaging is on trial.
    sh(clone, "cmake -B build -G Ninja -DCMAKE_BUILD_TYPE=None -DCMAKE_INSTALL_LIBDIR=lib");
    sh(clone, "cmake --build build --target navd navctl; cmake --install build --prefix ../first");
    cpSync(join(root, "tests/install/consumer"), user, { recursive: true });
    sh(clone, `npm ci ${NPM}; npm pack -w navd ${NPM} --pack-destination ${user}`);
    rmSync(clone, { recursive: true });
    renameSync(join(top, "first"), prefix);
    daemon = await startDaemon({ binary: join(prefix, "bin/navd"), maps: join(root, "maps") });
  });
  after(() => daemon?.stop());

  it("has the programs and the schema", () => {
    assert.match(sh(user, `navctl list --address ${daemon.address}`), /demo/);
    assert(existsSync(join(prefix, "share/navd/proto/navd/v1/nav.proto")));
  });

  it("builds C and C++ with pkg-config", () => {
    for (const compiler of ["cc -std=c11", "c++ -std=c++17 -x c++"]) {
      const build = (file, name) =>
        `${compiler} -Wall -Wextra -Werror ${file} $(pkg-config --cflags --libs ${name})`;
      assert.equal(sh(user, `${build("use_core.c", "nav")}; ./a.out`), "4\n");
      assert.equal(
        sh(user, `${build("use_client.c", "navd-client")}; ./a.out ${daemon.address}`),
        "4\n",
      );
    }
  });

  it("builds with find_package", () => {
    sh(user, `cmake -B build -G Ninja -DCMAKE_PREFIX_PATH=${prefix}; cmake --build build`);
    assert.equal(sh(user, `build/use_core; build/use_client ${daemon.address}`), "4\n4\n");
  });

  it("compiles and runs TypeScript against the packed client", () => {
    sh(user, `npm init -y; npm install ${NPM} ./navd-*.tgz`);
    const types = `--typeRoots ${root}/node_modules/@types --types node`;
    sh(user, `${root}/node_modules/.bin/tsc --strict --module nodenext ${types} game.mts >&2`);
    assert.equal(sh(user, "node game.mjs"), "4\n");
  });
});
