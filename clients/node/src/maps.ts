import { readFile } from "node:fs/promises";
import type { ImportGridRequestInput } from "./generated/schema.js";

export async function readMap(path: string): Promise<ImportGridRequestInput> {
  return { data: await readFile(path) };
}
