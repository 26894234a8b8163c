// The schema, from the descriptor set of the build under test.
import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import * as protobuf from "@bufbuild/protobuf";
import { FileDescriptorSetSchema } from "@bufbuild/protobuf/wkt";

export const root = fileURLToPath(new URL("../../..", import.meta.url));
export const build = resolve(root, process.env.NAVD_BUILD ?? "build");

const registry = protobuf.createFileRegistry(
  protobuf.fromBinary(FileDescriptorSetSchema, readFileSync(join(build, "navd.binpb"))),
);

export const messageType = (name) => registry.getMessage(`navd.v1.${name}`);
export const methods = Object.fromEntries(
  registry.getService("navd.v1.Nav").methods.map((method) => [method.name, method]),
);

export const encode = (type, json) => protobuf.toBinary(type, protobuf.fromJson(type, json));

/** Decodes to the object that the daemon's JSON would parse to. */
export function decode(type, bytes) {
  const message = protobuf.fromBinary(type, bytes);
  return withNumbers(type, protobuf.toJson(type, message, { alwaysEmitImplicit: true }));
}

// The stock writer quotes 64-bit integers.
function withNumbers(type, json) {
  const { INT64, SINT64, UINT64 } = protobuf.ScalarType;
  for (const field of type.fields) {
    const value = json[field.jsonName];
    if (value === undefined) continue;
    const convert = (item) => {
      if (field.message) return withNumbers(field.message, item);
      return [INT64, SINT64, UINT64].includes(field.scalar) ? Number(item) : item;
    };
    if (field.fieldKind === "map") {
      for (const key of Object.keys(value)) value[key] = convert(value[key]);
    } else {
      json[field.jsonName] = field.fieldKind === "list" ? value.map(convert) : convert(value);
    }
  }
  return json;
}
