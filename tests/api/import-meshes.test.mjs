import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import { fails, isInvalid } from "./support/client.mjs";
import { sharedDaemon, temporaryDirectory, withDaemon } from "./support/daemon.mjs";
import { form, importing } from "./support/import.mjs";
import { bridge, embedded, glb, objOf, sampleScene, Scene, wall } from "./support/meshes.mjs";

const TILES = ".#.#.#.#.#.#.#.";

describe("mesh files", () => {
  const daemon = sharedDaemon(["--max-import", "4M"]);
  const { load, cells } = importing(daemon);
  const changed = (change) => {
    const scene = sampleScene();
    change(scene.json);
    return glb(scene);
  };

  it("keeps the notch of a concave OBJ face, from any corner and with any line end", async () => {
    const corners = ["0 0 0", "4 0 0", "4 0 3", "3 0 3", "3 0 1", "1 0 1", "1 0 3", "0 0 3"];
    for (const start of corners.keys()) {
      const order = corners.map((_, i) => ((start + (start % 2 ? 8 - i : i)) % 8) + 1);
      const lines = [...corners.map((corner) => `v ${corner}`), `f ${order.join(" ")}`];
      assert.equal(await cells(lines.join(["\n", "\r", "\r\n"][start % 3])), "..../.##./.##.");
    }
  });

  it("says what a cast from above leaves out", async () => {
    const level = objOf([...bridge, ...wall(2, 0, 5, 0, 3)]);
    const { rule, floors } = await load(level);
    assert.match(rule, /2 steep faces .* covered floors of 48 cells: give agentHeight/);
    assert.equal(floors, 1);
    assert.equal((await load(level, "cellSize=0.25&agentHeight=2")).floors, 2);
  });

  it("reads glTF transforms, instances, strips, fans and every kind of accessor", async () => {
    const scene = sampleScene();
    const apart = form(scene.document({ uri: "my%20level.bin" }), { "my level.bin": scene.buffer });
    for (const file of [glb(scene), embedded(scene), apart]) assert.equal(await cells(file), TILES);
    assert.match((await load(glb(scene))).rule, /^16 triangles are solid.* 2 of room/);
  });

  it("picks glTF nodes by name, with their children", async () => {
    assert.equal(await cells(glb(sampleScene()), "layer=tile*"), ".#######.");
    await isInvalid(load(glb(sampleScene()), "layer=roof"), /roof.*tile/);
  });

  it("reads the hidden nodes of a glTF file", async () => {
    const file = changed((json) => {
      json.extensionsRequired = ["KHR_node_visibility"];
      json.nodes[0].extensions = { KHR_node_visibility: { visible: false } };
    });
    assert.equal(await cells(file), TILES);
  });

  it("names what is wrong with a glTF file", async () => {
    const faults = [
      [(json) => (json.extensionsRequired = ["KHR_draco_mesh_compression"]), /draco.*without/],
      [(json) => (json.asset.version = "1.0"), /as glTF 2.0/],
      [(json) => (json.nodes[4].children = [5, 5]), /nodes\[5\] has two parents/],
      [(json) => (json.nodes[0].mesh = 99), /meshes\[99\]/],
      [(json) => (json.accessors[0].count = 5), /accessors\[0\]: it ends beyond/],
      [(json) => (json.accessors[0].count = 3), /an index is 3/],
      [(json) => (json.bufferViews[0].byteOffset = 1e6), /beyond its buffer/],
      [(json) => (json.nodes[1].translation = [1, 2]), /has 2 numbers/],
    ];
    for (const [change, message] of faults) await isInvalid(load(changed(change)), message);
    await isInvalid(load(glb(sampleScene()).subarray(0, 200)), /cut short/);
    await isInvalid(load(sampleScene().document({ uri: "level.bin" })), /"level.bin".*not sent/);
  });

  it("limits what a small glTF file unpacks to", async () => {
    const scene = new Scene();
    const zeros = (count) => scene.json.accessors.push({ componentType: 5126, type: "VEC3", count }) - 1;
    const instances = { EXT_mesh_gpu_instancing: { attributes: { SCALE: zeros(9000) } } };
    scene.json.nodes.push({ mesh: scene.mesh(zeros(9000)), extensions: instances });
    await fails(load(glb(scene)), "resource_exhausted", /--max-import/);
    scene.json.accessors[0].count = 4e9;
    await fails(load(glb(scene)), "resource_exhausted", /--max-import/);
  });

  it("loads glTF from --maps, with its buffer", async () => {
    const folder = temporaryDirectory();
    const scene = new Scene();
    scene.json.nodes.push({ mesh: scene.mesh(scene.accessor(Float32Array.from(bridge), "VEC3")) });
    writeFileSync(join(folder, "bridge.gltf"), scene.document({ uri: "bridge.bin" }));
    writeFileSync(join(folder, "bridge.bin"), scene.buffer);
    await withDaemon(["--maps", folder], async (own) => {
      assert.ok((await own.rest("GetGrid", { grid: "bridge" })).floors > 1);
    });
  });
});
