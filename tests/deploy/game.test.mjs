// The example game, played by real Colyseus clients against a real daemon.
import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { promisify } from "node:util";
import { Server, matchMaker } from "@colyseus/core";
import { WebSocketTransport } from "@colyseus/ws-transport";
import { Client } from "colyseus.js";
import { connect } from "navd";
import { build } from "../api/support/schema.mjs";
import { launchChromium } from "../web/browser.mjs";
import { startCluster } from "./proxy.mjs";
import { TOKEN, sample, scratch, startNavd, until } from "./support.mjs";

// The only two gaps in the first wall of docker/maps/valley.txt.
const NORTH = { col: 5, row: 3 };
const SOUTH = { col: 5, row: 8 };
const isIn = (unit, { col, row }) => Math.floor(unit.x) === col && Math.floor(unit.y) === row;
const anyIn = (units, cell) => [...units.values()].some((unit) => isIn(unit, cell));

/** Runs `body` with the URL of the game's server, which must log nothing but outages. */
async function withServer(address, body) {
  const env = { NAVD_ADDRESS: address, NAVD_TOKEN: TOKEN, PORT: "0" };
  const server = spawn(process.execPath, [sample("game/dist/main.js")], { env });
  const exited = once(server, "close");
  let output = "";
  let log = "";
  server.stdout.on("data", (data) => (output += data));
  server.stderr.on("data", (data) => (log += data));
  try {
    await until(() => output.includes("\n") || server.exitCode !== null);
    await body(/http:\S+/.exec(output)?.[0]);
  } finally {
    server.kill();
    await exited;
    assert.equal(log.replace(/^navd is (away|back).*\n/gm, ""), "");
  }
  assert.equal(server.exitCode, 0);
}

/** Runs `body` with a daemon, the game's server, and a client of our own to look into the daemon. */
async function withGame(folder, options, body) {
  writeFileSync(join(folder, "token"), TOKEN);
  const args = ["--token-file", join(folder, "token"), ...(options.args ?? [])];
  const world = { daemon: await startNavd({ ...options, args }) };
  const { address } = world.daemon;
  world.nav = await connect({ address, token: TOKEN });
  try {
    await withServer(address, (url) => body(Object.assign(world, { url })));
  } finally {
    await world.nav.close();
    await world.daemon.stop();
  }
}

async function enter(url) {
  const player = await new Client(url).joinOrCreate("match");
  player.refusals = [];
  player.onMessage("refused", (why) => player.refusals.push(why));
  await until(() => player.state.heroes?.has(player.sessionId));
  return player;
}

async function refusalOf(player, type, cell) {
  player.send(type, cell);
  await until(() => player.refusals.length > 0);
  return player.refusals.pop();
}

/** A creep that is in the gap gives another refusal, so this asks again until none is. */
async function assertSouthStaysOpen(player) {
  let refusal;
  await until(
    async () => (refusal = await refusalOf(player, "build", SOUTH)) !== "Something is in the way.",
  );
  assert.equal(refusal, "That would seal the maze.");
}

async function playMatch(world) {
  const { nav, url } = world;
  const ann = await enter(url);
  const bob = await enter(url);
  assert.equal(ann.roomId, bob.roomId);
  const grid = `match-${ann.roomId}`;
  const { state } = bob;
  const hero = state.heroes.get(bob.sessionId);
  const obstacles = async () => (await nav.getGrid({ grid })).obstacles;

  assert.equal(await refusalOf(ann, "build", { col: 5, row: 0 }), "Towers need open ground.");
  assert.equal(await refusalOf(ann, "walk", { col: "1", row: 99 }), "No such cell.");

  // Creeps take the north gap until a tower closes it. The other gap must then stay open.
  ann.send("start");
  await until(() => anyIn(state.creeps, NORTH));
  await until(async () => {
    ann.send("build", NORTH);
    await until(() => ann.refusals.length + state.towers.size > 0);
    return !ann.refusals.pop();
  });
  await assertSouthStaysOpen(bob);
  assert.equal(await obstacles(), 1);
  await until(() => anyIn(state.creeps, SOUTH));

  // While the daemon is away creeps walk on, and orders wait.
  const tickOfDefenders = async () => (await nav.getCrowd({ grid, crowd: "defenders" })).tick;
  const tickBefore = await tickOfDefenders();
  await world.daemon.kill();
  const late = { col: 23, row: 12 };
  const goal = { col: 18, row: 8 };
  ann.send("build", late);
  bob.send("walk", goal);
  const creep = [...state.creeps.values()].at(-1);
  const { x, y } = creep;
  await until(() => Math.hypot(creep.x - x, creep.y - y) > 0.5 || creep.health < 0.05);
  assert.equal(state.towers.size, 1);

  world.daemon = await world.daemon.restart();
  await until(() => anyIn(state.towers, late) && isIn(hero, goal));
  await nav.ready();
  assert.equal(await obstacles(), 2);
  await until(async () => (await tickOfDefenders()) > tickBefore + 1);
  await until(() => [...state.defenders.values()].some((defender) => defender.x < 19));

  bob.send("sell", NORTH);
  await until(async () => (await obstacles()) === 1 && ann.state.towers.size === 1);

  await Promise.all([ann.leave(), bob.leave()]);
  const names = async () => (await nav.listGrids()).grids.map(({ name }) => name).join();
  await until(async () => (await names()) === "valley");
}

async function playOnCluster({ daemons, pause }, url) {
  const ann = await enter(url);
  const { state } = ann;
  const path = `/v1/grids/match-${ann.roomId}`;
  const read = async (index, more = "") =>
    (await fetch(`http://${daemons[index].address}${path}${more}`)).json();
  const homeAmong = async (indexes) =>
    indexes[(await Promise.all(indexes.map((index) => read(index)))).findIndex(({ name }) => name)];
  // Builds a tower, walks the hero, and sees the defenders step, all on one of these daemons.
  const playsOn = async (indexes, tower, goal) => {
    ann.send("build", tower);
    await until(() => anyIn(state.towers, tower));
    ann.send("walk", goal);
    await until(() => isIn(state.heroes.get(ann.sessionId), goal));
    const home = await homeAmong(indexes);
    assert.equal((await read(home)).obstacles, state.towers.size);
    const { tick } = await read(home, "/crowds/defenders");
    await until(async () => (await read(home, "/crowds/defenders")).tick > tick);
    return home;
  };

  const all = [0, 1, 2];
  const first = await playsOn(all, NORTH, { col: 12, row: 6 });
  ann.send("start");
  await daemons[first].kill();
  const living = all.filter((index) => index !== first);
  const second = await playsOn(living, { col: 23, row: 12 }, { col: 12, row: 4 });
  const last = living.filter((index) => index !== second);
  await pause(second, () => playsOn(last, { col: 22, row: 12 }, { col: 12, row: 6 }));
  await playsOn(last, { col: 21, row: 12 }, { col: 12, row: 4 });
  assert.equal((await read(second)).obstacles, 2, "the old copy");
  await assertSouthStaysOpen(ann);
  await ann.leave();
}

async function playInBrowser({ url, nav }) {
  const browser = await launchChromium();
  try {
    const page = await browser.newPage({ viewport: { width: 1040, height: 760 } });
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.stack));
    await page.goto(url);
    const middle = ({ col, row }) => ({ x: 40 * col + 20, y: 40 * row + 20 });
    const click = (cell, button) => page.click("#board", { position: middle(cell), button });
    const shows = (id, hasText) => page.locator(`#${id}`, { hasText }).waitFor();
    const draws = (cell, colour) =>
      page.waitForFunction(
        ([{ col, row }, wanted]) => {
          const pen = globalThis.document.getElementById("board").getContext("2d");
          const [r, g, b] = pen.getImageData(64 * col + 32, 64 * row + 32, 1, 1).data;
          return ((r << 16) | (g << 8) | b) === wanted;
        },
        [cell, colour],
      );

    await shows("gold", "100");
    await click(SOUTH);
    await draws(SOUTH, 0x4aa3f0);
    await click(NORTH);
    await shows("notice", "That would seal the maze.");
    await page.check("[value=sell]");
    await click(SOUTH);
    await shows("gold", "95");
    await page.check("[value=build]");
    await click(NORTH);
    await page.click("#start");
    await click({ col: 2, row: 10 }, "right");
    await draws({ col: 2, row: 10 }, 0xffd166);
    await draws(SOUTH, 0xff5d73);
    assert.deepEqual((await nav.listGrids()).grids.map((grid) => grid.obstacles).sort(), [0, 1]);
    const folder = process.env.NAVD_SCREENSHOTS;
    if (folder) await page.screenshot({ path: join(folder, "game.png") });
    assert.deepEqual(faults, []);
  } finally {
    await browser.close();
  }
}

// The server runs in this process, so that the test can bring the end of the match forward.
async function loseAndJoinAgain() {
  const { Match } = await import(sample("game/dist/match.js"));
  const { unitAt } = await import(sample("game/dist/state.js"));
  const daemon = await startNavd();
  const nav = await connect({ address: daemon.address });
  const transport = new WebSocketTransport();
  const server = new Server({ transport, greet: false, gracefullyShutdown: false });
  try {
    server.define("match", Match, { nav });
    await server.listen(0, "127.0.0.1");
    const url = `http://127.0.0.1:${transport.server.address().port}`;
    const ann = await enter(url);
    const { state } = matchMaker.getLocalRoomById(ann.roomId);
    state.lives = 1;
    state.creeps.set("last", unitAt(state.base));
    await until(() => ann.state.phase === "lost");
    assert.equal((await enter(url)).state.phase, "building");
  } finally {
    await server.gracefullyShutdown(false);
    await nav.close();
    await daemon.stop();
  }
}

describe("the example game", { concurrency: true }, () => {
  test("a match outlives a sidecar that loses everything", () => {
    const folder = scratch();
    return withGame(folder, { address: `unix:${join(folder, "navd.sock")}` }, playMatch);
  });

  test("a match outlives a daemon with a data folder", () => {
    const folder = scratch();
    return withGame(folder, { args: ["--data-dir", join(folder, "data")] }, playMatch);
  });

  test("a match plays on through HAProxy while one daemon is killed and another paused", async (t) => {
    const cluster = await startCluster(t);
    await withServer(`ws://${cluster.address}`, (url) => playOnCluster(cluster, url));
  });

  test("a recorded match replays with no difference", async () => {
    const folder = scratch();
    const recordings = join(folder, "recordings");
    await withGame(folder, { args: ["--record", recordings] }, playMatch);
    const daemon = await startNavd();
    try {
      const reports = [];
      for (const name of readdirSync(recordings)) {
        const words = ["replay", "--json", "--address", daemon.address, join(recordings, name)];
        const { stdout } = await promisify(execFile)(join(build, "navctl"), words);
        reports.push(JSON.parse(stdout));
      }
      assert(reports.every(({ difference }) => !difference));
      assert(reports.some(({ tick, revision }) => tick > 10 && revision > 1));
    } finally {
      await daemon.stop();
    }
  });

  test("a lost match takes no more players", loseAndJoinAgain);

  test("the page builds, sells, walks and shows refusals", () =>
    withGame(scratch(), {}, playInBrowser));
});
