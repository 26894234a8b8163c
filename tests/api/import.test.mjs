import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { cpSync, existsSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { describe, it } from "node:test";
import { fails, floats, isInvalid } from "./support/client.mjs";
import { launch, sharedDaemon, temporaryDirectory, withDaemon } from "./support/daemon.mjs";
import { KEEP, drawn, fixture, fixtures, form, importing } from "./support/import.mjs";
import { seeded } from "./support/maps.mjs";
import { writePng } from "./support/png.mjs";
import { root } from "./support/schema.mjs";

const TEXT_FIXTURES = { tmj: "", ldtk: "", map: "", txt: "", csv: "values=1", json: "values=1" };

describe("importing maps", () => {
  const daemon = sharedDaemon(["--max-import", "16M"]);
  const { load, cells } = importing(daemon);

  it("loads the same map from every format, however it was saved", async () => {
    const utf16 = (text) => Buffer.from(`\ufeff${text}`, "utf16le");
    const resaves = [
      (text) => text,
      (text) => `\ufeff${text}`,
      (text) => text.replaceAll("\n", "\r\n"),
      (text) => text.replaceAll("\n", "\r"),
      (text) => `\n\n${text.replaceAll("\n", "  \n\n")}`,
      (text) => text.trimEnd(),
      utf16,
      (text) => utf16(text).swap16(),
    ];
    const parts = {
      "stone.tsx": fixture("parts/stone.tsx"),
      "pillar.tx": fixture("parts/pillar.tx"),
    };
    for (const resave of resaves) {
      for (const [extension, query] of Object.entries(TEXT_FIXTURES))
        assert.equal(
          await cells(resave(`${fixture(`keep.${extension}`)}`), query),
          KEEP,
          extension,
        );
      assert.equal(await cells(form(resave(`${fixture("keep.tmx")}`), parts)), KEEP);
    }
    assert.equal(await cells(fixture("keep.png")), KEEP);
  });

  it("refuses every cut of a structured file, and survives damage to any file", async () => {
    const random = seeded(3);
    for (const extension of ["tmx", "png", ...Object.keys(TEXT_FIXTURES)]) {
      const file = fixture(`keep.${extension}`);
      const query = extension === "tmx" ? "layer=Ground" : TEXT_FIXTURES[extension];
      for (let size = 0; size < file.length - 1 && !["txt", "csv"].includes(extension); size += 7)
        await isInvalid(load(file.subarray(0, size), query), /./);
      for (let round = 0; round < 40; round++) {
        const damaged = Buffer.from(file);
        damaged[random(file.length)] = file[random(file.length)];
        await load(damaged, query).catch((error) => assert.equal(error.code, "invalid_argument"));
      }
    }
  });

  it("refuses options that the format has no use for", async () => {
    await isInvalid(load(fixture("keep.png"), "layer=a"), /PNG map: layer: is not an option/);
    await isInvalid(load(fixture("keep.tmj"), "level=a"), /level: is not an option/);
    await isInvalid(load(fixture("keep.csv"), "values=3-1"), /values: expected whole numbers/);
    await isInvalid(load("PK\x03\x04\0"), /a ZIP archive or a workbook/);
    await load(fixture("keep.txt"));
    const { data } = await daemon.stream("ExportGrid", { grid: "imported" });
    await isInvalid(load(Buffer.from(data, "base64")), /a snapshot; send it to RestoreGrid/);
  });

  it("says how to send a file that was sent wrongly, or is a model of another format", async () => {
    const stripped = fixture("keep.png").filter((byte) => ![0, 10, 13].includes(byte));
    await isInvalid(load(stripped), /PNG map: it was sent as text; with curl, use --data-binary/);
    for (const name of ["keep.tmj", "../maps/level 1.PNG", "./1.csv"])
      await isInvalid(load(name), /a file's name, not its contents; with curl, put @/);
    await isInvalid(load("keep.doc"), /not a map/);
    await isInvalid(load("Kaydara FBX Binary  \0\x1a\0"), /an FBX model; export it as glTF/);
    await isInvalid(load("; FBX 7.4.0 project file\nObjects:  {\n}\n"), /an FBX model/);
    await isInvalid(load("BLENDER-v402\0"), /a Blender file; export it as glTF/);
  });

  it("reads XML as it is declared, and names what it cannot decode", async () => {
    const map = (encoding) => `<?xml version="1.0" encoding="${encoding}"?>
      <map width="2" height="1" tilewidth="1" tileheight="1">
      <layer name="Forêt"><data encoding="csv">1,0</data></layer></map>`;
    const utf16 = Buffer.from(`\ufeff${map("UTF-16")}`, "utf16le");
    for (const file of [map("UTF-8"), Buffer.from(map("ISO-8859-1"), "latin1"), utf16])
      assert.equal(await cells(file, "layer=Forêt"), "#.");
    const bad = [
      [Buffer.from(map("UTF-8"), "latin1"), /not UTF-8 text: line 3 has the byte 0xEA/],
      [map("windows-1252"), /declares an encoding/],
      [utf16.subarray(0, -1), /UTF-16 is damaged or cut short/],
      [Buffer.from("\ufeff#.\ud800\n.#\n", "utf16le"), /UTF-16 is damaged/],
      [Buffer.from("#.\n.#\n", "utf16le"), /not UTF-8 text: line 1 has the byte 0x00/],
      [Buffer.from('{\n"name":"é"}', "latin1"), /not UTF-8 text: line 2/],
    ];
    for (const [file, message] of bad) await isInvalid(load(file), message);
  });

  it("does not take a map behind a comment for a table", async () => {
    for (const before of ["// Level one\n", "/* one */ ", "# one\n", "var level = "])
      for (const name of ["keep.tmj", "keep.json", "keep.tmx"])
        await isInvalid(load(before + fixture(name)), /JSON or XML after a comment/);
    await isInvalid(load("```json\n[[0,1],\n[1,0]]\n```\n"), /JSON or XML after/);
  });

  it("takes a form's boundary from Content-Type", async () => {
    const body = `A preamble.\r\n${form(fixture("keep.txt"), {})}`.replace("Content-D", "X-A: b\r\n$&");
    const send = (type) =>
      daemon.json("POST", "/v1/grids/form/import", body, { "content-type": type });
    for (const type of ["multipart/form-data; boundary=xyz", 'Multipart/Form-Data; a=b; Boundary="xyz"']) {
      await send(type);
      assert.equal(await drawn(daemon, "form"), KEEP);
    }
    await isInvalid(send("multipart/form-data; boundary=abc"), /lacks the boundary "abc"/);
    await isInvalid(send(`multipart/form-data; boundary=${"x".repeat(71)}`), /over 70 bytes/);
  });

  it("says to percent-encode a raw character in the URL", async () => {
    await isInvalid(daemon.json("POST", "/v1/grids/a/import?layer=Forêt", ""), /percent-encode/);
  });

  describe("tables", () => {
    it("keeps the size of a sheet whose ground is blank", async () => {
      const sheets = [
        [",,,\n,1,1,\n,1,1,\n,,,\n", "values=1", "..../.##./.##./...."],
        [",1,1\n1,0,1\n1,1,1\n", "values=1", ".##/#.#/###"],
        ["1,1,\n1,1,1\n", "values=1", "##./###"],
        ["1,1,1\n,,\n1,1,1\n", "values=1", "###/.../###"],
        ["1,,\n1,,\n", "values=1", "#../#.."],
        [",#,#\n#,.,#\n", "", ".##/#.#"],
        [",,\n,0,\n,,\n", "costs", ".../.#./..."],
        [",,,\n,2,3,\n", "costs", "..../.(2)(3)."],
        ["2,3,\n3,2,\n", "costs", "(2)(3)/(3)(2)"],
      ];
      for (const [file, query, wanted] of sheets)
        for (const separator of ",;\t|")
          assert.equal(await cells(file.replaceAll(",", separator), query), wanted, file);
      await isInvalid(load(sheets[0][0]), /could mean several things/);
      await isInvalid(load("1,0,\n1,0,1\n", "costs"), /line 1: has a blank cell/);
      assert.match((await load(",,\n,0,1\n,1,0\n", "values=1")).rule, /margins, and were left out/);
    });

    it("asks what the numbers mean where 0 could be a wall or ground", async () => {
      for (const file of ["0,1\n5,0\n", "01\n50\n", "[[0,1],[5,0]]"]) {
        await isInvalid(load(file), /values=1 if 1 is a wall.*costs=true/);
        assert.equal(await cells(file, "values=1"), ".#/..");
        assert.equal(await cells(file, "values=1-9"), ".#/#.");
        assert.equal(await cells(file, "costs"), "#./(5)#");
      }
      await isInvalid(load("-1,3\n3,3\n"), /could mean several things/);
      assert.equal(await cells("-1,3\n3,3\n", "values=-1"), "#./..");
      assert.equal(await cells(",x,\nx,,2\n,,\n", "costs"), ".#./#.(2)/...");
      assert.equal(await cells("1,2\n3,1\n"), ".(2)/(3).");
      assert.equal(await cells("0;2,5\n1;1\n"), "#(2.5)/..");
    });

    it("reads what spreadsheets and libraries write", async () => {
      const files = [
        "0;1;0\n1;0;0\n",
        "0\t1\t0\t\n1\t0\t0\t\n",
        "0 1 0\n1  0 0\n",
        '"0","1","0"\n"1", "0", "0"\n',
        "sep=;\nLevel one;;\n;;\nA;B;C\n0;1;0\n;;\n1;0;0\n",
        ",0,1,0,\n,1,0,0,\n",
        "0.0,1.0,0.0\n1e0,0,0\n",
        "FALSE,TRUE,false\nTrue,FALSE,FALSE\n",
        ",1,\n1,,\n",
        ",X,\nx,,\n",
        "# a comment about it\n.#.\n#..\n",
        " # \n#\n",
        "[[false,true,false],[true,false,false]]",
        '[".#.","#.."]',
        '[[".","#",0],["#",".","."]]',
      ];
      for (const file of files) assert.equal(await cells(file, "values=1"), ".#./#..", file);
    });

    it("asks too where only walls have a symbol", async () => {
      for (const file of ["0,0,x\n0,x,0\n", "00#\n0#0\n", "3 3\n###\n# #\n###\n"])
        await isInvalid(load(file), /could mean several things/);
      assert.equal(await cells("00#\n0#0\n", "values=1"), "..#/.#.");
      assert.equal(await cells(".0#\n.2.\n"), ".##/.(2).");
    });

    it("keeps a row of spaces in a drawing, and asks about an empty line", async () => {
      for (const file of ["# #\n   \n# #\n", "\n# #\n \n# #\n\n", '["# #","   ","# #"]'])
        assert.equal(await cells(file), "#.#/.../#.#");
      await isInvalid(load("# #\n\n# #\n"), /line 2: is empty, and could be a row of ground/);
    });

    it("gives flipped tiles their own ids in the CSV that Tiled exports", async () => {
      const file = "5,-2147483643,1073741829\n-1,-536870907,-1610612732\n";
      assert.equal(await cells(file, "values=5"), "###/.#.");
      assert.equal(await cells(file, "values=0-999999999"), "###/.##");
    });

    it("does not look for numbered columns in JSON", async () => {
      assert.equal((await load("[[1,2,3,4],[1,1,1,1],[1,1,1,1]]")).walkable, 12);
    });

    it("does not take a gradient for numbered rows and columns", async () => {
      const six = [1, 2, 3, 4, 5, 6];
      const file = six.map((row) => six.map((col) => row + col - 1).join()).join("\n");
      assert.equal((await load(file)).walkable, 36);
    });

    it("names the line of what it cannot read", async () => {
      const bad = [
        ["0,1,0\n1,0\n", /line 2: has 2 cells, but the first row has 3/],
        ["0,1,0\n1,,0\n", /line 2: has a blank cell/],
        ["0,o,0\n1,0,0\n", /line 1: cell 2: "o" is not a number/],
        ["0;1,000\n1;1\n", /"1,000" is not a number/],
        ["1,20000\n1,1\n", /line 1: cell 2: a cost is 0/],
        ["0,1,2,3\n0,0,1,0\n1,1,0,0\n", /seems to number the columns/],
        ["0,1,2,3,4,5\n1,1,45,45,1,1\n1,1,1,1,1,1\n", /seems to number the columns/],
        [",A,B\n1,1,1\n2,1,0\n3,0,0\n4,1,1\n", /seems to number the rows/],
        ["0,1\n1,1\n2,0\n3,0\n4,1\n5,1\n", /seems to number the rows/],
        ["0,1,01,0,0", /--data-binary/],
        ["[0,1,0]", /one flat list/],
        ["[[0,1],{}]", /row 2: is not a list of cells/],
      ];
      for (const [file, message] of bad) await isInvalid(load(file, "costs"), message);
    });
  });

  describe("PNG", () => {
    const paint = (wall, ground) =>
      KEEP.split("/").map((row) => [...row].map((glyph) => (glyph === "#" ? wall : ground)));

    it("reads every colour type and depth, interlaced or not", async () => {
      const PLTE = [255, 255, 0, 0, 0, 200, 0, 0, 0];
      const kinds = [
        ...[1, 2, 4, 8, 16].map((depth) => [{ depth }, [2 ** (depth - 1) - 1], [2 ** (depth - 1)]]),
        [{ type: 2 }, [255, 0, 0], [0, 255, 0]],
        [{ type: 2, depth: 16 }, [255, 255, 255], [65280, 65280, 65280]],
        [{ type: 3, depth: 2, chunks: { PLTE } }, [1], [0]],
        [{ type: 3, chunks: { PLTE, tRNS: [255, 255, 0] } }, [1], [2]],
        [{ type: 4 }, [0, 255], [0, 0]],
        [{ type: 6, depth: 16 }, [0, 0, 0, 65535], [0, 0, 0, 100]],
      ];
      for (const [kind, wall, ground] of kinds)
        for (const interlaced of [false, true])
          assert.equal(await cells(writePng(paint(wall, ground), { ...kind, interlaced })), KEEP);
    });

    it("reads costs, and swaps walls and ground", async () => {
      const image = writePng([[[0], [255], [85], [1]]]);
      assert.equal(await cells(image, "image=cost"), "#.(3)(255)");
      assert.equal(await cells(image, "invert=true"), ".#..");
    });

    it("reads heights to all 16 bits, with no floor where it is transparent", async () => {
      const pixels = [
        [0, 65535],
        [1, 65535],
        [65535, 65535],
        [5, 0],
      ];
      const image = writePng([pixels], { type: 4, depth: 16 });
      assert.equal(await cells(image, "image=height&heightScale=65535&maxStep=2"), "...#");
      const { costFloats } = await daemon.rest("GetCells", { grid: "imported", layer: "HEIGHT" });
      assert.deepEqual(floats(costFloats), [0, 1, 65535, NaN]);
      const ends = { from: { col: 0, row: 0 }, to: { col: 2, row: 0 } };
      assert.equal(
        (await daemon.rest("FindPath", { grid: "imported", ...ends })).status,
        "UNREACHABLE",
      );
      assert.equal(await cells(image, "image=height&minHeight=254"), "##.#");
      await isInvalid(load(image, "maxStep=2"), /need image=HEIGHT/);
    });

    it("refuses a huge image from its header", async () => {
      await isInvalid(load(writePng([[[0]]], { size: [1e6, 1e6] })), /a side is from 1 to 8192/);
      await fails(
        load(writePng([[[0]]], { size: [8000, 8000] })),
        "resource_exhausted",
        /--max-import/,
      );
    });
  });

  describe("LDtk", () => {
    const layer = (intGridCsv, more) => ({
      ...{ __identifier: "Collisions", __type: "IntGrid", __cWid: 2, __cHei: 1, __gridSize: 8 },
      ...{ intGridCsv, ...more },
    });
    const level = (identifier, worldX, worldY, ...layerInstances) => ({
      ...{ identifier, worldX, worldY, pxWid: 16, pxHei: 8, layerInstances },
    });
    const levels = [level("West", -16, 0, layer([1, 0])), level("South", 0, 8, layer([0, 2]))];
    const project = (more) => ({ jsonVersion: "1.5.3", worldLayout: "Free", levels, ...more });

    it("places levels as in the world, with walls between them", async () => {
      assert.equal(await cells(project()), "#.##/##.#");
      assert.deepEqual((await load(project())).firstCell, { col: -2, row: 0 });
      assert.equal(await cells(project(), "values=2&invert"), "####/###.");
      assert.equal(await cells(project({ worldLayout: "LinearHorizontal" })), "#..#");
      assert.equal(await cells(project({ worldLayout: "LinearVertical" })), "#./.#");
    });

    it("reads one level, and asks for one where they are stacked", async () => {
      const worlds = project({ levels: [], worlds: levels.map((each) => ({ levels: [each] })) });
      assert.equal(await cells(worlds, "level=south"), ".#");
      assert.equal(await cells(levels[0]), "#.");
      await isInvalid(load(worlds), /several worlds or depths.*"West", "South"/);
      await isInvalid(load(project(), "level=East"), /none is named "East"/);
    });

    it("needs only the level files that it reads", async () => {
      const stubs = levels.map(({ identifier }) => ({
        ...{ identifier, layerInstances: null, externalRelPath: `world/${identifier}.ldtkl` },
      }));
      const upload = form(JSON.stringify(project({ levels: stubs })), {
        "West.ldtkl": JSON.stringify(levels[0]),
      });
      assert.equal(await cells(upload, "level=West"), "#.");
      await isInvalid(load(upload), /needs the file "world\/South.ldtkl"/);
    });

    it("takes the cell size only from layers that can hold a wall", async () => {
      const coin = { __identifier: "Coin", px: [0, 0], __pivot: [0, 0], width: 3, height: 3 };
      const hall = level(
        ...["Hall", 0, 0, layer([1, 0], { __identifier: "Terrain" })],
        layer([1, 1], { __identifier: "Moss", __gridSize: 3 }),
        { __identifier: "Things", __type: "Entities", __gridSize: 5, entityInstances: [coin] },
      );
      const terrain = { identifier: "Terrain", intGridValues: [{ value: 1, identifier: "wall" }] };
      const map = project({ levels: [hall], defs: { layers: [terrain] } });
      assert.equal(await cells(map), "#.");
      assert.equal(await cells(map, "property=wall"), "#.");
      await isInvalid(load(map, "property=Coin&layer=Terrain"), /no layer to read/);
    });

    it("reads entities, tiles and finer layers", async () => {
      const door = { __identifier: "Door", px: [12, 8], __pivot: [0.5, 1], width: 8, height: 4 };
      const map = level(
        ...["Hall", 0, 0, layer([1, 0])],
        { __identifier: "Things", __type: "Entities", __gridSize: 4, entityInstances: [door] },
        { __identifier: "Art", __type: "Tiles", __gridSize: 8, gridTiles: [{ px: [8, 0] }] },
      );
      assert.equal(await cells(map, "layer=Collisions&layer=Things"), "##../####");
      assert.equal(await cells(map, "property=Door"), "..../..##");
      assert.equal(await cells(map, "layer=Art"), ".#");
    });
  });

  const editors = resolve(root, process.env.NAVD_TEST_MAPS ?? "../shared/maps", "editors");
  it(
    "matches real maps from the editors",
    { skip: !existsSync(editors) && "no maps" },
    async () => {
      for (const known of JSON.parse(readFileSync(join(editors, "expected.json")))) {
        const path = join(editors, known.file);
        const beside = readdirSync(dirname(path), { recursive: true })
          .filter((name) => /\.(tsx|tx|ldtkl)$/.test(name))
          .map((name) => [basename(name), readFileSync(join(dirname(path), name))]);
        const query = Object.entries(known.options).map((pair) => pair.join("="));
        const reply = await load(
          form(readFileSync(path), Object.fromEntries(beside)),
          query.join("&"),
        );
        const { costFloats } = await daemon.rest("GetCells", { grid: "imported" });
        const mask = Buffer.from(floats(costFloats).map((cost) => Number(!cost)));
        const sha256 = createHash("sha256").update(mask).digest("hex");
        const { cols, rows, walls } = reply;
        const firstCell = Object.values(reply.firstCell);
        assert.deepEqual(
          { ...known, cols, rows, walls, sha256, firstCell },
          { firstCell: [0, 0], ...known },
        );
      }
    },
  );
});

describe("--maps", () => {
  function folderOf(files) {
    const folder = temporaryDirectory();
    cpSync(join(fixtures, "parts"), join(folder, "parts"), { recursive: true });
    for (const [name, data] of Object.entries(files)) writeFileSync(join(folder, name), data);
    return folder;
  }

  it("finds the files and options of each map, and passes over what is no map", async () => {
    const folder = folderOf({
      "castle.tmx": `${fixture("keep.tmx")}`.replace(
        "<group",
        '<imagelayer><image source="sky.png"/></imagelayer>$&',
      ),
      "sky.png": fixture("keep.png"),
      "sheet.csv": fixture("keep.csv"),
      "sheet.csv.options": "# One is a wall.\r\nvalues = 1\r\ncellSize=4\r\n",
      "sheet.json": fixture("keep.json"),
      "sheet.json.options": Buffer.from('\ufeff{"grid": "rows", "values": "1"}', "utf16le"),
      "README.txt": "These are our levels.\n",
      "notes.txt": Buffer.from("\ufeffNot a level.\n", "utf16le"),
      "propertytypes.json": '[{"id":1,"name":"Side","type":"enum","values":["red"]}]',
      "spare.json": '{"type":"tileset","tilewidth":16}',
      "spare.tsx": '<tileset><image source="Spare.PNG"/></tileset>',
      "spare.png": "",
    });
    await withDaemon(["--maps", folder], async (daemon) => {
      const { grids } = await daemon.rest("ListGrids");
      assert.deepEqual(
        grids.map(({ name, cellSize }) => `${name} ${cellSize}`),
        ["castle 16", "rows 1", "sheet 4"],
      );
      for (const { name } of grids) assert.equal(await drawn(daemon, name), KEEP);
    });
  });

  it("passes over the textures of a mesh", async () => {
    const folder = folderOf({
      "hall.obj": "mtllib parts/a b.mtl\nv 0 0 0\nv 0 0 4\nv 4 0 0\nf 1 2 3\n",
      "parts/a b.mtl": "newmtl a\nmap_Kd -s 2 2 1 -clamp on ../old stone.png\n",
      "other.mtl": "newmtl b\r\n\tbump -bm 0.5 C:\\art\\Bumps.png\r\n",
      "old stone.png": "",
      "bumps.png": "",
      "README.txt": "The\nmap stone.png\nis a level.\n",
      "stone.png": fixture("keep.png"),
    });
    await withDaemon(["--maps", folder], async (daemon) => {
      const { grids } = await daemon.rest("ListGrids");
      assert.deepEqual(grids.map(({ name }) => name), ["hall", "stone"]);
    });
  });

  it("stops the start with the file's name and the cause", async () => {
    const bad = [
      [{ "a.csv": fixture("keep.csv") }, /a\.csv: CSV map: its numbers could mean/],
      [
        { "a.txt": fixture("keep.txt"), "a.txt.options": "invrt" },
        /a\.txt: its \.options file: .*"invert"/,
      ],
      [
        { "a.png": fixture("keep.png"), "a.tmj": fixture("keep.tmj") },
        /a\.tmj: a\.png is the grid "a" too/,
      ],
      [{ "Level 1.txt": fixture("keep.txt") }, /rename it, or give it grid=NAME.*is not a name/],
      [
        { "a.tmx": `${fixture("keep.tmx")}`.replaceAll("parts/", "gone/") },
        /"gone\/.*look for it from the map's folder/,
      ],
    ];
    for (const [files, message] of bad) {
      const { code, stderr } = await launch(["--listen", "127.0.0.1:0", "--maps", folderOf(files)])
        .exited;
      assert.equal(code, 1);
      assert.match(stderr, message);
    }
  });
});
