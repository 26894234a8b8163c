import { execFile, spawnSync } from "node:child_process";
import { promisify } from "node:util";

/** The options of a test that needs a toolchain, which this command line tries. */
export function needs(name, program, ...args) {
  return { skip: spawnSync(program, args).status !== 0 && `${name} is not installed` };
}

/** Runs a program to its end and gives its output. If it fails, the error holds all that it said. */
export async function output(program, args, options) {
  try {
    return (await promisify(execFile)(program, args, options)).stdout;
  } catch (error) {
    throw new Error(`${error.message}\n${error.stdout}`, { cause: error });
  }
}
