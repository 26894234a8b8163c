// Starts a daemon for a game's own tests.
import { spawn, type ChildProcess } from "node:child_process";
import { NavError } from "./errors.js";

export interface DaemonOptions {
  /** The program. Default: $NAVD_BIN, or else navd on the PATH. */
  binary?: string | undefined;
  /** A folder of maps to load as grids. */
  maps?: string | undefined;
  /** Default: a free loopback port. */
  address?: string | undefined;
  /** More flags. The daemon does not inherit NAVD_ variables. */
  args?: readonly string[] | undefined;
  /** How long it may take to start. Default 60,000. */
  timeoutMs?: number | undefined;
}

export interface Daemon {
  /** What `connect` takes. */
  readonly address: string;
  readonly pid: number;
  /** Stops it cleanly, and rejects with its log if it does not exit with 0. */
  stop(): Promise<void>;
  /** Ends it as a crash would. */
  kill(): Promise<void>;
  /** Kills it if it is running, and starts another at the same address. */
  restart(): Promise<Daemon>;
}

const LOG_TAIL = 16 << 10;

const running = new Set<ChildProcess>();
process.on("exit", () => running.forEach((child) => child.kill("SIGKILL")));

function launch(options: DaemonOptions) {
  const binary = options.binary ?? process.env["NAVD_BIN"] ?? "navd";
  const maps = options.maps === undefined ? [] : ["--maps", options.maps];
  const args = ["--listen", options.address ?? "127.0.0.1:0", ...maps, ...(options.args ?? [])];
  const kept = Object.entries(process.env).filter(([name]) => !name.startsWith("NAVD_"));
  const env = Object.fromEntries(kept);
  const child = spawn(binary, args, { env, stdio: ["ignore", "pipe", "pipe"] });
  running.add(child);
  let log = "";
  child.stderr.on("data", (data: Buffer) => (log = (log + data.toString()).slice(-LOG_TAIL)));
  child.on("error", (error) => (log += `${error.message}; put navd on the PATH or set NAVD_BIN`));
  const exited = new Promise<string | undefined>((resolve) => {
    child.on("close", (code, signal) => {
      running.delete(child);
      resolve(code === 0 ? undefined : `navd ended with ${signal ?? code}: ${log.trim()}`);
    });
  });
  const listening = new Promise<string>((resolve) => {
    let output = "";
    child.stdout.on("data", (data: Buffer) => {
      const address = /^navd listening on (?:http:\/\/)?(.+)\n/m.exec((output += data))?.[1];
      if (address) resolve(address);
    });
  });
  return { child, exited, listening };
}

/** Resolves once the daemon is serving. It is killed when this process exits. */
export async function startDaemon(options: DaemonOptions = {}): Promise<Daemon> {
  const { child, exited, listening } = launch(options);
  const timer = setTimeout(() => child.kill("SIGKILL"), options.timeoutMs ?? 60_000);
  const address = await Promise.race([listening, exited.then(() => undefined)]);
  clearTimeout(timer);
  if (!address) throw new NavError("unavailable", (await exited) ?? "navd ended before it served");

  let wasKilled = false;
  const kill = async (): Promise<void> => {
    wasKilled = true;
    child.kill("SIGKILL");
    await exited;
  };
  const stop = async (): Promise<void> => {
    child.kill("SIGTERM");
    const complaint = await exited;
    if (complaint && !wasKilled) throw new NavError("internal", complaint);
  };
  const restart = (): Promise<Daemon> => kill().then(() => startDaemon({ ...options, address }));
  return { address, pid: child.pid ?? 0, stop, kill, restart };
}
