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
    sh(clone, "cpack --config build/CPackConfig.cmake -B ../deb");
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

  it("loads the shared core, which exports the public functions and no others", () => {
    const exported = sh(user, `nm -D --defined-only -j ${prefix}/lib/libnav_ffi.so.0`);
    const compile = `cc -fsyntax-only -aux-info declared -I${prefix}/include -x c -`;
    sh(user, `ls ${prefix}/include/nav/* | sed 's/.*/#include "&"/' | ${compile}`);
    const declared = sh(user, "cat declared").matchAll(/\/nav\/.* extern .*?(nav_\w+) \(/g);
    assert.deepEqual(exported.trim().split("\n").sort(), [...declared].map((m) => m[1]).sort());
    const link = `-I${prefix}/include -L${prefix}/lib -lnav_ffi -Wl,-rpath,${prefix}/lib`;
    assert.equal(sh(user, `cc use_core.c ${link} -lm; ./a.out`), "4\n");
  });

  it("adds the sources to a project without changing its build type or its tests", () => {
    sh(user, `cmake -S parent -B parent/build -G Ninja -DNAVD=${root}`);
    assert.match(sh(user, "cat parent/build/CMakeCache.txt"), /^CMAKE_BUILD_TYPE:STRING=$/m);
    const commands = sh(user, "ninja -C parent/build -t commands all");
    assert.match(commands, /-o use_core .*libnav\.a/);
    assert.doesNotMatch(commands, /\/tests\/|-Werror/);
  });

  it("unpacks the .deb, whose daemon tells systemd when it is ready", () => {
    sh(top, "dpkg-deb --extract deb/navd_*.deb unpacked");
    assert.match(sh(top, "dpkg-deb --field deb/navd_*.deb Depends"), /libuv1.*libwslay/);
    assert.deepEqual(sh(top, "cd unpacked/usr; find * -type f | sort").trim().split("\n"), [
      "bin/navctl",
      "bin/navd",
      "lib/systemd/system/navd.service",
      "share/doc/navd/copyright",
    ]);
    assert.match(sh(top, `python3 ${root}/tests/install/supervise.py unpacked ${root}/maps`), /demo/);
  });

  for (const [name, source] of [["packed", "../navd-*.tgz"], ["git", `git+file://${origin}`]]) {
    it(`compiles and runs TypeScript against the ${name} client`, () => {
      sh(user, `mkdir ${name}; cp game.mts ${name}`);
      const folder = join(user, name);
      sh(folder, `npm init -y; npm install ${NPM} ${source}`);
      assert.equal(sh(folder, "ls node_modules"), "navd\n");
      const types = `--typeRoots ${root}/node_modules/@types --types node`;
      sh(folder, `${root}/node_modules/.bin/tsc --strict --module nodenext ${types} game.mts >&2`);
      assert.equal(sh(folder, "node game.mjs"), "4\n");
    });
  }
});
