// Writes the C# for the schema: a class for each message, and a function for each method. The
// daemon's method table says which methods write.
//
//     node generate.mjs OUTPUT
import { readFileSync, writeFileSync } from "node:fs";
import protobuf from "protobufjs";

const read = (path) => readFileSync(new URL(`../../${path}`, import.meta.url), "utf8");
const methodTable = read("server/methods/table.c");
const { root } = protobuf.parse(read("proto/navd/v1/nav.proto"), { alternateCommentMode: true });
root.resolveAll();
const api = root.lookup("navd.v1");
const methods = api.lookupService("Nav").methodsArray;

// They would replace or delete the grid behind the room's back.
const NOT_ON_ROOMS = new Set(["PutGrid", "DeleteGrid", "ImportGrid", "RestoreGrid"]);

const VARINT = 0;
const DELIMITED = 2;
const number = (type, codec, wire) => ({ type, codec, wire, isSet: (value) => `${value} != 0` });
const sequence = (type, codec, empty) => ({
  type,
  codec,
  empty,
  wire: DELIMITED,
  isSet: (value) => `${value}?.Length > 0`,
});
const SCALARS = {
  double: number("double", "Double", 1),
  float: number("float", "Float", 5),
  int32: number("int", "Int32", VARINT),
  uint32: number("uint", "UInt32", VARINT),
  sint32: number("int", "SInt32", VARINT),
  uint64: number("ulong", "UInt64", VARINT),
  bool: { type: "bool", codec: "Bool", wire: VARINT, isSet: (value) => value },
  string: sequence("string", "String", '""'),
  bytes: sequence("byte[]", "Bytes", "Array.Empty<byte>()"),
};

const nested = (parent) => (parent.nestedArray ?? []).flatMap((each) => [each, ...nested(each)]);
const nameOf = (type) => type.fullName.replace(".navd.v1.", "").replaceAll(".", "");
const upperFirst = (name) => name[0].toUpperCase() + name.slice(1);
const lines = (items, write) => items.map(write).join("\n");
const asXml = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll("\n", " ");
const doc = (comment) => (comment ? `/// <summary>${asXml(comment)}</summary>\n` : "");
const hasPresence = (field) => Boolean(field.partOf) || field.resolvedType instanceof protobuf.Type;
const tagOf = (field, wire) => field.id * 8 + wire;

/** C# lets no member have the name of its class. */
function propertyOf(field) {
  const name = upperFirst(field.name);
  return name === nameOf(field.parent) ? `${name}_` : name;
}

/** How one value of a field is typed, read and written. */
function valueOf(field) {
  const type = field.resolvedType && nameOf(field.resolvedType);
  if (field.resolvedType instanceof protobuf.Type) {
    const write = (value) => `w.Message(${value});`;
    return { type, wire: DELIMITED, read: `r.Message(new ${type}())`, write };
  }
  if (type) {
    const write = (value) => `w.Int32((int)${value});`;
    return { ...number(type, "", VARINT), read: `(${type})r.Int32()`, write };
  }
  const scalar = SCALARS[field.type];
  if (!scalar) throw new Error(`${field.fullName}: add ${field.type} here and in src/Wire.cs`);
  return { ...scalar, read: `r.${scalar.codec}()`, write: (value) => `w.${scalar.codec}(${value});` };
}

function declare(field) {
  const { type, empty } = valueOf(field);
  const name = propertyOf(field);
  if (field.repeated || field.map) {
    const all = field.map ? `Dictionary<string, ${type}>` : `List<${type}>`;
    const own = `_${field.name}`;
    return `private ${all}? ${own};
${doc(field.comment)}public ${all} ${name} { get => ${own} ??= new ${all}(); set => ${own} = value; }`;
  }
  const initial = empty && !hasPresence(field) ? ` = ${empty};` : "";
  return `${doc(field.comment)}public ${type}${hasPresence(field) ? "?" : ""} ${name} { get; set; }${initial}`;
}

const isPacked = (field) => field.repeated && valueOf(field).wire !== DELIMITED;

function writeField(field) {
  const { wire, write, isSet } = valueOf(field);
  const tag = `w.UInt32(${tagOf(field, field.repeated || field.map ? DELIMITED : wire)});`;
  const [name, list] = [propertyOf(field), `_${field.name}`];
  const each = `foreach (var item in ${list})`;
  if (field.map) {
    return `if (${list} != null) ${each} { ${tag} int at = w.Begin(); w.UInt32(10); w.String(item.Key);
w.UInt32(${16 + wire}); ${write("item.Value")} w.Finish(at); }`;
  }
  if (isPacked(field)) {
    return `if (${list}?.Count > 0) { ${tag} int at = w.Begin(); ${each} ${write("item")} w.Finish(at); }`;
  }
  if (field.repeated) return `if (${list} != null) ${each} { ${tag} ${write("item")} }`;
  if (hasPresence(field)) return `{ if (${name} is { } given) { ${tag} ${write("given")} } }`;
  return `if (${isSet(name)}) { ${tag} ${write(name)} }`;
}

function readField(field) {
  const { wire, read } = valueOf(field);
  const name = propertyOf(field);
  const on = (type, code) => `case ${tagOf(field, type)}: ${code} break;`;
  if (field.map) return on(DELIMITED, `r.Entry(${name}, () => ${read});`);
  if (!field.repeated) return on(wire, `${name} = ${read};`);
  const packed = `for (int stop = r.End(); r.At < stop;) ${name}.Add(${read});`;
  return `${on(wire, `${name}.Add(${read});`)}\n${isPacked(field) ? on(DELIMITED, packed) : ""}`;
}

function checkChoice({ fieldsArray: members, parent }) {
  if (members.length < 2) return "";
  const count = members.map((field) => `(${propertyOf(field)} is null ? 0 : 1)`).join(" + ");
  const message = `${nameOf(parent)} takes only one of ${members.map(propertyOf).join(", ")}`;
  return `if (${count} > 1) throw new NavException("invalid_argument", "${message}");`;
}

/** A row of the method table starts with the method's name, its route and its access. */
function isWriting({ name }) {
  const [, access] = new RegExp(`\\{"${name}",[^,]+,\\s*([A-Z_]+),`).exec(methodTable) ?? [];
  if (!access) throw new Error(`${name} has no row in server/methods/table.c`);
  return access === "WRITES" || access === "CREATES";
}

/** What the client needs to know of a method, as members of its request. */
function requestMembers(method) {
  const { grid, graph, requestId, ifEpoch, tick } = method.resolvedRequestType.fields;
  const add = (field, value) => `{ w.UInt32(${tagOf(field, DELIMITED)}); w.String(${value}); }`;
  const addDefault = (field, value) =>
    field ? `if (string.IsNullOrEmpty(${propertyOf(field)})) ${add(field, value)}` : "";
  const named = grid ?? graph;
  return `internal override string Method => "${method.name}";
internal override string Key => ${named ? `${propertyOf(named)} ?? ""` : '""'};
internal override bool IsForRoom => ${Boolean(grid) && !NOT_ON_ROOMS.has(method.name)};
internal override bool IsRepeatable => ${!isWriting(method) || Boolean(requestId ?? tick)};
internal override void WriteRoomFields(Writer w, string grid, string epoch) {
${grid ? add(grid, "grid") : ""}
${addDefault(requestId, 'Guid.NewGuid().ToString("N")')}
${addDefault(ifEpoch, "epoch")}
}`;
}

function writeMessage(type) {
  const method = methods.find((each) => each.resolvedRequestType === type);
  const base = method ? `Request<${nameOf(method.resolvedResponseType)}>` : "ApiMessage";
  return `
${doc(type.comment)}public sealed partial class ${nameOf(type)} : ${base} {
${lines(type.fieldsArray, declare)}
${method ? requestMembers(method) : ""}
internal override void WriteTo(Writer w) {
${lines(type.oneofsArray, checkChoice)}
${lines(type.fieldsArray, writeField)}
}
internal override void ReadFrom(Reader r, int end) {
while (r.At < end) {
uint tag = r.UInt32();
switch (tag) {
${lines(type.fieldsArray, readField)}
default: r.Skip(tag); break;
}}}
}`;
}

function writeEnum(type) {
  const member = ([name, value]) =>
    `${doc(type.comments[name])}${name.toLowerCase().split("_").map(upperFirst).join("")} = ${value},`;
  return `
${doc(type.comment)}public enum ${nameOf(type)} {
${lines(Object.entries(type.values), member)}
}`;
}

function writeCall(method) {
  const [request, reply] = [method.resolvedRequestType, method.resolvedResponseType].map(nameOf);
  return `${doc(method.comment)}public Task<${reply}> ${method.name}Async(
${request}? request = null, CancellationToken cancel = default) =>
CallAsync(request ?? new ${request}(), cancel);`;
}

const unary = methods.filter((method) => !method.responseStream);
const onRooms = unary.filter(
  (method) => method.resolvedRequestType.fields.grid && !NOT_ON_ROOMS.has(method.name),
);

writeFileSync(
  process.argv[2],
  `// <auto-generated>Made by generate.mjs from proto/navd/v1/nav.proto.</auto-generated>
#nullable enable
#pragma warning disable CS1591 // Not everything in the schema has a comment.
using System;
using System.Collections.Generic;
using System.Threading;
using System.Threading.Tasks;
using Navd.V1;

namespace Navd.V1 {
${lines(nested(api), (each) => (each instanceof protobuf.Enum ? writeEnum(each) : ""))}
${lines(nested(api), (each) => (each instanceof protobuf.Type ? writeMessage(each) : ""))}
}

namespace Navd {
public sealed partial class NavClient {
${lines(unary, writeCall)}
}
public sealed partial class Room {
${lines(onRooms, writeCall)}
}
}
`,
);
