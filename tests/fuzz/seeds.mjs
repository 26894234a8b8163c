// The inputs that each target starts from. A target's own file says what its input means.
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { deflateSync, gzipSync } from "node:zlib";
import { flatten, routes } from "../api/support/client.mjs";
import { withDaemon } from "../api/support/daemon.mjs";
import { prefixed } from "../api/support/grpc.mjs";
import { fixture, fixtures, form } from "../api/support/import.mjs";
import { bridge, embedded, glb, objOf, sampleScene } from "../api/support/meshes.mjs";
import { seeded } from "../api/support/maps.mjs";
import { encode, messageType, methods, root } from "../api/support/schema.mjs";
import { FIN, handshake, httpRequest, opcodes, webSocketFrame } from "../api/support/sockets.mjs";

const bytes = (...parts) => Buffer.concat(parts.map((part) => Buffer.from(part)));
const queryOf = (request) => `${new URLSearchParams(flatten(request))}`;
const protobufOf = ({ method, request }) => encode(methods[method].input, request);

const examples = [
  ...readFileSync(join(root, "tests/daemon/calls.txt"), "utf8").matchAll(/^(\+?)(\w+) (.*)$/gm),
].map(([, mark, method, json]) => ({ isSetup: mark, method, json, request: JSON.parse(json) }));

function http() {
  const rest = examples.flatMap(({ method, request }) => {
    if (!routes[method]) return [];
    const [verb, pattern] = routes[method].split(" ");
    const path = pattern.replace(/{(\w+)}/g, (_, key) => request[key]);
    return [httpRequest(verb, path, request), httpRequest("GET", `${path}?${queryOf(request)}`)];
  });
  const headers =
    "Content-Type: application/json\r\nConnect-Timeout-Ms: 900\r\nExpect: 100-continue\r\n" +
    "Accept: application/proto\r\nOrigin: http://localhost\r\nAuthorization: Bearer a\r\n";
  const packed = gzipSync('{"text":["..#"]}');
  const gzipHead = `PUT /v1/grids/h HTTP/1.1\r\nContent-Encoding: gzip\r\nContent-Length: ${packed.length}\r\n\r\n`;
  return [
    ...rest,
    rest.slice(-24).join(""),
    httpRequest("POST", "/navd.v1.Nav/GetGrid", { grid: "g" }, headers),
    "PUT /v1/grids/h HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n" +
      '8;a=b\r\n{"text":\r\n6\r\n["."]}\r\n0\r\nHost: a\r\n\r\n',
    ...["/v1/grids/g/events", "/metrics", "/v1/info", "/"].map((path) => httpRequest("GET", path)),
    "HEAD http://localhost/healthz HTTP/1.0\r\nConnection: keep-alive\r\n\r\n",
    handshake("", "?observer=true"),
    bytes(gzipHead, packed),
  ].flatMap((text) => [bytes([0], text), bytes([5], text)]);
}

function frames() {
  const piece = (fields) => {
    const frame = encode(messageType("ClientFrame"), fields);
    return bytes([frame.length], frame);
  };
  const call = (example, id) =>
    piece({ id, method: example.method, request: bytes(protobufOf(example)).toString("base64") });
  const listen = call({ method: "StreamEvents", request: { grid: "g" } }, 2);
  const cancel = piece({ id: 1, cancel: true, token: "a", timeoutMs: 5 });
  return examples.map((example, i) => bytes([i % 3], listen, call(example, 1), cancel));
}

// The other targets try every method, so a few are enough to try a transport.
const fewExamples = examples.filter((_, i) => i % 8 === 0);

function websocket() {
  const { binary, close, continuation, ping } = opcodes;
  const frameOf = (example, id) => {
    const request = bytes(protobufOf(example)).toString("base64");
    return encode(messageType("ClientFrame"), { id, method: example.method, request });
  };
  const listen = frameOf({ method: "StreamEvents", request: { grid: "g" } }, 2);
  return fewExamples.map((example, i) =>
    bytes(
      [i % 3],
      webSocketFrame(FIN | binary, listen),
      webSocketFrame(binary, frameOf(example, 1).subarray(0, 4)),
      webSocketFrame(FIN | ping, "a"),
      webSocketFrame(FIN | continuation, frameOf(example, 1).subarray(4)),
      webSocketFrame(FIN | close, [3, 232]),
    ),
  );
}

function grpc() {
  const [DATA, HEADERS, RESET, SETTINGS, PING, GOAWAY, WINDOW_UPDATE] = [0, 1, 3, 4, 6, 7, 8];
  const [END_STREAM, END_HEADERS] = [1, 4];
  const frame = (type, flags, id, payload) =>
    bytes([0, payload.length >> 8, payload.length, type, flags, 0, 0, 0, id], payload);
  // Each field is a literal of HPACK, neither indexed nor compressed.
  const head = (path, more) =>
    Object.entries({ ":method": "POST", ":scheme": "http", ":path": path, ":authority": "localhost", "content-type": "application/grpc", ...more })
      .map(([name, value]) => bytes([0, name.length], name, [value.length], value));
  const call = (id, path, data, more) =>
    bytes(frame(HEADERS, END_HEADERS, id, bytes(...head(path, more))), frame(DATA, END_STREAM, id, data));
  const gzip = { "grpc-encoding": "gzip", "grpc-timeout": "9S", authorization: "Bearer a" };
  const questions = ["\x3a\x01*", "\x22\x0cnavd.v1.Cell", "\x1a\x01a", "\x32\x0cnavd.v1.Cell"];
  const reflection = bytes(...questions.map((each) => prefixed(bytes(each))));
  const conversations = [
    ...fewExamples.flatMap((example) => [
      call(3, `/navd.v1.Nav/${example.method}`, prefixed(protobufOf(example))),
      call(3, `/navd.v1.Nav/${example.method}`, prefixed(gzipSync(protobufOf(example)), 1), gzip),
    ]),
    call(3, "/grpc.health.v1.Health/Watch", prefixed(bytes())),
    call(3, "/grpc.reflection.v1.ServerReflection/ServerReflectionInfo", reflection),
  ];
  return conversations.map((conversation, i) =>
    bytes(
      [i % 3],
      frame(SETTINGS, 0, 0, i % 4 ? [] : [0, 4, 0, 0, 0, 9]), // or a window of 9 bytes
      call(1, "/navd.v1.Nav/StreamEvents", prefixed(bytes("\x0a\x01g"))),
      conversation,
      frame(WINDOW_UPDATE, 0, 3, [0, 0, 9, 0]),
      frame(PING, 0, 0, "12345678"),
      i % 2 ? frame(RESET, 0, 1, [0, 0, 0, 8]) : frame(GOAWAY, 0, 0, Buffer.alloc(8)),
    ),
  );
}

const codec = () =>
  examples.flatMap((example) => [
    bytes(example.method, " j", example.json),
    bytes(example.method, " q", queryOf(example.request)),
    bytes(example.method, " q", "from=cell:1,2&to=3.5,4"),
    bytes(example.method, " p", protobufOf(example)),
  ]);

function packedLayers() {
  const tiles = Buffer.from(Uint32Array.of(1, 0, 0, 2).buffer);
  const zstd = bytes([0x28, 0xb5, 0x2f, 0xfd, 0x20, 16, 0x81, 0, 0], tiles); // one raw block
  const packed = { "": tiles, zlib: deflateSync(tiles), gzip: gzipSync(tiles), zstd };
  const size = { width: 2, height: 2 };
  return Object.entries(packed).map(([compression, data]) => {
    const layer = { type: "tilelayer", name: "walls", encoding: "base64", compression, ...size };
    const layers = [{ ...layer, data: data.toString("base64") }];
    return JSON.stringify({ type: "map", tilewidth: 8, tileheight: 8, ...size, layers });
  });
}

function maps() {
  const named = (folder) =>
    readdirSync(join(fixtures, folder), { withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map(({ name }) => [join(folder, name), fixture(join(folder, name))]);
  const keep = form(fixture("keep.tmx"), Object.fromEntries(named("parts")));
  const files = [...named(".").map(([, data]) => data), keep, ...packedLayers()];
  const queries = ["", "layer=*&values=1-3&invert=true", "image=COST", "costs=true", "property=a", "wallLayer=*&exitsProperty=slowness"];
  const floor = "v 0 0 0\nv 5 0 0\nv 5 1 3\nv 0 0 3\nvn 0 1 0\nf 1//1 2//1 3//1 -1//1\n";
  return [
    ...files.flatMap((file) => queries.map((query) => bytes(query, "\n", file))),
    bytes("cellSize=0.5&maxStep=0.4&bake=true\n", floor),
    bytes("image=HEIGHT\n", fixture("keep.png")),
    bytes("cellSize=0.5&agentHeight=2\n", objOf(bridge)),
    bytes("\n", "v 0 0 0\rv 4 0 0\rv 1 0 1\rv 0 0 4\rf 2 3 4 1\r"),
    ...["", "layer=tile*"].flatMap((query) =>
      [embedded(sampleScene()), glb(sampleScene())].map((file) => bytes(query, "\n", file)),
    ),
  ];
}

/** Snapshots after each example, and their contents alone. */
const snapshot = () =>
  withDaemon([], async (daemon) => {
    const files = new Set();
    for (const example of examples) {
      const setup = examples.filter((each) => each.isSetup);
      for (const each of [...setup, example]) {
        await daemon.connectJson(each.method, each.request).catch(() => {});
      }
      const exported = await daemon.rest("ExportGrid", { grid: "g" }).catch(() => null);
      if (exported) files.add(exported.data);
    }
    return [...files].flatMap((data) => {
      const file = Buffer.from(data, "base64");
      // The contents follow three fields of 22 bytes, a tag and a length.
      return [file, file.subarray(file.findIndex((byte, at) => at > 22 && byte < 128) + 1)];
    });
  });

function calls() {
  const random = seeded(1);
  const noise = () => Buffer.from(Array.from({ length: 100 }, () => random(256)));
  return [...examples.map((_, i) => bytes([i, 0, 0])), ...Array.from({ length: 40 }, noise)];
}

export const seeds = { calls, codec, frames, grpc, http, import: maps, snapshot, websocket };

/** The names of the schema's methods and request fields, as a libFuzzer dictionary. */
export function dictionary() {
  const words = new Set(Object.keys(methods));
  const visit = (type) => {
    for (const field of type.fields) {
      const isNew = !words.has(field.message?.name);
      words.add(field.jsonName).add(field.message?.name ?? field.jsonName);
      if (field.message && isNew) visit(field.message);
    }
  };
  Object.values(methods).forEach(({ input }) => visit(input));
  return [...words].map((word) => `"${word}"\n`).join("");
}
