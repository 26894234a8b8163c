// What the types cannot promise of a caller in plain JavaScript.
import { inspect } from "node:util";
import { NavError } from "./errors.js";

export function expected(field: string, what: string, value: unknown): never {
  const found = inspect(value, { depth: 0, maxArrayLength: 4, maxStringLength: 64 });
  throw new NavError("invalid_argument", `${field}: expected ${what}, got ${found}`);
}

export function object<T>(value: T, field: string): T {
  const isObject = typeof value === "object" && value !== null && !Array.isArray(value);
  return isObject ? value : expected(field, "an object", value);
}

export function list<T extends Iterable<unknown>>(value: T, field: string): T {
  const isList = typeof value === "object" && Symbol.iterator in value;
  return isList ? value : expected(field, "a list", value);
}

export function given(value: unknown): number {
  return value === undefined || value === null ? 0 : 1;
}

export function tooMany(type: string, members: string[]): never {
  throw new NavError("invalid_argument", `${type} takes only one of ${members.join(", ")}`);
}

export function unknownField(type: string, name: string, known: string[]): never {
  const message = `unknown field "${name}" in ${type}, which has: ${known.join(", ")}`;
  throw new NavError("invalid_argument", message);
}
