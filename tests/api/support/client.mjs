// Calls a daemon on any transport. Requests and replies are always in their JSON form.
import assert from "node:assert/strict";
import http from "node:http";
import { Channel } from "./grpc.mjs";
import { decode, encode, methods } from "./schema.mjs";
import { RawHttp, Stream, WebSocketStream } from "./sockets.mjs";

export const transports = ["rest", "connectJson", "connectProto", "stream", "webSocket", "grpc"];

const grid = "/v1/grids/{grid}";
const field = `${grid}/fields/{field}`;
export const routes = {
  PutGrid: `PUT ${grid}`,
  GetGrid: `GET ${grid}`,
  ListGrids: "GET /v1/grids",
  DeleteGrid: `DELETE ${grid}`,
  ImportGrid: `POST ${grid}/import`,
  BakeGrid: `POST ${grid}/bake`,
  GetCells: `GET ${grid}/cells`,
  DrawGrid: `GET ${grid}/picture.txt`,
  FindPath: `POST ${grid}/path`,
  FindPaths: `POST ${grid}/paths`,
  CheckPath: `POST ${grid}/check`,
  Edit: `POST ${grid}/edit`,
  DeleteWatch: `DELETE ${grid}/watches/{watch}`,
  Flood: `POST ${grid}/flood`,
  TestSight: `POST ${grid}/sight`,
  GetVisible: `POST ${grid}/visible`,
  Probe: `POST ${grid}/probe`,
  GetRandomPlaces: `POST ${grid}/random`,
  GetBuildable: `POST ${grid}/buildable`,
  ListObstacles: `GET ${grid}/obstacles`,
  ListLinks: `GET ${grid}/links`,
  Batch: `POST ${grid}/batch`,
  ExportGrid: `GET ${grid}/snapshot`,
  RestoreGrid: `PUT ${grid}/snapshot`,
  StreamEvents: `GET ${grid}/events`,
  PutField: `PUT ${field}`,
  GetField: `GET ${field}`,
  SampleField: `POST ${field}/sample`,
  ListFields: `GET ${grid}/fields`,
  DeleteField: `DELETE ${field}`,
  PutCrowd: `PUT ${grid}/crowds/{crowd}`,
  StepCrowd: `POST ${grid}/crowds/{crowd}/step`,
  GetCrowd: `GET ${grid}/crowds/{crowd}`,
  FindAgents: `POST ${grid}/crowds/{crowd}/nearby`,
  ListCrowds: `GET ${grid}/crowds`,
  DeleteCrowd: `DELETE ${grid}/crowds/{crowd}`,
  PutTree: `PUT ${grid}/trees/{tree}`,
  GetTree: `GET ${grid}/trees/{tree}`,
  ListTrees: `GET ${grid}/trees`,
  DeleteTree: `DELETE ${grid}/trees/{tree}`,
  PutGraph: "PUT /v1/graphs/{graph}",
  GetGraph: "GET /v1/graphs/{graph}",
  ListGraphs: "GET /v1/graphs",
  DeleteGraph: "DELETE /v1/graphs/{graph}",
  EditGraph: "POST /v1/graphs/{graph}/edit",
  FindGraphPath: "POST /v1/graphs/{graph}/path",
  FloodGraph: "POST /v1/graphs/{graph}/flood",
  FindNearestNode: "POST /v1/graphs/{graph}/nearest",
  CheckHealth: "GET /healthz",
  CheckReady: "GET /readyz",
  GetInfo: "GET /v1/info",
  GetMetrics: "GET /metrics",
  GetOpenApi: "GET /openapi.json",
};

export const flatten = (object, prefix = "") =>
  Object.entries(object).flatMap(([key, value]) =>
    typeof [value].flat()[0] === "object"
      ? [value].flat().flatMap((inner) => flatten(inner, `${prefix}${key}.`))
      : [[prefix + key, String(value)]],
  );

function replyOf(response, parse = JSON.parse) {
  if (response.status === 200) return parse(response.body);
  const { code, message } = JSON.parse(response.body);
  throw Object.assign(new Error(message), { code, status: response.status });
}

export class Client {
  #agent = new http.Agent({ keepAlive: true });
  #sockets = [];
  #stream;
  #webSocket;
  #channel;

  /** `address` is as for net.connect. */
  constructor(address) {
    this.address = address;
  }

  close() {
    this.#agent.destroy();
    this.#sockets.forEach((each) => each.socket.destroy());
  }

  openStream(options) {
    return this.#keep(new Stream(this.address, options));
  }

  openWebSocket(options) {
    return this.#keep(new WebSocketStream(this.address, options));
  }

  openChannel(settings) {
    return this.#keep(new Channel(this.address, settings));
  }

  openHttp() {
    return this.#keep(new RawHttp(this.address));
  }

  #keep(connection) {
    this.#sockets.push(connection);
    return connection;
  }

  /** One HTTP request, to {status, headers, body}. */
  http(method, path, body = "", headers = {}) {
    const { host, port, path: socketPath } = this.address;
    const options = { host, port, socketPath, method, path, agent: this.#agent };
    options.headers = { "content-length": Buffer.byteLength(body), ...headers };
    return new Promise((resolve, reject) => {
      const onResponse = async (response) => {
        const body = Buffer.concat(await response.toArray());
        resolve({ status: response.statusCode, headers: response.headers, body });
      };
      http.request(options, onResponse).on("error", reject).end(body);
    });
  }

  /** One HTTP request, to its JSON reply. A failure throws {code, message, status}. */
  async json(...request) {
    return replyOf(await this.http(...request));
  }

  /** One value of /metrics, by its name with its labels. */
  async metric(name) {
    const lines = `${(await this.http("GET", "/metrics")).body}`.split("\n");
    return Number(lines.find((line) => line.startsWith(`${name} `))?.slice(name.length));
  }

  async rest(name, request = {}) {
    const [verb, pattern] = routes[name].split(" ");
    const fields = { ...request };
    const path = pattern.replace(/{(\w+)}/g, (_, key) => {
      delete fields[key];
      return encodeURIComponent(request[key]);
    });
    const { data, ...options } = fields;
    if (verb !== "GET" && data === undefined) return this.json(verb, path, JSON.stringify(fields));
    const url = `${path}?${new URLSearchParams(flatten(options))}`;
    const response = await this.http(verb, url, Buffer.from(data ?? "", "base64"));
    if (name !== "DrawGrid" && name !== "ExportGrid") return replyOf(response);
    const contentType = response.headers["content-type"];
    return replyOf(response, (body) => ({ contentType, data: body.toString("base64") }));
  }

  connectJson(name, request = {}) {
    const headers = { "content-type": "application/json" };
    return this.json("POST", `/navd.v1.Nav/${name}`, JSON.stringify(request), headers);
  }

  /** `request` may be bytes. */
  async connectProto(name, request = {}) {
    const { input, output } = methods[name];
    const body = request instanceof Uint8Array ? request : encode(input, request);
    const headers = { "content-type": "application/proto" };
    const response = await this.http("POST", `/navd.v1.Nav/${name}`, body, headers);
    return replyOf(response, (bytes) => decode(output, bytes));
  }

  stream(name, request = {}) {
    this.#stream ??= this.openStream();
    return this.#stream.call(name, request);
  }

  webSocket(name, request = {}) {
    this.#webSocket ??= this.openWebSocket();
    return this.#webSocket.call(name, request);
  }

  grpc(name, request, headers) {
    this.#channel ??= this.openChannel();
    return this.#channel.call(name, request, headers);
  }

  /** Makes a grid from rows of text split by "/", and returns calls on it over REST. */
  async grid(rows, options = {}) {
    const name = `grid-${++gridsMade}`;
    const cells = rows ? { text: rows.split("/") } : {};
    const info = await this.rest("PutGrid", { grid: name, ...cells, ...options });
    const call = (method, request) => this.rest(method, { grid: name, ...request });
    return {
      name,
      info,
      call,
      path: (from, to, more) => call("FindPath", { from: cell(...from), to: cell(...to), ...more }),
      edit: (...ops) => call("Edit", { ops }),
      async picture(request) {
        const { data } = await call("DrawGrid", request);
        return Buffer.from(data, "base64").toString().trimEnd().replaceAll("\n", "/");
      },
    };
  }
}

let gridsMade = 0;

export const cell = (col, row) => ({ col, row });
export const block = (col, row, cols = 1, rows = 1) => ({ cells: { col, row, cols, rows } });
export const base64 = (data) => Buffer.from(data.buffer ?? data).toString("base64");
export const floats = (text) => [
  ...new Float32Array(new Uint8Array(Buffer.from(text, "base64")).buffer),
];

export const fails = (promise, code, message) => assert.rejects(promise, { code, message });
export const isInvalid = (promise, message) => fails(promise, "invalid_argument", message);

export function assertNear(actual, expected, tolerance = 1e-4) {
  assert.ok(Math.abs(actual - expected) <= tolerance, `${actual} is not near ${expected}`);
}
