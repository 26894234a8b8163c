import { join } from "node:path";
import { connect } from "navd";
import { startDaemon } from "navd/testing";
import { build } from "../api/support/schema.mjs";

/** Runs `use` on a new daemon. It gets `open()`, which connects, and `metric(name)`. */
export async function withLoad(args, use) {
  const daemon = await startDaemon({ binary: join(build, "navd"), args });
  const clients = [];
  const open = async () => {
    const nav = await connect({ address: daemon.address, silenceMs: 600_000 });
    clients.push(nav);
    return nav;
  };
  const control = await open();
  const metric = async (name) => {
    const text = Buffer.from((await control.call("GetMetrics", {})).data).toString();
    return Number(new RegExp(`^${name} (.*)$`, "m").exec(text)[1]);
  };
  try {
    return await use({ open, metric });
  } finally {
    await Promise.all(clients.map((nav) => nav.close()));
    await daemon.stop();
  }
}

export const percentile = (values, share) =>
  Float64Array.from(values).sort()[Math.floor(values.length * share)];

export async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

export const verdict = (ratio, most) => `(at most ${most}: ${ratio <= most ? "met" : "MISSED"})`;
