import { execFile } from "node:child_process";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { connect } from "navd";
import { startDaemon } from "navd/testing";
import { build } from "../api/support/schema.mjs";

export const cell = (col, row) => ({ col, row });
export const tower = (id, col, row) => ({ putObstacle: { id, shape: { cells: { col, row } } } });

/** Runs a program, and returns its exit code and output. */
export function run(program, args, options = {}) {
  return new Promise((resolve) => {
    const child = execFile(program, args, options, (error, stdout, stderr) =>
      resolve({ code: error ? (error.code ?? error.signal) : 0, stdout, stderr }),
    );
    child.stdin.end(options.input);
  });
}

export async function until(condition) {
  while (!(await condition())) await sleep(2);
}

/** A test body with a daemon and a client of its own. A background error fails it. */
export function withNav(body, daemonOptions = {}) {
  return async () => {
    const errors = [];
    const clients = [];
    const world = { daemon: await startDaemon({ binary: join(build, "navd"), ...daemonOptions }) };
    world.errors = errors;
    world.join = async (options) => {
      const { address } = world.daemon;
      clients.push(await connect({ address, onError: (each) => errors.push(each), ...options }));
      return clients.at(-1);
    };
    world.restart = async () => {
      world.daemon = await world.daemon.restart();
    };
    try {
      await body(await world.join(), world);
    } finally {
      for (const client of clients) await client.close();
      await world.daemon.stop();
    }
    if (errors.length) throw errors[0];
  };
}
