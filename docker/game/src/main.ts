// Serves the page and the matches. NAVD_ADDRESS and NAVD_TOKEN say how to reach the daemon, and
// HOST and PORT where to listen.
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { Server } from "@colyseus/core";
import { WebSocketTransport } from "@colyseus/ws-transport";
import { connect } from "navd";
import { Match } from "./match.js";

const file = (type: string, path: string, base = import.meta.url) => ({
  type,
  body: readFileSync(new URL(path, base)),
});
const library = import.meta.resolve("colyseus.js/package.json");
const files = new Map([
  ["/", file("text/html", "../public/index.html")],
  ["/play.js", file("text/javascript", "../public/play.js")],
  ["/colyseus.js", file("text/javascript", "dist/colyseus.js", library)],
]);
const http = createServer((request, response) => {
  const found = files.get(request.url ?? "");
  if (found) response.writeHead(200, { "content-type": found.type }).end(found.body);
  else response.writeHead(404).end();
});

// One client serves every match of the process.
const nav = await connect({
  waitMs: 30_000,
  onDisconnect: (reason) => console.warn(`navd is away: ${reason.message}`),
  onReconnect: () => console.warn("navd is back"),
});

const server = new Server({ transport: new WebSocketTransport({ server: http }), greet: false });
server.define("match", Match, { nav });
server.onShutdown(() => nav.close());
await server.listen(Number(process.env.PORT ?? 2567), process.env.HOST ?? "127.0.0.1");
console.log(`Play at http://127.0.0.1:${(http.address() as AddressInfo).port}`);
