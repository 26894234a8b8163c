// What a map's editor means by it, and what the reply says was left out.
import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { floats, isInvalid } from "./support/client.mjs";
import { sharedDaemon } from "./support/daemon.mjs";
import { form, importing } from "./support/import.mjs";
import { seeded } from "./support/maps.mjs";

const [ACROSS, DOWN, DIAGONAL] = [0x80000000, 0x40000000, 0x20000000];
const [EAST, SOUTH, WEST, NORTH] = [1, 2, 4, 8];

const size = { tilewidth: 16, tileheight: 16 };
const map = (layers, set, more) => ({
  ...{ type: "map", width: 4, height: 1, ...size, layers },
  ...{ tilesets: [{ firstgid: 1, ...size, ...set }], ...more },
});
const xml = (body) => `<map width="4" height="1" tilewidth="16" tileheight="16">${body}</map>`;
const tiles = (name, data) => ({ type: "tilelayer", name, data });
const objects = (name, list) => ({ type: "objectgroup", name, objects: list });
const box = (col, more) => ({ x: 16 * col, width: 16, height: 16, ...more });
const having = (values) => ({
  properties: Object.entries(values).map(([name, value]) => ({ name, value })),
});
const firstTile = (more) => ({ tiles: [{ id: 0, ...more }] });
const line = (...points) => ({ polyline: points.map(([x, y]) => ({ x, y })) });

describe("the rule of an import", () => {
  const daemon = sharedDaemon();
  const { load, cells } = importing(daemon);
  const rule = async (...given) => (await load(...given)).rule;
  async function exits(...given) {
    await load(...given);
    return floats((await daemon.rest("GetCells", { grid: "imported", layer: "EXITS" })).costFloats);
  }

  describe("Tiled layers", () => {
    const solid = firstTile(having({ collides: true }));
    const ground = tiles("Ground", [1, 2, 2, 2]);

    it("that say collision count beside collides, unless a thing denies it", async () => {
      const things = [box(2), box(3, having({ collides: false }))];
      for (const layer of [
        objects("Collision", things),
        objects("ObjectsOnCollide", things),
        tiles("colliders", [0, 0, 2, 0]),
        { type: "group", name: "Collisions", layers: [objects("Desks", things)] },
      ])
        assert.equal(await cells(map([ground, layer], solid)), "#.#.");
    });

    it("that are only named like walls are a fallback, and are mentioned", async () => {
      const layers = [ground, tiles("Walls", [0, 0, 2, 0])];
      assert.equal(await cells(map(layers)), "..#.");
      assert.equal(await cells(map(layers, solid)), "#...");
      assert.match(await rule(map(layers, solid)), /left out: .*"Walls", which wallLayer/);
      assert.match(await rule(map(layers), "layer=Ground"), /left out: .*"Walls"/);
      assert.doesNotMatch(await rule(map([tiles("Walls", [1, 0, 0, 0])], solid)), /left out/);
    });

    it("join any other rule by wallLayer", async () => {
      const file = map([ground, objects("Trees", [box(2)]), tiles("Sea", [0, 0, 0, 3])], solid);
      for (const other of ["", "&property=collides", "&values=1", "&layer=Ground&values=1"])
        assert.equal(await cells(file, `wallLayer=trees&wallLayer=S*${other}`), "#.##");
      assert.equal(await cells(map(file.layers), "wallLayer=Trees"), "..#.");
      await isInvalid(load(file, "wallLayer=Tree"), /wallLayer: none is named "Tree"/);
      await isInvalid(load("#.\n.#\n", "wallLayer=a"), /wallLayer: is not an option/);
    });

    it("are mentioned for what they hold that blocks less than it seems to", async () => {
      const walls = tiles("Walls", [1, 0, 0, 0]);
      assert.match(await rule(map([walls], { tileheight: 32 })), /larger .* in "Walls"/);
      assert.match(await rule(map([walls], firstTile({ imagewidth: 40 }))), /larger/);
      assert.doesNotMatch(await rule(map([walls], { tileheight: 32, tilerendersize: "grid" })), /larger/);
      assert.match(await rule(map([objects("Walls", [{ point: true }])])), /no area .* in "Walls"/);
      assert.match(await rule(map([walls, { type: "imagelayer", name: "Collision" }])), /image layers .*"Collision"/);
      assert.match(await rule(map([walls], firstTile(having({ solid: true })))), /not used: "solid"/);
      const broken = form(JSON.stringify(map([walls], { source: "a.tsx" })), { "a.tsx": "<tileset" });
      assert.equal(await cells(broken, "layer=Walls"), "#...");
    });

    it("say so when nothing matches", async () => {
      const unused = { tiles: [{ id: 9, ...having({ collides: true, c: 2, e: "east" }) }] };
      for (const query of ["property=collides", "values=7", "costProperty=c", "exitsProperty=e"])
        assert.match(await rule(map([ground], unused), query), /nothing in the map matches/);
      assert.match(await rule(map([tiles("Walls", [0, 0, 0, 0])])), /nothing in the map matches/);
      assert.match(await rule("0,2\n2,0\n", "values=1"), /nothing in the map matches/);
      assert.doesNotMatch(await rule(map([ground], solid)), /nothing/);
    });
  });

  describe("Tiled properties", () => {
    it("give an object one class: its own, its template's or its tile's", async () => {
      const on = (col, more) => box(col, { y: 16, ...more });
      const things = [
        on(0, { gid: 1, type: "" }),
        on(1, { gid: 1, class: "Door" }),
        box(2, { template: "wall.tx", type: "Door" }),
        on(3, { gid: 1, template: "door.tj" }),
      ];
      const file = form(JSON.stringify(map([objects("a", things)], firstTile({ type: "Wall" }))), {
        "wall.tx": '<template><object type="Wall"/></template>',
        "door.tj": '{"type":"template","object":{"type":"Door"}}',
      });
      assert.equal(await cells(file, "property=Wall"), "#...");
      assert.equal(await cells(file, "property=Door"), ".###");
    });

    it("are found among the members of classes", async () => {
      const body = { physics: { collides: true, drag: 3 } };
      const inJson = map([tiles("a", [0, 1, 2, 0])], firstTile(having({ body })));
      const nest = (name, inside) =>
        `<properties><property name="${name}" type="class">${inside}</property></properties>`;
      const members = `<properties><property name="collides" type="bool" value="true"/>
        <property name="drag" type="int" value="3"/></properties>`;
      const inXml = xml(`<objectgroup><object x="16" width="16" height="16">
        ${nest("body", nest("physics", members))}</object></objectgroup>`);
      for (const file of [inJson, inXml]) {
        for (const query of ["", "property=physics.collides", "property=Body.Physics.Collides"])
          assert.equal(await cells(file, query), ".#..");
        assert.equal(await cells(file, "values=9&costProperty=physics.drag"), ".(3)..");
        await isInvalid(load(file, "property=physics"), /name a member.*"body.physics.collides"/);
        await isInvalid(load(file, "property=other.collides"), /nothing has/);
      }
    });

    it("reach tiles from their tileset", async () => {
      const layers = [tiles("a", [0, 1, 2, 0]), objects("b", [box(3, { y: 16, gid: 2 })])];
      const set = { ...having({ collides: true }), ...firstTile(having({ collides: false })) };
      assert.equal(await cells(map(layers, set)), "..##");
      assert.equal(await cells(map(layers, { class: "Rock" }), "property=Rock"), ".###");
      const file = form(JSON.stringify(map(layers, { source: "a.tsx" })), {
        "a.tsx": `<tileset tilewidth="16"><properties><property name="collides" value="true"/>
          </properties></tileset>`,
      });
      assert.equal(await cells(file, "property=collides"), ".###");
    });
  });

  describe("thin walls", () => {
    const fenced = (list, more) => map([objects("Collision", list)], {}, { width: 3, height: 2, ...more });

    it("leave a lane open between them, in a grid with no edits behind it", async () => {
      const fences = [16, 48].map((y) => line([0, y], [96, y]));
      await daemon.rest("DeleteGrid", { grid: "imported" }).catch(() => undefined);
      const reply = await load(fenced(fences, { width: 6, height: 4 }), "bake");
      assert.deepEqual([reply.walls, reply.revision, reply.baked], [0, 1, true]);
      assert.match(reply.rule, /thin walls/);
      const from = { col: 0, row: 1 };
      const status = async (to) => (await daemon.rest("FindPath", { grid: "imported", from, to })).status;
      assert.equal(await status({ col: 5, row: 2 }), "FOUND");
      assert.equal(await status({ col: 0, row: 0 }), "UNREACHABLE");
    });

    it("shut the sides that a roughly drawn walk along the edges passes", async () => {
      const random = seeded(22);
      for (let round = 0; round < 30; round++) {
        const wanted = Array(16).fill(15);
        const corners = [[random(5), random(5)]];
        for (let step = 0; step < 8; step++) {
          const [from, axis] = [corners.at(-1), random(2)];
          const to = from.with(axis, from[axis] + 2 * random(2) - 1);
          const [col, row] = [Math.min(from[0], to[0]), Math.min(from[1], to[1])];
          corners.push(to);
          if (col < axis || row < 1 - axis || col > 3 || row > 3) continue;
          wanted[row * 4 + col] &= ~(axis ? WEST : NORTH);
          wanted[row * 4 + col - (axis ? 1 : 4)] &= ~(axis ? EAST : SOUTH);
        }
        const rough = corners.map((corner) => corner.map((at) => at * 16 + random(4) - 1.5));
        assert.deepEqual(await exits(fenced([line(...rough)], { width: 4, height: 4 })), wanted);
      }
    });

    it("come from turned objects, templates and collision shapes too", async () => {
      const wanted = [15 - SOUTH, 15, 15, 15 - NORTH, 15, 15];
      const turned = { ...line([0, 0], [0, -16]), y: 16, rotation: 90 };
      assert.deepEqual(await exits(fenced([turned])), wanted);
      const templated = form(JSON.stringify(fenced([{ template: "a.tx", y: 16 }])), {
        "a.tx": '<template><object><polyline points="0,0 16,0"/></object></template>',
      });
      assert.deepEqual(await exits(templated), wanted);
      const set = firstTile({ objectgroup: objects("", [line([0, 0], [16, 0])]) });
      const shaped = map([tiles("a", [DOWN + 1, 0, 0, 0, 0, 0])], set, { width: 3, height: 2 });
      assert.deepEqual(await exits(shaped), wanted);
    });

    it("are only the parts of a line that follow an edge, and never a road", async () => {
      const bent = fenced([line([0, 16], [32, 16], [48, 0])]);
      assert.equal(await cells(bent), "..#/...");
      assert.equal(await cells(bent, "invert"), ".../..#");
    });
  });

  describe("one-way cells", () => {
    const ledges = (value, layers, more) => map(layers, firstTile(having({ exits: value })), more);
    const query = "exitsProperty=exits";

    it("take their sides from a property", async () => {
      const spellings = [["SOUTH", SOUTH], ["left, Up", WEST + NORTH], [3, 3], ["none", 0], ["", 15]];
      const layers = [tiles("a", [2, 1, 0, 0])];
      for (const [value, sides] of spellings)
        assert.deepEqual(await exits(ledges(value, layers), query), [15, sides, 15, 15]);
      for (const value of ["sideways", 16, true])
        await isInvalid(load(ledges(value, layers), query), /exitsProperty: .*not a list of EAST/);
      await isInvalid(load(ledges(1, layers), "exitsProperty=exit"), /nothing has "exit"/);
    });

    it("flip and turn with their tile", async () => {
      const flipped = [tiles("a", [1, ACROSS + 1, DIAGONAL + 1, DIAGONAL + DOWN + 1])];
      assert.deepEqual(await exits(ledges("east", flipped), query), [EAST, WEST, SOUTH, NORTH]);
      const isometric = { orientation: "isometric", tilewidth: 32 };
      assert.deepEqual(await exits(ledges("east", flipped, isometric), query), [EAST, SOUTH, EAST, NORTH]);
      const things = [box(0, { gid: 1, rotation: 90 }), box(1, { gid: ACROSS + 1, y: 16 }), box(2, having({ exits: "north" }))];
      assert.deepEqual(await exits(ledges("east", [objects("a", things)]), query), [SOUTH, WEST, NORTH, 15]);
    });
  });

  describe("LDtk", () => {
    const layer = (__identifier, __type, more) => ({
      ...{ __identifier, __type, __cWid: 4, __cHei: 1, __gridSize: 8, ...more },
    });
    const project = (layerInstances, defs, more) => ({
      ...{ jsonVersion: "1.5.3", defs, levels: [{ pxWid: 32, pxHei: 8, layerInstances }], ...more },
    });
    const intGridValues = [
      { value: 1, identifier: "dirt", groupUid: 1 },
      { value: 2, identifier: "ladder", groupUid: 0 },
      { value: 3, identifier: "stone", groupUid: 1 },
    ];
    const grouped = (identifier, group, ...others) =>
      project([layer(identifier, "IntGrid", { intGridCsv: [1, 2, 3, 0] }), ...others], {
        layers: [{ identifier, intGridValues, intGridValuesGroups: [{ uid: 1, identifier: group }] }],
      });

    it("blocks only a value group that is named like walls", async () => {
      for (const name of ["Collisions", "Terrain"]) {
        assert.equal(await cells(grouped(name, "walls")), "#.#.");
        assert.match(await rule(grouped(name, "walls")), /values that do not: "ladder"/);
      }
      assert.equal(await cells(grouped("Terrain", "earth"), "property=Earth"), "#.#.");
      assert.equal(await cells(grouped("Collisions", "walls"), "layer=Collisions"), "###.");
      assert.match(await rule(grouped("Collisions", null)), /block: "dirt", "ladder", "stone"/);
    });

    it("finds tiles by their enum tags", async () => {
      const placed = [7, 3, 5].map((t, col) => ({ t, px: [8 * col, 0] }));
      const enumTags = [
        { enumValueId: "Solid", tileIds: [7, 5] },
        { enumValueId: "Water", tileIds: [3] },
        { enumValueId: "Lava", tileIds: [] },
      ];
      const defs = { tilesets: [{ uid: 1 }, { uid: 2, tileGridSize: 16, enumTags }] };
      for (const [type, more] of [
        ["Tiles", { gridTiles: placed }],
        ["AutoLayer", { autoLayerTiles: placed }],
        ["IntGrid", { autoLayerTiles: placed, intGridCsv: [0, 0, 0, 1] }],
      ]) {
        const file = project([layer("Art", type, { __tilesetDefUid: 2, ...more })], defs);
        assert.equal(await cells(file, "property=water"), ".#..");
        assert.equal(await cells(file), "#.#.");
        assert.match(await rule(file), /larger than the grid's/);
        assert.match(await rule(file, "property=Lava"), /nothing in the map matches.*"Solid"/);
      }
    });

    it("mentions other layers, joins them, and says that linear levels were joined", async () => {
      const art = layer("Obstacles", "Tiles", { gridTiles: [{ px: [24, 0] }] });
      const file = grouped("Collisions", "walls", art);
      assert.match(await rule(file), /left out: .*"Obstacles"/);
      assert.equal(await cells(file, "wallLayer=Obstacles"), "#.##");
      assert.equal(await cells(file, "wallLayer=Obstacles&values=2"), ".#.#");
      const linear = { ...file, worldLayout: "LinearVertical" };
      assert.doesNotMatch(await rule(linear), /joined/);
      linear.levels = [...file.levels, ...file.levels];
      assert.match(await rule(linear), /2 levels of its linear layout are joined/);
    });
  });
});
