// The HAProxy sample in front of three daemons.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { connect } from "navd";
import { Client, fails } from "../api/support/client.mjs";
import { startCluster } from "./proxy.mjs";
import { startNavd, until } from "./support.mjs";

const ROOMS = Array.from({ length: 150 }, (_, index) => `room-${index}`);
const tower = (id, col) => ({ putObstacle: { id, shape: { cells: { col, row: 3 } } } });

function clientOf(t, address) {
  const [host, port] = address.split(":");
  const client = new Client({ host, port: Number(port) });
  t.after(() => client.close());
  return client;
}

async function roomsOn(t, { address }) {
  const { grids } = await clientOf(t, address).rest("ListGrids");
  return grids.map(({ name }) => name).filter((name) => name !== "valley");
}

const homesOf = (t, daemons) => Promise.all(daemons.map((daemon) => roomsOn(t, daemon)));

describe("behind HAProxy", { concurrency: true }, () => {
  test("every transport finds a room on one daemon, until that dies", async (t) => {
    const { daemons, address, tlsAddress, ca, sees } = await startCluster(t);
    const proxy = clientOf(t, address);
    const nav = await connect({ address: `wss://${tlsAddress}`, tls: { ca } });
    t.after(() => nav.close());
    await assert.rejects(connect(`wss://${tlsAddress}`), /self-signed/);

    const rooms = await Promise.all(ROOMS.map((name) => nav.clone("valley", name)));
    for (const grid of ROOMS) {
      const edit = { grid, ops: [tower("t", 5)] };
      assert.equal((await proxy.grpc("Edit", edit, { "navd-key": grid })).revision, 2);
      const headers = { "navd-key": grid, "content-type": "application/json" };
      const replies = [
        proxy.json("POST", "/navd.v1.Nav/GetGrid", JSON.stringify({ grid }), headers),
        proxy.json("GET", `/v1/grids/${grid.replace("-", "%2D")}`),
      ];
      for (const { revision } of await Promise.all(replies)) assert.equal(revision, 2);
    }
    for (const transport of ["connectJson", "grpc"]) {
      await fails(proxy[transport]("GetGrid", { grid: "valley" }), "unimplemented", /Navd-Key/);
    }
    const homes = await homesOf(t, daemons);
    assert.deepEqual(homes.flat().sort(), ROOMS.toSorted());
    for (const names of homes) assert(names.length > ROOMS.length / 5, `only ${names.length} rooms`);
    t.diagnostic(`rooms on each daemon: ${homes.map((names) => names.length)}`);

    const twins = await Promise.all(ROOMS.slice(0, 9).map((name) => nav.clone(name, `${name}-twin`)));
    await Promise.all(twins.map((twin) => twin.dispose()));

    const rebuilt = [];
    for (const room of rooms) room.onRebuild = () => rebuilt.push(room.name);
    await daemons[0].kill();
    await sees(0, "DOWN");
    await until(() => rebuilt.length === homes[0].length);
    assert.deepEqual(rebuilt.sort(), homes[0].toSorted());
    assert.deepEqual((await homesOf(t, daemons.slice(1))).flat().sort(), ROOMS.toSorted());
    for (const grid of ROOMS) await proxy.grpc("GetGrid", { grid }, { "navd-key": grid });
  });

  test("a room does not silently get its old copy back from a daemon that was paused", async (t) => {
    const { daemons, address, sees, pause } = await startCluster(t);
    const proxy = clientOf(t, address);
    const nav = await connect(`ws://${address}`);
    t.after(() => nav.close());
    const room = await nav.clone("valley", "room");
    const homeOf = async () => (await homesOf(t, daemons)).map((names) => names.includes("room"));
    const first = (await homeOf()).indexOf(true);
    await pause(first, () => room.edit([tower("late", 5)], { retry: true }));

    const tick = { grid: "room", ifEpoch: room.info.epoch, calls: [{ getGrid: {} }] };
    await fails(proxy.rest("Batch", tick), "aborted", /ifEpoch/);
    await fails(proxy.grpc("Batch", tick, { "navd-key": "room" }), "aborted", /ifEpoch/);

    const second = (await homeOf()).findIndex((has, index) => has && index !== first);
    await daemons[second].kill();
    await sees(second, "DOWN");
    await room.edit([tower("later", 6)], { retry: true });
    assert.equal((await proxy.rest("GetGrid", { grid: "room" })).obstacles, 2);
  });

  test("a daemon is drained by snapshot, and rejoins on a new address", async (t) => {
    const { daemons, address, sees } = await startCluster(t);
    const proxy = clientOf(t, address);
    await proxy.rest("PutGrid", { grid: "room", cloneOf: "valley" });
    await proxy.rest("Edit", { grid: "room", ops: [tower("t", 5)] });
    const home = (await homesOf(t, daemons)).findIndex((names) => names.length > 0);
    const { data } = await proxy.rest("ExportGrid", { grid: "room" });
    await daemons[home].stop();
    await sees(home, "DOWN");
    assert.equal((await proxy.rest("RestoreGrid", { grid: "room", data })).obstacles, 1);

    const moved = daemons[home].address.replace("127.0.0.1", "127.0.0.2");
    daemons[home] = await startNavd({ address: moved });
    await sees(home, "UP");
    const clone = { grid: "room", cloneOf: "valley" };
    await until(() => proxy.grpc("PutGrid", clone, { "navd-key": "room" }).catch(() => false));
    assert.deepEqual(await roomsOn(t, daemons[home]), ["room"]);
  });
});
