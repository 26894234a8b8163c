// The HAProxy sample in front of three daemons.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { test } from "node:test";
import { sample, startNavd, until } from "./support.mjs";

const ROOMS = Array.from({ length: 150 }, (_, index) => `room-${index}`);

async function freeAddress() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return `127.0.0.1:${port}`;
}

async function call(address, method, path, body) {
  const reply = await fetch(`http://${address}${path}`, { method, body: JSON.stringify(body) });
  return { http: reply.status, ...(await reply.json().catch(() => ({}))) };
}

async function roomsOn({ address }) {
  const { grids } = await call(address, "GET", "/v1/grids");
  return grids.map(({ name }) => name).filter((name) => name !== "valley");
}

test("rooms spread over the daemons, stay on one, and move only when it dies", async (t) => {
  const daemons = await Promise.all([1, 2, 3].map(() => startNavd()));
  t.after(() => Promise.all(daemons.map((daemon) => daemon.stop())));
  const proxy = await freeAddress();
  const env = { ...process.env, PATH: `${process.env.PATH}:/usr/sbin`, LISTEN: proxy };
  daemons.forEach(({ address }, index) => (env[`DAEMON_${index + 1}`] = address));
  const haproxy = spawn("haproxy", ["-db", "-f", sample("cluster/haproxy.cfg")], { env });
  t.after(() => haproxy.kill());
  let log = "";
  haproxy.stderr.on("data", (data) => (log += data));
  await until(() => {
    assert.equal(haproxy.exitCode, null, log);
    return call(proxy, "GET", "/healthz").catch(() => false);
  });

  const ask = (method, room, path, body) => call(proxy, method, `/v1/grids/${room}${path}`, body);
  const open = async (room) =>
    assert.equal((await ask("PUT", room, "", { cloneOf: "valley" })).http, 200);
  const route = (room) => ask("GET", room, "/path?from=cell:0,3&to=cell:6,3");
  const ops = [{ putObstacle: { id: "t", shape: { cells: { col: 5, row: 3 } } } }];
  for (const room of ROOMS) {
    await open(room);
    assert.equal((await ask("POST", room, "/edit", { ops })).revision, 2);
    assert.equal((await route(room.replace("-", "%2D"))).revision, 2);
  }
  const homes = await Promise.all(daemons.map(roomsOn));
  assert.deepEqual(homes.flat().sort(), ROOMS.toSorted());
  for (const rooms of homes) assert(rooms.length > ROOMS.length / 5, `only ${rooms.length} rooms`);
  t.diagnostic(`rooms on each daemon: ${homes.map((rooms) => rooms.length)}`);

  const connect = await call(proxy, "POST", "/navd.v1.Nav/GetGrid", { grid: ROOMS[0] });
  assert.equal(connect.code, "unimplemented");

  await daemons[0].kill();
  await until(() => log.includes("navd1 is DOWN"));
  for (const room of homes.slice(1).flat()) assert.equal((await route(room)).revision, 2);
  for (const room of homes[0]) {
    assert.equal((await route(room)).code, "not_found");
    await open(room);
  }
  const after = await Promise.all(daemons.slice(1).map(roomsOn));
  assert.deepEqual(after.flat().sort(), ROOMS.toSorted());
  after.forEach((rooms, index) => assert(rooms.length > homes[index + 1].length));
});
