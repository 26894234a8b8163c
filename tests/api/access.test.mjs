import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import { fails, transports } from "./support/client.mjs";
import { launch, sharedDaemon, temporaryDirectory, withDaemon } from "./support/daemon.mjs";

const token = "open-sesame";
const bearer = (value) => ({ authorization: `Bearer ${value}` });

function fileWith(contents) {
  const path = join(temporaryDirectory(), "token");
  writeFileSync(path, contents);
  return path;
}

describe("a daemon with a token", () => {
  const daemon = sharedDaemon(["--token-file", fileWith(`${token}\r\n`)]);

  it("serves only health without it, on every transport", async () => {
    for (const transport of transports) {
      assert.deepEqual(await daemon[transport]("CheckHealth"), { ok: true });
      assert.deepEqual(await daemon[transport]("CheckReady"), { ok: true });
      const put = daemon[transport]("PutGrid", { grid: "a", text: ["."] });
      await fails(put, "unauthenticated", /needs a bearer token/);
    }
    for (const path of ["/v1/info", "/openapi.json", "/metrics", "/v1/grids/a/events", "/none"]) {
      const { status, headers } = await daemon.http("GET", path);
      assert.deepEqual([status, headers["www-authenticate"]], [401, "Bearer"], path);
    }
    assert.deepEqual(await daemon.json("GET", "/v1/grids", "", bearer(token)), { grids: [] });
  });

  it("refuses every near miss", async () => {
    for (const wrong of ["open", `${token}!`, token.toUpperCase(), token.repeat(200)]) {
      await fails(daemon.json("GET", "/v1/info", "", bearer(wrong)), "unauthenticated", /wrong/);
      await fails(daemon.openStream({ token: wrong }).call("GetInfo"), "unauthenticated", /wrong/);
    }
    const padded = daemon.openStream({ token: `${token}\0` });
    await fails(padded.call("GetInfo"), "unauthenticated", /wrong/);
  });

  it("takes a large frame only from those who have it", async () => {
    const request = { grid: "large", text: Array(400).fill(".".repeat(400)) };
    assert.equal((await daemon.openStream({ token }).call("PutGrid", request)).cols, 400);
    const stranger = daemon.openStream().write("\x00\x00\x10\x00");
    await fails(stranger.answer(0), "unauthenticated", /needs a bearer token/);
  });

  it("serves those who have it under any name, and never shows it", async () => {
    const headers = { authorization: `bearer  ${token}`, host: "navd.example.com" };
    const info = await daemon.json("GET", "/v1/info", "", headers);
    assert.equal((await daemon.openStream({ token }).call("GetInfo")).version, info.version);
    assert.ok(!JSON.stringify([info, daemon.output]).includes(token));
  });

  it("takes it from NAVD_TOKEN too", async () => {
    const use = async (other) => {
      assert.equal((await other.http("GET", "/v1/info")).status, 401);
      assert.equal((await other.http("GET", "/v1/info", "", bearer(token))).status, 200);
    };
    await withDaemon([], use, { env: { NAVD_TOKEN: token } });
  });

  it("does not start with a token that it cannot use", async () => {
    const files = ["", "\n", `${token} ${token}`, `${token}\nmore`, token.repeat(999)].map(
      fileWith,
    );
    for (const file of [...files, temporaryDirectory(), `${files[0]}.none`]) {
      const { code, stderr } = await launch(["--listen=127.0.0.1:0", "--token-file", file]).exited;
      assert.equal(code, 2);
      assert.match(stderr, /--token-file: .*(a token is 1 to 1024|directory)/);
      assert.ok(!stderr.includes(token));
    }
  });
});

describe("a daemon without a token", () => {
  const daemon = sharedDaemon(["--allow-host", "navd.example.com"]);
  const statusWith = async (headers) => (await daemon.http("GET", "/v1/grids", "", headers)).status;

  it("answers to names that no stranger can own, and to those listed", async () => {
    const own = ["localhost", "LOCALHOST.:1", "[::1]:7420", "127.0.0.1", "navd:7420", "my_navd-1"];
    const inside = ["host.docker.internal", "navd.games.svc", "navd.games.svc.cluster.local"];
    for (const host of [...own, ...inside, "Navd.Example.com:80"]) {
      assert.equal(await statusWith({ host }), 200, host);
    }
    const strangers = ["example.com", "localhost.example.com", "127.0.0.1.example.com:7420"];
    for (const host of [...strangers, "a.navd.example.com", "example.notlocal", "example.a1"]) {
      assert.equal(await statusWith({ host, origin: `http://${host}` }), 403, host);
    }
  });

  it("lets no other origin read or change anything", async () => {
    const grid = await daemon.grid("...");
    const edit = JSON.stringify({ ops: [{ clearObstacles: {} }] });
    const post = (headers) => daemon.json("POST", `/v1/grids/${grid.name}/edit`, edit, headers);
    for (const origin of ["http://example.com", "null", "http://127.0.0.1:1", "http://127.0.0.1"]) {
      await fails(post({ origin, "content-type": "text/plain" }), "permission_denied", /origin/);
    }
    const link = { "sec-fetch-site": "cross-site", "sec-fetch-dest": "document" };
    await fails(post(link), "permission_denied", /origin/);
    assert.equal(await statusWith(link), 200);
    assert.equal(await statusWith({ ...link, "sec-fetch-dest": "image" }), 403);
    assert.equal(await statusWith({ "sec-fetch-site": "same-site" }), 403);
    const { headers } = await daemon.http("GET", `/v1/grids/${grid.name}/picture.txt`);
    assert.equal(headers["cross-origin-resource-policy"], "same-origin");
    assert.equal((await post({ origin: `http://127.0.0.1:${daemon.address.port}` })).revision, 2);
  });
});
