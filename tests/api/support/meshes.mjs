// Small levels as triangles, and as OBJ and glTF files.

/** @type {(...corners: number[][]) => number[]} */
const quad = (a, b, c, d) => [a, b, c, a, c, d].flat();

/**
 * It rises from `low` at x0 to `high` at x1.
 * @type {(x0: number, z0: number, x1: number, z1: number, low: number, high?: number) => number[]}
 */
export const ground = (x0, z0, x1, z1, low, high = low) =>
  quad([x0, low, z0], [x0, low, z1], [x1, high, z1], [x1, high, z0]);

/** @type {(x: number, z0: number, z1: number, low: number, high: number) => number[]} */
export const wall = (x, z0, z1, low, high) =>
  quad([x, low, z0], [x, low, z1], [x, high, z1], [x, high, z0]);

/** A deck 3 high from x = 12 to 18 and z = 8 to 12, a ramp at each end, and a road under it. */
export const bridge = [
  ground(0, 0, 30, 20, 0),
  ground(4, 8, 12, 12, 0, 3),
  ground(12, 8, 18, 12, 3),
  ground(18, 8, 26, 12, 3, 0),
].flat();

/**
 * PutGrid's fields for storeys that are 3 apart and 20 by 16, with walls and a ramp between each two.
 * @type {(random: (below: number) => number, storeys: number) => object}
 */
export function building(random, storeys) {
  const between = (low, high) => low + ((high - low) * random(1000)) / 1000;
  const faces = [ground(0, 0, 20, 16, 0)];
  for (let level = 3; level < 3 * storeys; level += 3) {
    const [x0, z0] = [between(3, 8), level % 2 ? between(1, 4) : between(9, 12)];
    const [x1, z1] = [x0 + between(6, 8), z0 + between(2, 3)];
    faces.push(
      random(2) ? ground(x0, z0, x1, z1, level - 3, level) : ground(x0, z0, x1, z1, level, level - 3),
      ground(0, 0, 20, z0, level),
      ground(0, z1, 20, 16, level),
      ground(0, z0, x0, z1, level),
      ground(x1, z0, 20, z1, level),
      wall(between(17.5, 18.5), between(0, 7), between(8, 14), level, level + 3),
    );
  }
  return { cellSize: 0.25, mesh: { vertices: faces.flat(), agentHeight: 2, maxStep: 0.4 } };
}

/** @param {number[]} vertices of triangles */
export function objOf(vertices) {
  const lines = [];
  for (let i = 0; i < vertices.length; i += 3) {
    lines.push(`v ${vertices.slice(i, i + 3).join(" ")}`);
    if (i % 9 === 6) lines.push("f -3 -2 -1");
  }
  return lines.join("\n");
}

const componentTypes = {
  Int8Array: 5120,
  Uint8Array: 5121,
  Int16Array: 5122,
  Uint16Array: 5123,
  Uint32Array: 5125,
  Float32Array: 5126,
};

/** A glTF document with its one buffer. */
export class Scene {
  /** @type {Record<string, any>} */
  json = { asset: { version: "2.0" }, bufferViews: [], accessors: [], meshes: [], nodes: [] };
  buffer = Buffer.alloc(0);

  /** @type {(values: ArrayBufferView, more?: object) => number} */
  view(values, more) {
    const byteOffset = this.buffer.length;
    const padding = Buffer.alloc(-values.byteLength & 3);
    this.buffer = Buffer.concat([this.buffer, Buffer.from(values.buffer), padding]);
    const view = { buffer: 0, byteOffset, byteLength: values.byteLength, ...more };
    return this.json.bufferViews.push(view) - 1;
  }

  /** @type {(values: any, type: string, more?: object) => number} */
  accessor(values, type, more) {
    const count = values.length / (Number(type.at(-1)) || 1);
    const componentType = componentTypes[values.constructor.name];
    const accessor = { bufferView: this.view(values), componentType, type, count, ...more };
    return this.json.accessors.push(accessor) - 1;
  }

  /** @type {(positions: number, more?: object) => number} */
  mesh(positions, more) {
    const primitive = { attributes: { POSITION: positions }, ...more };
    return this.json.meshes.push({ primitives: [primitive] }) - 1;
  }

  /** @param {object} buffer where the buffer is */
  document(buffer) {
    const children = this.json.nodes.flatMap((node) => node.children ?? []);
    const nodes = [...this.json.nodes.keys()].filter((index) => !children.includes(index));
    const buffers = [{ byteLength: this.buffer.length, ...buffer }];
    return JSON.stringify({ scenes: [{ nodes }], buffers, ...this.json });
  }
}

/** @param {Scene} scene */
export const embedded = (scene) =>
  scene.document({ uri: `data:application/octet-stream;base64,${scene.buffer.toString("base64")}` });

/** @param {Scene} scene */
export function glb(scene) {
  const words = (...values) => Buffer.from(Uint32Array.from(values).buffer);
  const chunk = (type, data) => [words(data.length), Buffer.from(type), data];
  const text = scene.document({});
  const json = Buffer.from(text.padEnd(text.length + (-text.length & 3)));
  const body = Buffer.concat([...chunk("JSON", json), ...chunk("BIN\0", scene.buffer)]);
  return Buffer.concat([Buffer.from("glTF"), words(2, 12 + body.length), body]);
}

/** Unit squares along z = 0 to 1, at every other x from 0 to 14. Each is stored in its own way. */
export function sampleScene() {
  const scene = new Scene();
  const corners = [0, 0, 0, 1, 0, 0, 0, 0, 1, 1, 0, 1];
  const positions = scene.accessor(Float32Array.from(corners), "VEC3");
  const indexed = (Type, indices, mode) =>
    scene.mesh(positions, { indices: scene.accessor(Type.from(indices), "SCALAR"), mode });
  const strip = scene.mesh(positions, { mode: 5 });
  const padded = Int16Array.of(0, 0, 0, 9, 32767, 0, 0, 9, 0, 0, 32767, 9, 0, 0, 0, 9);
  const quantized = scene.accessor(padded, "VEC3", {
    bufferView: scene.view(padded, { byteStride: 8 }),
    count: 4,
    normalized: true,
    sparse: {
      count: 1,
      indices: { bufferView: scene.view(Uint8Array.of(3)), componentType: 5121 },
      values: { bufferView: scene.view(Int16Array.of(32767, 0, 32767)) },
    },
  });
  const TRANSLATION = scene.accessor(Float32Array.of(12, 0, 0, 14, 0, 0), "VEC3");
  scene.json.nodes.push(
    { name: "tile", mesh: indexed(Uint8Array, [0, 1, 2, 1, 3, 2]) },
    { mesh: indexed(Uint16Array, [0, 1, 3, 2], 6), translation: [2, 0, 0] },
    { mesh: indexed(Uint32Array, [0, 1, 2, 3], 5), translation: [5, 0, 1], rotation: [0, 1, 0, 0] },
    { mesh: strip, matrix: [-1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 7, 0, 0, 1] },
    { name: "tiles", children: [5], scale: [2, 1, 1] },
    { mesh: strip, translation: [4, 0, 0], scale: [0.5, 1, 1] },
    { mesh: scene.mesh(quantized, { mode: 5 }), translation: [10, 0, 0] },
    { mesh: strip, extensions: { EXT_mesh_gpu_instancing: { attributes: { TRANSLATION } } } },
    { mesh: scene.mesh(positions, { mode: 1 }), translation: [50, 0, 0] },
  );
  return scene;
}
