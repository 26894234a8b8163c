import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { deflateSync, gzipSync } from "node:zlib";
import { base64, fails, isInvalid, transports } from "./support/client.mjs";
import { sharedDaemon } from "./support/daemon.mjs";
import { KEEP, drawn, fixture, form, importing } from "./support/import.mjs";
import { seeded } from "./support/maps.mjs";

const xml = (body, attributes = 'width="3" height="2"') =>
  `<map tilewidth="10" tileheight="10" ${attributes}>${body}</map>`;
const json = (layers, more) => ({
  ...{ type: "map", width: 3, height: 2, tilewidth: 10, tileheight: 10, layers },
  ...more,
});
const tiles = (name, data, more) => ({
  type: "tilelayer",
  name,
  width: 3,
  height: 2,
  data,
  ...more,
});
const objects = (list, more) => ({ type: "objectgroup", name: "Walls", objects: list, ...more });
const packed = (gids) => Buffer.from(new Uint32Array(gids).buffer);
const collides = (value) => [{ name: "collides", value }];

// A frame with one uncompressed block.
function zstdSync(data) {
  const block = (data.length << 3) | 1;
  return Buffer.from([0x28, 0xb5, 0x2f, 0xfd, 0x20, data.length, block, block >> 8, 0, ...data]);
}

describe("importing Tiled maps", () => {
  const daemon = sharedDaemon(["--max-import", "16M"]);
  const { load, cells } = importing(daemon);
  const parts = {
    "stone.tsx": fixture("parts/stone.tsx"),
    "pillar.tx": fixture("parts/pillar.tx"),
  };
  const keep = form(fixture("keep.tmx"), parts);

  it("says which format and rule it used, and counts the walls", async () => {
    const { format, rule, walls, cellSize } = await load(fixture("keep.tmj"));
    assert.deepEqual([format, walls, cellSize], ["Tiled", 16, 16]);
    assert.match(rule, /marked "collides"/);
    assert.equal((await daemon.rest("GetGrid", { grid: "imported" })).rule, undefined);
  });

  it("reads every encoding, in XML and in JSON", async () => {
    const gids = [1, 0, 0, 0, 7, 0x80000001];
    const layer = (data) => xml(`<layer name="Walls" width="3" height="2">${data}</layer>`);
    const files = [
      layer(
        `<data>${gids.map((gid) => (gid ? `<tile gid="${gid}"/>` : "<tile/>")).join("\n")}</data>`,
      ),
      layer(`<data encoding="csv">\r\n${gids.join(",\r\n")}\r\n</data>`),
      json([tiles("Walls", gids)]),
    ];
    const packers = { "": (data) => data, zlib: deflateSync, gzip: gzipSync, zstd: zstdSync };
    for (const [compression, pack] of Object.entries(packers)) {
      const data = pack(packed(gids)).toString("base64");
      files.push(layer(`<data encoding="base64" compression="${compression}">\n ${data}\n</data>`));
      files.push(json([tiles("Walls", data, { encoding: "base64", compression })]));
    }
    for (const file of files) assert.equal(await cells(file), "#../.##");
  });

  it("gives flipped tiles their own ids", async () => {
    const map = json([tiles("a", [2, 0x80000002, 0x40000002, 0x20000002, 0xf0000002, 0x80000001])]);
    assert.equal(await cells(map, "values=2"), "###/##.");
  });

  it("covers the chunks of all layers of an infinite map, whatever size it declares", async () => {
    const chunk = (x, y, data) => ({ x, y, width: 2, height: 1, data });
    const layers = [
      { type: "tilelayer", name: "Solid", chunks: [chunk(-2, 0, [0, 1]), chunk(0, 0, [1, 0])] },
      { type: "tilelayer", name: "Sky", chunks: [chunk(2, -1, [1, 1])] },
      { type: "tilelayer", name: "Empty", width: 50, height: 50, chunks: [] },
    ];
    const map = json(layers, { infinite: true });
    assert.equal(await cells(map), "....../.##...");
    assert.deepEqual((await load(map)).firstCell, { col: -2, row: -1 });
  });

  it("picks layers by name, path, group and pattern, and shifts them by their offsets", async () => {
    const inner = tiles("Rocks", [1, 0, 0, 0, 0, 0], { offsety: 10 });
    const map = json([
      { type: "group", name: "Near", offsetx: 10, layers: [inner] },
      tiles("Trees", [1, 0, 0, 0, 0, 0]),
      tiles("Between", [0, 1, 0, 0, 0, 0], { offsetx: 5 }),
    ]);
    for (const layer of ["Rocks", "near/rocks", "Near", "*/R*s"])
      assert.equal(await cells(map, `layer=${layer}`), ".../.#.");
    assert.equal(await cells(map, "layer=Rocks&layer=Trees&invert"), ".##/#.#");
    assert.equal(await cells(map, "layer=Between"), ".##/...");
    await isInvalid(
      load(map, "layer=Trees&layer=Rock"),
      /"Rock"; its layers are "Near\/Rocks", "Trees"/,
    );
    await isInvalid(load(map), /give layer, property or values.*"Trees".*Properties: none/);
  });

  it("takes whole words in a layer's name for a sign of walls", async () => {
    const named = (name) => json([tiles(name, [1, 0, 0, 0, 0, 0])]);
    for (const name of ["COLLISION", "outerWalls2", "solid_ground"])
      assert.equal(await cells(named(name)), "#../...");
    for (const name of ["Wallpaper", "No collision"])
      await isInvalid(load(named(name)), /give layer/);
  });

  it("reads old and new properties, and classes", async () => {
    const forms = [
      {
        tiles: [
          { id: 1, properties: collides(true) },
          { id: 0, properties: collides(false) },
        ],
      },
      { tileproperties: { 1: { collides: "true" }, 0: { collides: "false" } } },
      { tiles: { 1: { type: "collides" } }, tileproperties: { 1: { other: 1 } } },
      { tiles: [{ id: 1, class: "Collides" }] },
    ];
    for (const set of forms) {
      const map = json([tiles("a", [5, 6, 7, 2, 0, 6])], { tilesets: [{ firstgid: 5, ...set }] });
      assert.equal(await cells(map), ".#./..#");
      await isInvalid(load(map, "property=colides"), /nothing has "colides".*"collides"/i);
    }
  });

  it("takes tilesets and templates as a form, or as a list on any transport", async () => {
    assert.equal(await cells(keep), KEEP);
    assert.equal(await cells(keep, "property=Masonry"), KEEP);
    assert.equal(await cells(keep, "values=2"), KEEP);
    const files = Object.entries(parts).map(([name, data]) => ({
      name: `parts/${name}`,
      data: data.toString("base64"),
    }));
    for (const transport of transports.filter((each) => each !== "rest")) {
      const data = fixture("keep.tmx").toString("base64");
      await daemon[transport]("ImportGrid", { grid: transport, data, files });
      assert.equal(await drawn(daemon, transport), KEEP);
    }
  });

  it("asks for a file only when the rule needs it, and never looks on disk", async () => {
    const map = fixture("keep.tmx").toString();
    await isInvalid(load(map), /needs the file "parts\//);
    await isInvalid(load(map, "layer=Ground&property=collides"), /"parts\/stone.tsx"/);
    await isInvalid(load(map, "layer=Props"), /"parts\/pillar.tx"/);
    await isInvalid(
      load(map.replace("parts/", "tests/maps/parts/"), "layer=Ground&property=collides"),
      /not sent/,
    );
    assert.equal(await cells(map, "layer=Ground&values=3"), "....../....../.##.../......");
    assert.match((await load(map.replace("Ground", "Walls"))).rule, /stone.tsx" was not sent/);
    const twins = form(map, { "a/stone.tsx": "", "b/stone.tsx": "" });
    await isInvalid(load(twins), /several of the files/);
    await isInvalid(load(form(map, { "stone.tsx": "<tileset" })), /stone.tsx: invalid XML/);
    const field = '--xyz\r\nContent-Disposition: form-data; name="layer"\r\n\r\nGround\r\n';
    await isInvalid(load(field + keep), /"layer" is not a file; options go in the URL/);
    await isInvalid(load(keep.subarray(0, -20)), /multipart body is cut short/);
  });

  it("does not read one file as two tilesets of the same name", async () => {
    const tilesets = ["wood", "cave"].map((folder, i) => ({
      firstgid: i + 1,
      source: `${folder}/set.tsj`,
    }));
    const map = JSON.stringify(json([tiles("a", [1, 2, 0, 0, 0, 0])], { tilesets }));
    const set = (value) =>
      JSON.stringify({ tilewidth: 10, tiles: [{ id: 0, properties: collides(value) }] });
    const wood = { "wood/set.tsj": set(true) };
    assert.equal(await cells(form(map, { ...wood, "cave/set.tsj": set(false) })), "#../...");
    await isInvalid(load(form(map, wood)), /needs the file "cave\/set.tsj"/);
    await isInvalid(load(form(map, { "set.tsj": set(true) })), /several of its tilesets/);
  });

  it("takes costs from a property, upper layers first", async () => {
    assert.equal(await cells(keep, "costProperty=slowness"), "######/#..#.#/#(2.5)(2.5)..#/##.###");
    const costing = (...costs) => ({
      tilesets: [
        {
          firstgid: 1,
          tiles: costs.map((value, id) => ({ id, properties: [{ name: "c", value }] })),
        },
      ],
    });
    const layers = [tiles("water", [1, 1, 1, 0, 0, 0]), tiles("bridge", [0, 2, 0, 0, 0, 0])];
    assert.equal(await cells(json(layers, costing(0, 3)), "costProperty=c"), "#(3)#/...");
    await isInvalid(load(json(layers, costing(-1)), "costProperty=c"), /a cost is 0.*not -1/);
    await isInvalid(load(json(layers, costing(1)), "costProperty=d"), /nothing has "d"/);
  });

  it("finds walls by name among the layers that are picked for their costs", async () => {
    const mud = tiles("Mud", [1, 0, 0, 0, 0, 0], { properties: [{ name: "c", value: 3 }] });
    const map = json([mud, tiles("Walls", [0, 1, 0, 0, 0, 0])]);
    assert.equal(await cells(map, "costProperty=c&layer=Mud&layer=Walls"), "(3)#./...");
    assert.equal(await cells(map, "costProperty=c&layer=Mud"), "(3)../...");
  });

  it("paints objects as an edit paints the same shapes", async () => {
    const random = seeded(8);
    const pixels = () => random(28) * 5 - 10;
    for (let round = 0; round < 60; round++) {
      const [x, y, width, height] = [pixels(), pixels(), pixels() + 15, pixels() + 15];
      const rotation = round % 2 ? random(720) - 360 : 90 * (round % 8);
      const [cos, sin] = [Math.cos, Math.sin].map((f) => f((rotation * Math.PI) / 180));
      const turn = (p) => [x + p.x * cos - p.y * sin, y + p.x * sin + p.y * cos];
      const loose = () => ({ x: pixels() + random(9) / 8, y: pixels() + random(9) / 8 });
      const polygon = Array.from({ length: 5 }, loose);
      const box = [0, 1, 3, 2].map((i) => ({ x: (i & 1) * width, y: (i >> 1) * height }));
      const [cx, cy] = turn({ x: width / 2, y: width / 2 });
      const [object, shape] = [
        [{ width, height }, { polygon: { points: box.flatMap(turn) } }],
        [{ polygon }, { polygon: { points: polygon.flatMap(turn) } }],
        [{ width, height: width, ellipse: true }, { circle: { x: cx, y: cy, radius: width / 2 } }],
      ][round % 3];
      const grid = await daemon.grid("", { cols: 12, rows: 12, cellSize: 10 });
      await grid.edit({ set: { shape } });
      const map = json([objects([{ x, y, rotation, ...object }])], { width: 12, height: 12 });
      assert.equal(await cells(map), await drawn(daemon, grid.name), JSON.stringify(map));
    }
  });

  it("paints ellipses, lines and tile objects, but not points or text", async () => {
    const paint = (body) =>
      cells(xml(`<objectgroup name="walls">${body}</objectgroup>`, 'width="8" height="4"'));
    assert.equal(
      await paint('<object x="-40" width="120" height="80"><ellipse/></object>'),
      "######../########/########/########",
    );
    assert.equal(
      await paint('<object x="5" y="5"><polyline points="0,0 30,0 30,25"/></object>'),
      "####..../...#..../...#..../........",
    );
    assert.equal(
      await paint(`<object gid="1" x="10" y="20" width="20" height="10"/><object x="5" y="5"><point/></object>
        <object width="80" height="40"><text>hello</text></object>`),
      "......../.##...../......../........",
    );
  });

  it("puts a tile object where its tileset has it drawn", async () => {
    const paint = (set, object, attributes = 'tilewidth="10"') =>
      cells(
        `<map width="4" height="3" tileheight="10" ${attributes}><tileset firstgid="1" ${set}</tileset>
        <objectgroup name="Walls"><object gid="1" ${object}/></objectgroup></map>`,
      );
    const [large, at] = ['tilewidth="20" tileheight="20"', 'x="10" y="20"'];
    assert.equal(await paint(`${large}>`, at), ".##./.##./....");
    assert.equal(await paint(`${large}>`, `${at} width="0" height="0"`), ".##./.##./....");
    assert.equal(
      await paint(`${large}><tile id="0"><image width="30" height="10"/></tile>`, at),
      "..../.###/....",
    );
    assert.equal(
      await paint(`${large}><tileoffset x="-20" y="20"/>`, `${at} width="10" height="10"`),
      "..../..../#...",
    );
    assert.equal(
      await paint(`${large} fillmode="preserve-aspect-fit">`, `${at} width="30" height="10"`),
      "..../..#./....",
    );
    const isometric = 'tilewidth="20" orientation="isometric"';
    assert.equal(await paint(">", at, isometric), "..../#.../....");
    assert.equal(await paint('objectalignment="top">', at, isometric), "..../..../.#..");
    await isInvalid(paint('source="props.tsx">', at), /needs the file "props.tsx"/);
  });

  it("reads an isometric map in tile coordinates", async () => {
    const layers = [
      objects([{ x: 10, y: 0, width: 20, height: 10 }]),
      tiles("Solid", [1, 0, 0, 0, 0, 0], { offsetx: -10, offsety: 5 }),
    ];
    const map = json(layers, { orientation: "isometric", tilewidth: 20 });
    assert.equal(await cells(map), ".##/#..");
    assert.equal((await load(map)).cellSize, 10);
  });

  describe("collision shapes", () => {
    const [across, down, diagonal] = [0x80000000, 0x40000000, 0x20000000];
    const set = (shapes, more, tile) => ({
      tilesets: [
        {
          ...{ firstgid: 1, tilewidth: 10, tileheight: 10, ...more },
          tiles: [{ id: 0, objectgroup: { type: "objectgroup", objects: shapes }, ...tile }],
        },
      ],
    });
    const ground = tiles("Ground", [2, 2, 2, 2, 1, 2]);
    const post = { x: 4, y: 4, width: 2, height: 2 };
    const large = { tilewidth: 20, tileheight: 20 };
    const corner = [{ x: 12, y: 2, width: 6, height: 6 }];

    it("are the walls where no other convention fits, or when they are asked for", async () => {
      assert.equal(await cells(json([ground], set([post]))), ".../.#.");
      const map = json([ground, tiles("Walls", [2, 0, 0, 0, 0, 0])], set([post]));
      assert.equal(await cells(map), "#../...");
      assert.match((await load(map)).rule, /property=collisionShapes would read/);
      assert.equal(await cells(map, "property=collisionShapes"), ".../.#.");
      assert.equal(await cells(map, "property=collisionShapes&layer=Walls"), ".../...");
      await isInvalid(load(json([ground]), "property=collisionShapes"), /nothing has/);
      await isInvalid(load(json([ground], set([{ point: true }]))), /give layer/);
    });

    it("have properties and classes of their own", async () => {
      const sensor = { x: -10, y: 0, width: 30, height: 10, properties: collides(false) };
      const mud = { ...post, y: -6, type: "Mud", properties: [{ name: "c", value: 4 }] };
      assert.equal(await cells(json([ground], set([post, sensor]))), ".../.#.");
      assert.equal(await cells(json([ground], set([post, mud])), "property=mud"), ".#./...");
      mud.properties.push(...collides(false));
      assert.equal(await cells(json([ground], set([post, mud])), "costProperty=c"), ".(4)./.#.");
      const roof = tiles("Roof", [1, 0, 0, 0, 0, 0], { properties: collides(false) });
      assert.equal(await cells(json([ground, roof], set([post]))), ".../.#.");
    });

    it("stay in their tile when they only spill over its edge", async () => {
      const rough = { x: -0.4, y: -0.3, width: 11, height: 10.5 };
      assert.equal(await cells(json([ground], set([rough]))), ".../.#.");
      assert.equal(await cells(json([ground], set([{ width: 20, height: 5 }]))), ".../.##");
    });

    it("fit a forest of round shapes under the cap", async () => {
      const size = { width: 64, height: 64 };
      const forest = tiles("a", Array(64 * 64).fill(1), size);
      const map = json([forest], { ...size, ...set([{ ...post, ellipse: true }]) });
      assert.equal((await load(map)).walls, 64 * 64);
    });

    it("follow the image of a tile in a layer", async () => {
      const paint = (flips, more) =>
        cells(json([tiles("a", [0, 0, 0, flips + 1, 0, 0])], set(corner, { ...large, ...more })));
      assert.equal(await paint(0), ".#./...");
      assert.equal(await paint(across), "#../...");
      assert.equal(await paint(down), ".../.#.");
      assert.equal(await paint(diagonal), ".../#..");
      assert.equal(await paint(diagonal + across), ".../.#.");
      assert.equal(await paint(diagonal + down, { tilewidth: 30, tileheight: 10 }), "#../...");
      assert.equal(await paint(0, { tileoffset: { x: 10, y: 10 } }), ".../..#");
      assert.equal(await paint(0, { tilerendersize: "grid" }), ".../#..");
    });

    it("follow the image of a tile object", async () => {
      const paint = (more) =>
        cells(json([objects([{ gid: 1, y: 20, ...more }], { name: "a" })], set(corner, large)));
      assert.equal(await paint({}), ".#./...");
      assert.equal(await paint({ gid: across + 1 }), "#../...");
      assert.equal(await paint({ width: 40, height: 10 }), ".../..#");
      assert.equal(await paint({ y: 0, rotation: 90 }), ".../.#.");
    });

    it("are read from XML, and on the diamond of an isometric tileset", async () => {
      const tileset = `<tileset tilewidth="20" tileheight="40">
        <grid orientation="isometric" width="20" height="10"/>
        <tile id="0"><objectgroup><object width="20" height="10"/></objectgroup></tile></tileset>`;
      const map = `<map orientation="isometric" width="3" height="2" tilewidth="20" tileheight="10">
        <tileset firstgid="1" source="blocks.tsx"/>
        <layer name="a"><data encoding="csv">0,0,0,0,1,0</data></layer></map>`;
      assert.equal(await cells(form(map, { "blocks.tsx": tileset })), ".../.##");
    });
  });

  it("refuses staggered maps and oblong tiles", async () => {
    const layers = [tiles("Walls", [1, 0, 0, 0, 0, 0])];
    await isInvalid(load(json(layers, { orientation: "staggered" })), /it is staggered/);
    await isInvalid(load(json(layers, { tilewidth: 20 })), /20 by 10, not square; give cellSize/);
    assert.equal(await cells(json(layers, { tilewidth: 20 }), "cellSize=1"), "#../...");
  });

  it("refuses damaged data and bombs", async () => {
    const zipped = (data, more) =>
      tiles("Walls", data.toString("base64"), { encoding: "base64", compression: "zlib", ...more });
    const bomb = deflateSync(Buffer.alloc(4 << 20));
    const bad = [
      [json([zipped(bomb)]), /more than its 6 cells/],
      [
        json([zipped(zstdSync(packed(Array(7).fill(1))), { compression: "zstd" })]),
        /more than its 6/,
      ],
      [json([zipped(deflateSync(packed([1])))]), /cut short, at 1 of 6/],
      [json([zipped(bomb.subarray(0, 4))]), /cut short/],
      [json([tiles("Walls", [1, 2])]), /layer "Walls": has 2 cells, but its size makes 6/],
      [json([tiles("Walls", [1, -2])]), /cell 1 is "-2"/],
      [
        json([tiles("Walls", base64(packed([1])), { encoding: "base64", compression: "lz4" })]),
        /"lz4"/,
      ],
      [json([], { width: 1e5 }), /100000 by 2 cells/],
      [json([], { width: "wide" }), /"width" is not a number/],
      [`<!DOCTYPE map [<!ENTITY a "aaaa"><!ENTITY b "&a;&a;">]>${xml("&b;")}`, /declares entities/],
      [xml("<group>".repeat(100)), /nests more than 32/],
      [parts["stone.tsx"], /a tileset or a template; send the map first/],
    ];
    for (const [file, message] of bad) await isInvalid(load(file), message);
    const size = { width: 1024, height: 1024 };
    const huge = { width: 1e4, height: 1e4 };
    for (const layers of [Array(5).fill(zipped(bomb, size)), [objects(Array(20).fill(huge))]])
      await fails(load(json(layers, size)), "resource_exhausted", /--max-import/);
  });
});
