// Tools that know nothing of navd but its schema or its OpenAPI document.
import assert from "node:assert/strict";
import { describe, it } from "node:test";
import SwaggerParser from "@apidevtools/swagger-parser";
import { Code, createClient } from "@connectrpc/connect";
import { compressionGzip, createConnectTransport } from "@connectrpc/connect-node";
import Ajv from "ajv";
import { base64, block } from "../api/support/client.mjs";
import { sharedDaemon } from "../api/support/daemon.mjs";
import { methods } from "../api/support/schema.mjs";
import { cell } from "./support.mjs";

describe("stock tools", () => {
  const daemon = sharedDaemon();
  const baseUrl = () => `http://127.0.0.1:${daemon.address.port}`;

  for (const useBinaryFormat of [false, true]) {
    it(`connect-node calls in ${useBinaryFormat ? "protobuf" : "JSON"}`, async () => {
      const transport = createConnectTransport({
        baseUrl: baseUrl(),
        httpVersion: "1.1",
        useBinaryFormat,
        sendCompression: compressionGzip,
        compressMinBytes: 1,
      });
      const nav = createClient(methods.FindPath.parent, transport);
      const costBytes = Uint8Array.of(1, 0, 1, 1, 1, 1);
      assert.equal((await nav.putGrid({ grid: "a", cols: 3, rows: 2, costBytes })).walkable, 5n);
      const path = await nav.findPath({ grid: "a", from: cell(0, 0), to: cell(2, 0), output: 1 });
      assert.deepEqual([path.status, path.cost, path.cells], [1, 4, [0, 0, 0, 1, 2, 1, 2, 0]]);
      await assert.rejects(nav.getGrid({ grid: "b" }), { code: Code.NotFound, message: /"b"/ });

      await nav.putGrid({ grid: "big", cols: 1024, rows: 1024 });
      const query = { from: cell(0, 0), to: cell(1023, 500), pruning: false };
      const endless = nav.findPaths(
        { grid: "big", queries: Array(9000).fill(query) },
        { timeoutMs: 50 },
      );
      await assert.rejects(endless, { code: Code.DeadlineExceeded });
    });
  }

  it("/openapi.json is valid, has every method, and describes real replies", async () => {
    const get = async (path) => (await fetch(baseUrl() + path)).json();
    const { paths, security, components } = await SwaggerParser.validate(await get("/openapi.json"));
    const operations = Object.values(paths).flatMap(Object.values);
    const described = operations.map((each) => each.operationId);
    assert.deepEqual(
      Object.keys(methods).filter((name) => !described.includes(name)),
      [],
    );
    assert.equal(new Set(described).size, described.length);
    assert.equal(components.securitySchemes[Object.keys(security[0])].scheme, "bearer");
    assert.deepEqual(paths["/healthz"].get.security, []);
    assert.match(paths["/v1/grids/{grid}/path"].post.description, /cheapest path/);
    assert(paths["/v1/grids/{grid}/events"].get.responses[200].content["text/event-stream"]);

    await fetch(`${baseUrl()}/v1/grids/c`, { method: "PUT", body: '{"text":["...."]}' });
    const ajv = new Ajv({ validateFormats: false });
    for (const [route, query] of [
      ["/v1/info", ""],
      ["/v1/grids", ""],
      ["/v1/grids/{grid}/path", "from=cell:0,0&to=3,0.5&output=CELLS"],
      ["/v1/grids/{grid}/probe", "places=1,0&places=2,0"],
      ["/v1/grids/{grid}/buildable", "keepConnected.from=0,0&keepConnected.to=3,0"],
    ]) {
      const { parameters, responses } = paths[route].get;
      for (const key of new URLSearchParams(query).keys()) {
        assert(
          parameters.some(({ name }) => name === key),
          key,
        );
      }
      const { schema } = responses[200].content["application/json"];
      const reply = await get(`${route.replace("{grid}", "c")}?${query}`);
      assert(ajv.validate(schema, reply), ajv.errorsText());
      for (const key of Object.keys(reply)) assert(schema.properties[key], key);
    }

    const heightfield = { heightFloats: base64(Float32Array.of(0, NaN, 0)) };
    const pit = await daemon.grid(null, { cols: 3, rows: 1, heightfield });
    await pit.edit({ set: { shape: block(0, 0, 3), cost: 1, profiles: ["air"] } });
    const flight = await pit.path([0, 0], [1, 0], { profile: "air", output: "CELLS" });
    const { schema } = paths["/v1/grids/{grid}/path"].post.responses[200].content["application/json"];
    assert(flight.heights.includes("NaN") && ajv.validate(schema, flight), ajv.errorsText());
  });
});
