import assert from "node:assert/strict";
import { describe, it } from "node:test";
import {
  base64,
  block,
  cell,
  fails,
  floats,
  isInvalid,
  routes,
  transports,
} from "./support/client.mjs";
import { sharedDaemon, withDaemon } from "./support/daemon.mjs";
import { seeded } from "./support/maps.mjs";
import { decode, encode, methods } from "./support/schema.mjs";

describe("encodings", () => {
  const daemon = sharedDaemon(["--max-values", "5000"]);
  const put = (body, query = "") => daemon.json("PUT", `/v1/grids/g${query}`, body);

  it("serves every method alike on every transport", async () => {
    const [grid, field, query] = ["tour", "f", { from: cell(0, 0), to: { x: 2.25, y: 0.5 } }];
    await daemon.rest("PutGrid", { grid, text: [".#.", "..2"] });
    const snapshot = await daemon.rest("ExportGrid", { grid });
    await daemon.rest("DeleteGrid", { grid });
    const agent = { id: 7, at: cell(0, 0), tree: "t" };
    const tour = {
      ImportGrid: { grid, data: base64("type octile\nheight 1\nwidth 2\nmap\n.@\n"), cellSize: 2 },
      PutGrid: { grid, text: [".#.", "..3"], origin: { x: -0.1, y: 0 } },
      Edit: { grid, ops: [{ putObstacle: { id: "é😀\n", shape: block(0, 1), cost: 2 } }] },
      GetGrid: { grid },
      ListGrids: {},
      GetCells: { grid },
      FindPath: { grid, ...query },
      FindPaths: { grid, queries: [query, { ...query, output: "STEPS" }] },
      CheckPath: { grid, points: [0.5, 0.5, 2.5, 0.5], revision: 3 },
      Flood: { grid, from: cell(0, 0), maxCost: 5 },
      TestSight: { grid, segments: [0.5, 0.5, 2.5, 0.5], radius: 0.25 },
      GetVisible: { grid, from: { col: 0, row: 0 }, range: 3 },
      Probe: { grid, places: [cell(0, 0), cell(1, 0)] },
      GetRandomPlaces: { grid, from: cell(0, 0), count: 3, seed: 5 },
      ListObstacles: { grid, pageSize: 2 },
      ListLinks: { grid, pageSize: 2 },
      GetBuildable: { grid, keepConnected: { from: [cell(0, 0)], to: [cell(1, 1)] } },
      Batch: { grid, calls: [{ path: { ...query, watch: "a/é" } }, { sample: { field } }] },
      DeleteWatch: { grid, watch: "a/é" },
      BakeGrid: { grid },
      ExportGrid: { grid },
      RestoreGrid: { grid, data: snapshot.data },
      PutField: { grid, field, goals: [{ at: cell(2, 0) }] },
      GetField: { grid, field, distances: true },
      SampleField: { grid, field, points: [0.5, 0.5] },
      DrawGrid: { grid, field, ...query },
      ListFields: { grid },
      DeleteField: { grid, field },
      PutTree: { grid, tree: "t", nodes: [{ kind: "EMIT", event: "é" }] },
      GetTree: { grid, tree: "t" },
      ListTrees: { grid },
      PutCrowd: { grid, crowd: "c" },
      StepCrowd: { grid, crowd: "c", tick: 1, dt: 0.1, commands: [{ add: agent }] },
      GetCrowd: { grid, crowd: "c" },
      FindAgents: { grid, crowd: "c", points: [1, 1], range: 9 },
      ListCrowds: { grid },
      DeleteCrowd: { grid, crowd: "c" },
      DeleteTree: { grid, tree: "t" },
      DeleteGrid: { grid },
      PutGraph: { graph: "g", nodes: [{ id: "é", x: 0, y: 1 }, { id: "b" }] },
      EditGraph: { graph: "g", ops: [{ putEdge: { from: "é", to: "b", cost: 0 } }] },
      GetGraph: { graph: "g", contents: true },
      ListGraphs: {},
      FindGraphPath: { graph: "g", from: "é", to: "b" },
      FloodGraph: { graph: "g", from: "é" },
      FindNearestNode: { graph: "g", x: 1 },
      DeleteGraph: { graph: "g" },
      CheckHealth: {},
      CheckReady: {},
      GetInfo: {},
    };
    assert.deepEqual(
      [...Object.keys(tour), "StreamEvents", "GetOpenApi", "GetMetrics"].sort(),
      Object.keys(methods).sort(),
    );
    assert.deepEqual(Object.keys(routes).sort(), Object.keys(methods).sort());
    const replies = [];
    for (const transport of transports) {
      const seen = {};
      for (const [name, request] of Object.entries(tour))
        seen[name] = await daemon[transport](name, request);
      delete seen.DrawGrid.revision;
      seen.ExportGrid = { contentType: seen.ExportGrid.contentType };
      replies.push(
        JSON.parse(JSON.stringify(seen, (key, value) => (/^(epoch|bytes)$/.test(key) ? 0 : value))),
      );
      // A stock parser accepts what is written.
      for (const [name, reply] of Object.entries(seen)) encode(methods[name].output, reply);
    }
    for (const reply of replies) assert.deepEqual(reply, replies[0]);
  });

  it("takes protobuf over REST, and answers in the type that was sent or asked for", async () => {
    const { input, output } = methods.PutGrid;
    for (const type of ["application/proto", "application/x-protobuf"]) {
      const sent = await daemon.http("PUT", "/v1/grids/g", encode(input, { text: [".."] }), {
        "content-type": type,
      });
      const asked = await daemon.http("GET", "/v1/grids/g", "", { accept: type });
      for (const { headers, body } of [sent, asked]) {
        assert.deepEqual([headers["content-type"], decode(output, body).cols], [type, 2]);
      }
    }
  });

  it("reads all that the protobuf JSON mapping allows", async () => {
    const info = await put(
      '\t{"cols":"2","rows":1e0,"cell_size":"0.5","origin":null,"diagonal":2,"costBytes":"-_8","grid":"\\u0067"} ',
    );
    assert.deepEqual([info.cols, info.rows, info.cellSize, info.diagonal], [2, 1, 0.5, "ALWAYS"]);
    assert.deepEqual(floats((await daemon.rest("GetCells", { grid: "g" })).costFloats), [251, 255]);
    assert.equal((await put('{"text":["."],"diagonal":"one_Corner"}')).diagonal, "ONE_CORNER");
  });

  it("writes the shortest numbers that read back exactly", async () => {
    const random = seeded(1);
    const values = [
      0.1,
      0.3,
      1 / 3,
      2 ** -20,
      1e-7,
      5e-324,
      1 - 2 ** -53,
      1e15,
      1e15 - 0.125,
      2 ** 53 + 2,
    ];
    while (values.length < 600) {
      const digits = (random(2 ** 26) * 2 ** 27 + random(2 ** 27)) * 2 ** (random(90) - 90);
      values.push(random(2) ? digits : -Number(digits.toPrecision(1 + random(15))));
    }
    for (let i = 0; i < values.length; i += 2) {
      const origin = { x: values[i], y: values[i + 1] };
      const request = JSON.stringify({ cols: 1, rows: 1, cellSize: 1e9, origin });
      const text = String((await daemon.http("PUT", "/v1/grids/g", request)).body);
      assert.deepEqual(JSON.parse(text).origin, origin);
      if (Math.abs(origin.x) > 1e-6 && Math.abs(origin.x) < 1e15)
        assert.ok(text.includes(`"x":${origin.x},`), text);
    }
  });

  it("refuses malformed JSON, and changes nothing", async () => {
    const before = await put('{"text":["."]}');
    const bad = [
      ['{"cols":1', /invalid JSON/],
      ['{"origin":{"x":1}', /ends inside a list or an object/],
      ['{"cols":1,}', /invalid JSON/],
      ['{"cols":1,', /invalid JSON/],
      ['{"cols":1} x', /byte 11: text after the value/],
      ['{"cols":1}\0', /control character/],
      ['{"cols":01}', /malformed number/],
      ['{"cols":1.}', /malformed number/],
      ['{"cellSize":NaN}', /invalid JSON at byte 12: "cellSize" must be finite/],
      ['{"origin": {"x": 1, "y": -Infinity}}', /"y" must be finite/],
      ['{"cellSize":1e999}', /^cellSize: expected a finite number, got inf$/],
      ['{"origin":{"x":"NaN"}}', /^origin\.x: expected a finite number, got "NaN"/],
      ['{"text":[".\\u0000#"]}', /\\u needs four/],
      ['{"text":[".\\uZZZZ#"]}', /\\u needs four/],
      ['{"text":["\\ud800"]}', /invalid JSON/],
      ['{"text":["\n"]}', /control character/],
      ['{"text":["\\', /not closed/],
      [Buffer.from('{"text":["\xc0\xaf"]}', "latin1"), /not UTF-8/],
      ["[".repeat(1000), /nests more than 32 deep/],
      ["[]", /must be a JSON object, not a list/],
      ['{"cols":1,"cols":2}', /^cols: is given twice/],
      ['{"cellSize":1,"cell_size":2}', /^cellSize: is given twice/],
      ['{"Cols":1}', /^unknown field "Cols"; did you mean "cols"\?/],
      ['{"celSize":1}', /did you mean "cellSize"/],
      ['{"firstCell":{"rwo":1}}', /^firstCell: unknown field "rwo"; did you mean "row"/],
      ['{"cols":1.5}', /^cols: expected a whole number from 0 to 4294967295, got 1.5/],
      ['{"cols":-1}', /^cols: expected a whole number/],
      ['{"cols":true}', /^cols: .* got true/],
      ['{"firstCell":{"col":2147483648}}', /^firstCell\.col: expected a whole number/],
      ['{"origin":[1,2]}', /^origin: expected an object, got a list; Point has x, y$/],
      ['{"origin":{"z":1}}', /^origin: unknown field "z"; Point has x, y$/],
      ['{"width":1}', /^unknown field "width"; PutGridRequest has grid, cols, rows, /],
      ['{"text":"."}', /^text: expected a list, got a string/],
      ['{"text":[".",null]}', /^text\[1\]: expected a string, got null/],
      ['{"text":[1]}', /^text\[0\]: expected a string/],
      [
        '{"diagonal":"often"}',
        /^diagonal: expected one of NO_CORNER_CUTTING, ONE_CORNER, ALWAYS, NEVER/,
      ],
      ['{"diagonal":9}', /^diagonal: expected one of/],
      ['{"costBytes":"A"}', /^costBytes: is not valid base64/],
      ['{"costBytes":"A*=="}', /^costBytes: is not valid base64/],
      ['{"grid":"other"}', /^grid: is "other", but the URL's path says "g"/],
    ];
    for (const [body, message] of bad)
      await assert.rejects(put(body), { status: 400, message }, String(body));
    await isInvalid(
      daemon.rest("FindPath", { grid: "g", departure: {} }),
      /; FindPathRequest has grid, .*\w, and more$/,
    );
    await isInvalid(
      daemon.rest("Edit", { grid: "g", ops: [{ set: {}, patch: {} }] }),
      /^ops\[0\]\.patch: cannot be given together with "set"/,
    );
    assert.deepEqual(await daemon.rest("GetGrid", { grid: "g" }), before);
  });

  it("refuses malformed protobuf", async () => {
    const bad = [
      ["0a05", /malformed protobuf/],
      ["00", /malformed protobuf/],
      ["0b", /malformed protobuf/],
      ["10ffffffffffffffffffffff", /malformed protobuf/],
      ["f80601", /unknown field number 111 in navd.v1.PutGridRequest/],
      ["0801", /^grid: has wire type 0 instead of 2/],
      ["0a026100", /^grid: must be UTF-8 without NULs/],
      ["42012e4201ff", /^text\[1\]: must be UTF-8/],
      ["3809", /^diagonal: expected one of/],
      ["2a0909000000000000f87f", /^origin\.x: expected a finite number, got nan/],
      ["2a002a00", /^origin: is given twice/],
    ];
    for (const [hex, message] of bad) {
      for (const transport of ["connectProto", "stream"]) {
        await isInvalid(daemon[transport]("PutGrid", Buffer.from(hex, "hex")), message);
      }
    }
    await isInvalid(
      daemon.stream("CheckPath", Buffer.from("1203000000", "hex")),
      /^points\[0\]: is cut short/,
    );
    await isInvalid(
      daemon.stream("CheckPath", { points: [0, "Infinity"] }),
      /^points\[1\]: expected a finite/,
    );
  });

  it("caps the number of values in a request", async () => {
    for (const transport of transports) {
      const request = { grid: "g", points: Array(5002).fill(0) };
      await fails(daemon[transport]("CheckPath", request), "resource_exhausted", /--max-values/);
    }
  });

  it("answers damaged requests without a fault", async () => {
    const random = seeded(2);
    const { name: grid } = await daemon.grid(".../...");
    const ops = [
      { patch: { text: ["#."] } },
      { putObstacle: { id: "a", shape: { polygon: { points: [0, 0, 1, 0, 1, 1] } } } },
    ];
    const damage = (bytes) => {
      const copy = Buffer.from(bytes);
      copy[random(copy.length)] = random(2) ? random(256) : copy[random(copy.length)];
      return copy.subarray(0, random(4) ? copy.length : random(copy.length));
    };
    const bodies = {
      json: JSON.stringify({ grid, ops }),
      proto: encode(methods.Edit.input, { grid, ops }),
    };
    for (let i = 0; i < 600; i++) {
      const type = i % 2 ? "json" : "proto";
      const headers = { "content-type": `application/${type}` };
      const { status, body } = await daemon.http(
        "POST",
        "/navd.v1.Nav/Edit",
        damage(bodies[type]),
        headers,
      );
      assert.ok([200, 400, 404].includes(status), String(body));
      if (status !== 200)
        assert.ok(JSON.parse(new TextDecoder("utf-8", { fatal: true }).decode(body)).message);
    }
  });

  it("reads fields from the query string", async () => {
    const grid = await daemon.grid("..../....");
    const get = (route) => daemon.json("GET", `/v1/grids/${grid.name}/${route}`);
    const expected = await grid.call("FindPath", {
      from: { x: 0.5, y: 1.5 },
      to: cell(3, 0),
      pruning: false,
      output: "CELLS",
    });
    assert.deepEqual(
      await get("path?from=0.5,1.5&to=cell:3,0&pruning=false&output=cells"),
      expected,
    );
    assert.deepEqual(
      await get("path?from.x=.5&from.y=15e-1&&to=cell%3A3%2C0&pruning=0&output=1"),
      expected,
    );
    assert.equal((await get("check?points=0.5,0.5,1.5&points=0.5&revision=1")).state, "FRESH");
    const bad = [
      ["path?form=1,2", /unknown field "form"; did you mean "from"/],
      ["path?from=1", /^from: expected a pair/],
      ["path?from=1,2,3", /^from\.y: expected a finite number/],
      ["path?from=nan,2", /^from\.x: expected a finite number/],
      ["path?from=cell:1.5,2", /^from\.col: expected a whole number/],
      ["path?from=1,1&to=2,1&to=3,1", /^to\.x: is given twice/],
      ["path?radius=0&radius=1", /^radius: is given twice/],
      ["path?pruning=maybe", /^pruning: expected true or false/],
      ["path?output.x=1", /^output: has no field "x"/],
      ["paths?queries=1,2", /^queries\[0\]: expected a pair/],
      ...["%", "%4", "%zz", "%00", "%ff"].map((text) => [`check?epoch=${text}`, /percent-encoded/]),
      ["picture.gif", /^format: expected one of TXT/],
    ];
    for (const [route, message] of bad) await isInvalid(get(route), message);
    await isInvalid(put('{"text":[".",".","."]}', "?text=."), /^text: is given both/);
    await isInvalid(put('{"cols":1,"rows":1}', "?cols=2"), /^cols: is given twice/);
    assert.deepEqual((await get("sight?segments=")).clear, []);
  });

  it("fills one message of a list from the query string until a field repeats", async () => {
    const grid = await daemon.grid(null, { cols: 9, rows: 5 });
    const get = (route) => daemon.json("GET", `/v1/grids/${grid.name}/${route}`);
    const circle = (x, y) => ({ circle: { x, y, radius: 1.5 } });
    const avoid = [circle(5, 0), circle(0, 4), block(7, 2), block(2, 1, 1, 2), block(8, 4)];
    const shapes = [
      "circle.x=5&circle.y=0&circle.radius=1.5",
      "circle.y=4&circle.radius=1.5&circle.x=0",
      "cells=7,2",
      "cells.col=2&cells.row=1&cells.rows=2",
      "cells=8,4",
    ].flatMap((shape) => shape.split("&"));
    const query = (prefix) => shapes.map((part) => `${prefix}avoid.${part}`).join("&");
    const from = cell(0, 0);
    assert.deepEqual(
      await get(`flood?from=cell:0,0&maxCost=99&${query("")}`),
      await grid.call("Flood", { from, maxCost: 99, avoid }),
    );
    const trip = "queries.from=cell:0,0&queries.to=cell:8,0";
    const to = cell(8, 0);
    assert.deepEqual(
      await get(`paths?${trip}&${query("queries.")}&${trip}`),
      await grid.call("FindPaths", {
        queries: [
          { from, to, avoid },
          { from, to },
        ],
      }),
    );
  });
});

it("takes its nesting limit from a setting", () =>
  withDaemon(["--max-nesting", "16"], async (daemon) => {
    assert.equal((await daemon.rest("GetInfo")).limits.maxNesting, 16);
    await assert.rejects(daemon.json("PUT", "/v1/grids/g", "[".repeat(17)), /more than 16 deep/);
  }));

it("reads the largest float as it is written, and nothing larger", () =>
  withDaemon([], async (daemon) => {
    const put = (height) =>
      daemon.rest("PutGrid", { grid: "g", cols: 1, rows: 1, heightfield: { heights: [height] } });
    await assert.rejects(put(-3.40282347e38), /it must be/);
    await assert.rejects(put(-3.4028236e38), /expected a finite number/);
  }));
