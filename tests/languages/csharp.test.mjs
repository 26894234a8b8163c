// Packs the C# client, builds the project in csharp/ against that package outside the checkout, and
// runs each of its scenarios against real daemons.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { before, describe, it } from "node:test";
import { temporaryDirectory } from "../api/support/daemon.mjs";
import { seeded } from "../api/support/maps.mjs";
import { building } from "../api/support/meshes.mjs";
import { root } from "../api/support/schema.mjs";
import { startCluster } from "../deploy/proxy.mjs";
import { TOKEN, startNavd } from "../deploy/support.mjs";
import { needs, output } from "./support.mjs";

const folder = temporaryDirectory();
const tokenFile = join(folder, "token");
const env = {
  PATH: process.env.PATH,
  HOME: folder,
  NAVD_TOKEN: TOKEN,
  DOTNET_CLI_TELEMETRY_OPTOUT: "1",
  DOTNET_GENERATE_ASPNET_CERTIFICATE: "0",
  DOTNET_SYSTEM_GLOBALIZATION_INVARIANT: "1",
};
const dotnet = (...args) => output("dotnet", [...args, "--disable-build-servers"], { env });

/** `stage` gets each word that the scenario prints, and gives the line to answer with. */
async function play(args, stage) {
  const child = spawn("dotnet", [join(folder, "out/Game.dll"), ...args], { env, timeout: 120000 });
  const exited = once(child, "close");
  let log = "";
  child.stderr.on("data", (data) => (log += data));
  try {
    for await (const word of createInterface(child.stdout)) child.stdin.write(`${await stage(word)}\n`);
    assert.equal((await exited)[0], 0, log);
  } finally {
    child.kill();
  }
}

async function playOnDaemon(scenario, { scheme = "", address, args = [] } = {}) {
  let daemon = await startNavd({ address, args: ["--token-file", tokenFile, ...args] });
  const stages = {
    building: () =>
      fetch(`http://${daemon.address}/v1/grids/tower`, {
        method: "PUT",
        headers: { authorization: `Bearer ${TOKEN}` },
        body: JSON.stringify(building(seeded(1), 4)),
      }),
    kill: () => daemon.kill(),
    restart: async () => void (daemon = await daemon.restart()),
    pause: () => process.kill(daemon.pid, "SIGSTOP"),
    resume: () => process.kill(daemon.pid, "SIGCONT"),
  };
  await play([scenario, scheme + daemon.address], (word) => stages[word]()).catch(async (error) => {
    await daemon.kill();
    throw error;
  });
  await daemon.stop();
}

describe("the C# client", { concurrency: 2, ...needs(".NET", "dotnet", "--version") }, () => {
  before(async () => {
    const [game, packages] = [join(folder, "game"), join(folder, "packages")];
    writeFileSync(tokenFile, TOKEN);
    cpSync(join(root, "tests/languages/csharp"), game, { recursive: true });
    await dotnet("pack", join(root, "clients/csharp"), "--output", packages);
    await dotnet("build", game, "--source", packages, "--output", join(folder, "out"));
  });

  it("makes calls over TCP", () => playOnDaemon("calls"));
  it("makes calls over WebSocket", () => playOnDaemon("calls", { scheme: "ws://" }));
  it("has fields, paths and crowds, over a Unix socket", () =>
    playOnDaemon("room", { address: `unix:${join(folder, "navd.sock")}` }));
  it("has fields and walkers that know their floor", () => playOnDaemon("floors"));
  it("applies each change once through kills", () =>
    playOnDaemon("kill", { args: ["--data-dir", join(folder, "data")] }));
  it("keeps a room alive, and says when it is lost", () => playOnDaemon("loss"));

  it("routes rooms as HAProxy does, over TLS", async (t) => {
    const { daemons, address, tlsAddress, certificate } = await startCluster(t);
    const get = async (at, path) => (await fetch(`http://${at}/v1/grids${path}`)).json();
    const eachRoom = () => Promise.all(Array.from({ length: 150 }, (_, i) => get(address, `/room-${i}`)));
    await play(["cluster", `wss://${tlsAddress}`, certificate], async () => {
      for (const room of await eachRoom()) assert.equal(room.revision, 1);
      const { grids } = await get(daemons[0].address, "");
      await daemons[0].kill();
      return grids.length - 1;
    });
    for (const room of await eachRoom()) assert.equal(room.obstacles, 1);
  });
});
