// Starts Redis and nginx on free loopback ports, with their files in a folder of their own.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

export const folder = mkdtempSync(join(tmpdir(), "navd-bench-"));
const children = [];
process.on("exit", () => {
  for (const child of children) child.kill("SIGKILL");
  rmSync(folder, { recursive: true, force: true });
});
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(1));

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** Returns a connection to the program once it listens. */
async function start(program, args, port) {
  const env = { ...process.env, PATH: `${process.env.PATH}:/usr/sbin` };
  const child = spawn(program, args, { cwd: folder, env, stdio: ["ignore", "ignore", "inherit"] });
  children.push(child);
  child.unref();
  while (child.exitCode === null) {
    const socket = connect(port, "127.0.0.1");
    if (await once(socket, "connect").catch(() => false)) return socket;
    await sleep(20);
  }
  throw new Error(`${program} did not start`);
}

/** Returns the port of a Redis in which each of `keys` holds `value`. */
export async function startRedis(keys, value) {
  const port = await freePort();
  const args = ["--bind", "127.0.0.1", "--port", `${port}`, "--save", ""];
  const socket = await start("redis-server", args, port);
  socket.write(`MSET ${keys.map((key) => `${key} ${value}`).join(" ")}\r\n`);
  await once(socket, "data");
  socket.destroy();
  return port;
}

/** Returns the port of one nginx worker that answers everything with 200. */
export async function startNginx() {
  const port = await freePort();
  const paths = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"];
  writeFileSync(
    join(folder, "nginx.conf"),
    `daemon off; master_process off; pid nginx.pid; events {}
     http {
       access_log off; keepalive_requests 1000000000;
       ${paths.map((name) => `${name}_temp_path ${name};`).join(" ")}
       server { listen 127.0.0.1:${port}; location / { return 200 "ok"; } }
     }`,
  );
  (await start("nginx", ["-p", folder, "-c", "nginx.conf", "-e", "stderr"], port)).destroy();
  return port;
}
