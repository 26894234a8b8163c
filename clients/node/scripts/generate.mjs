// Writes src/generated/schema.ts from the schema: a type, an encoder and a decoder for each
// message, and a function for each method. The daemon's method table says which methods write.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import protobuf from "protobufjs";

const read = (path) => readFileSync(new URL(`../../../${path}`, import.meta.url), "utf8");
const schema = read("proto/navd/v1/nav.proto");
const methodTable = read("server/methods/table.c");
const { root } = protobuf.parse(schema, { alternateCommentMode: true });
root.resolveAll();
const api = root.lookup("navd.v1");
const methods = api.lookupService("Nav").methodsArray;

// A game's own objects are passed as these, so their other properties are no mistake.
const LENIENT = new Set(["Place", "Point", "Cell"]);
// A room has a handier form of these, or must not be given them.
const NOT_ON_ROOMS = new Set(["FindPath", "Edit", "PutGrid", "DeleteGrid"]);

const VARINT = 0;
const DELIMITED = 2;
const number = (wire) => ({ type: "number", zero: "0", wire });
const SCALARS = {
  double: number(1),
  float: number(5),
  fixed32: number(5),
  int32: number(VARINT),
  uint32: number(VARINT),
  sint32: number(VARINT),
  uint64: number(VARINT),
  bool: { type: "boolean", zero: "false", wire: VARINT },
  string: { type: "string", zero: '""', wire: DELIMITED },
  bytes: { type: "Uint8Array", zero: "NO_BYTES", wire: DELIMITED },
};

const nested = (parent) => (parent.nestedArray ?? []).flatMap((each) => [each, ...nested(each)]);
const nameOf = (type) => type.fullName.replace(".navd.v1.", "").replaceAll(".", "");
const lowerFirst = (name) => name[0].toLowerCase() + name.slice(1);
const lines = (items, write) => items.map(write).join("\n");
const doc = ({ comment }) => (comment ? `/** ${comment.replaceAll("*/", "* /")} */\n` : "");
const hasPresence = (field) => Boolean(field.partOf) || field.resolvedType instanceof protobuf.Type;

/** How one value of a field is typed, read and written. */
function valueOf(field) {
  const label = JSON.stringify(`${nameOf(field.parent)}.${field.name}`);
  const type = field.resolvedType && nameOf(field.resolvedType);
  if (field.resolvedType instanceof protobuf.Type) {
    return {
      type,
      input: `${type}Input`,
      wire: DELIMITED,
      read: `decode${type}(r, r.end())`,
      write: (value) =>
        `{ const at = w.begin(); encode${type}(w, object(${value}, ${label})); w.finish(at); }`,
    };
  }
  if (type) {
    return {
      type,
      input: `${type} | Lowercase<${type}>`,
      zero: JSON.stringify(field.resolvedType.valuesById[0]),
      wire: VARINT,
      read: `r.name(${type}Names)`,
      write: (value) => `w.name(${value}, ${type}Names, ${label});`,
    };
  }
  const scalar = SCALARS[field.type];
  if (!scalar) throw new Error(`${label}: add ${field.type} here and in src/wire.ts`);
  const write = (value) => `w.${field.type}(${value}, ${label});`;
  return { ...scalar, input: scalar.type, read: `r.${field.type}()`, write };
}

function declare(field, isInput) {
  const value = valueOf(field);
  const one = isInput ? value.input : value.type;
  const list = isInput ? `List<${one}>` : `${one}[]`;
  const type = field.map ? `Record<string, ${one}>` : field.repeated ? list : one;
  const isOptional = isInput || (hasPresence(field) && !field.repeated && !field.map);
  return `${doc(field)}${field.name}${isOptional ? `?: ${type} | undefined` : `: ${type}`};`;
}

const tagOf = (field, wire) => field.id * 8 + wire;
const isPacked = (field) => field.repeated && valueOf(field).wire !== DELIMITED;

function encodeField(field) {
  const { wire, write } = valueOf(field);
  const value = `m.${field.name}`;
  const tag = `w.varint(${tagOf(field, field.repeated || field.map ? DELIMITED : wire)});`;
  const each = `for (const item of list(${value}, "${nameOf(field.parent)}.${field.name}"))`;
  let code = `${tag} ${write(value)}`;
  if (field.repeated) code = `${each} { ${tag} ${write("item")} }`;
  if (isPacked(field)) code = `${tag} const at = w.begin(); ${each} ${write("item")} w.finish(at);`;
  if (field.map) {
    code = `for (const [key, item] of Object.entries(${value})) { ${tag} const entry = w.begin();
      w.varint(10); w.string(key, "key"); w.varint(${16 + wire}); ${write("item")} w.finish(entry); }`;
  }
  return `  if (${value} !== undefined && ${value} !== null) { ${code} }`;
}

function decodeField(field) {
  const { wire, read, zero } = valueOf(field);
  const value = `m.${field.name}`;
  const on = (type, code) => `    case ${tagOf(field, type)}: ${code} break;`;
  if (field.map) {
    return on(DELIMITED, `r.entry(${value}, ${zero ?? "undefined"}, () => ${read});`);
  }
  if (!field.repeated) return on(wire, `${value} = ${read};`);
  const packed = `for (const stop = r.end(); r.at < stop; ) ${value}.push(${read});`;
  return (
    on(wire, `${value}.push(${read});`) + (isPacked(field) ? `\n${on(DELIMITED, packed)}` : "")
  );
}

function emptyValue(field) {
  if (field.map || field.repeated) return [`${field.name}: ${field.map ? "{}" : "[]"}`];
  return hasPresence(field) ? [] : [`${field.name}: ${valueOf(field).zero}`];
}

function checks(type) {
  const name = nameOf(type);
  const keys = type.fieldsArray.map((field) => JSON.stringify(field.name));
  const unknown = keys.map((key) => `key !== ${key}`).join(" && ") || "key";
  const choices = type.oneofsArray.filter((oneof) => oneof.oneof.length > 1);
  return [
    LENIENT.has(name)
      ? ""
      : `  for (const key in m) if (${unknown}) unknownField("${name}", key, [${keys}]);`,
    ...choices.map(({ oneof }) => {
      const count = oneof.map((member) => `given(m.${member})`).join(" + ");
      return `  if (${count} > 1) tooMany("${name}", ${JSON.stringify(oneof)});`;
    }),
  ].join("\n");
}

function writeMessage(type) {
  const name = nameOf(type);
  const fields = type.fieldsArray;
  return `
${doc(type)}export interface ${name} {
${lines(fields, (field) => declare(field, false))}
}
${doc(type)}export interface ${name}Input {
${lines(fields, (field) => declare(field, true))}
}
function encode${name}(w: Writer, m: ${name}Input): void {
${checks(type)}
${lines(fields, encodeField)}
}
function decode${name}(r: Reader, end: number): ${name} {
  const m: ${name} = { ${fields.flatMap(emptyValue).join(", ")} };
  while (r.at < end) {
    const tag = r.uint32();
    switch (tag) {
${lines(fields, decodeField)}
    default: r.skip(tag);
    }
  }
  return m;
}`;
}

function writeEnum(type) {
  const name = nameOf(type);
  const members = Object.keys(type.values).map((member) => JSON.stringify(member));
  return `
${doc(type)}export type ${name} = ${members.join(" | ")};
const ${name}Names: Names<${name}> = ${JSON.stringify(type.valuesById)};`;
}

const requestOf = (method) => nameOf(method.resolvedRequestType);
const replyOf = (method) => nameOf(method.resolvedResponseType);

function writeCall(method, isOnRoom) {
  const input = `${requestOf(method)}Input`;
  return `${doc(method)}${lowerFirst(method.name)}(
    request: ${isOnRoom ? `Omit<${input}, "grid">` : input} = {}, options?: CallOptions,
  ): Promise<${replyOf(method)}> { return this.call("${method.name}", request, options); }`;
}

/** A row of the method table starts with the method's name, its route and its access. */
function isWriting({ name }) {
  const [, access] = new RegExp(`\\{"${name}",[^,]+,\\s*([A-Z_]+),`).exec(methodTable) ?? [];
  if (!access) throw new Error(`${name} has no row in server/methods/table.c`);
  return access === "WRITES" || access === "CREATES";
}

const unary = methods.filter((method) => !method.responseStream);
const onRooms = unary.filter(
  (method) => method.resolvedRequestType.fields.grid && !NOT_ON_ROOMS.has(method.name),
);
const batched = api.lookupType("BatchCall").fieldsArray.map((field) => {
  const method = methods.find((each) => each.resolvedRequestType === field.resolvedType);
  return `${field.name}: "${method.name}",`;
});

const source = `// Made by scripts/generate.mjs from proto/navd/v1/nav.proto.
import type { CallOptions } from "../connection.js";
import { given, list, object, tooMany, unknownField } from "../checks.js";
import { NO_BYTES, type Codec, type List, type Names, type Reader, type Writer } from "../wire.js";
${lines(nested(api), (each) => (each instanceof protobuf.Enum ? writeEnum(each) : ""))}
${lines(nested(api), (each) => (each instanceof protobuf.Type ? writeMessage(each) : ""))}

export interface Requests {
${lines(methods, (method) => `${method.name}: ${requestOf(method)}Input;`)}
}
export interface Replies {
${lines(methods, (method) => `${method.name}: ${replyOf(method)};`)}
}
export type Method = keyof Requests;

export const codecs: { [M in Method]: Codec<Requests[M], Replies[M]> } = {
${lines(methods, (m) => `${m.name}: { encode: encode${requestOf(m)}, decode: decode${replyOf(m)} },`)}
};
/** The methods that may change a grid or a graph, or what belongs to one. */
export const writingMethods: readonly Method[] = [
${lines(methods.filter(isWriting), (method) => `"${method.name}",`)}
];
export const readError = decodeError;
export const batchMethods: Record<keyof BatchCall, Method> = {
${batched.join("\n")}
};

/** Every method of the daemon. */
export abstract class NavMethods {
abstract call<M extends Method>(
  method: M, request: Requests[M], options?: CallOptions): Promise<Replies[M]>;
${lines(unary, (method) => writeCall(method, false))}
}

/** The methods that name a grid. */
export abstract class RoomMethods {
abstract call<M extends Method>(
  method: M, request: Omit<Requests[M], "grid">, options?: CallOptions): Promise<Replies[M]>;
${lines(onRooms, (method) => writeCall(method, true))}
}
`;

mkdirSync(new URL("../src/generated", import.meta.url), { recursive: true });
writeFileSync(new URL("../src/generated/schema.ts", import.meta.url), source);
