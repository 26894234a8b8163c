// Loading map files that are dropped or picked. The dialog opens only when the page must ask.
import { call, gridPath, hasCode } from "../net/api.js";
import {
  counted,
  element,
  find,
  input,
  messageOf,
  setOptions,
  showError,
  showMessage,
  write,
} from "../page/dom.js";
import { RANK, describeFile, filesOf, filesToSend, hasShades, mapsAmong } from "./files.js";

/** @typedef {import("./files.js").Dropped} Dropped */

const dialog = find("import", HTMLDialogElement);
const optionsBox = find("import-options", HTMLTextAreaElement);
const mapMenu = find("import-map", HTMLSelectElement);
const imageMenu = find("import-image", HTMLSelectElement);

/** @type {Map<string, {name: string, options: string, image: string}>} by the map file's name */
const lastChoices = new Map();

/**
 * Options stand on lines of their own or between ampersands, and a value may be in quotes.
 * @param {string} text
 */
function queryOf(text) {
  const option = /([^=&\s][^=&\n]*)(?:=[ \t]*(?:"(.*?)"(?=\s*(?:&|$))|([^\n]*?)(?=&\w+=|$)))?/gm;
  return [...text.matchAll(option)].map(([, name, quoted, plain = ""]) => [
    name.trim(),
    quoted ?? plain.trim(),
  ]);
}

/** @param {string} fileName */
const gridNameFor = (fileName) =>
  fileName
    .replace(/\.\w+$/, "")
    .replace(/^\.|[^\w.:-]+/g, "-")
    .slice(0, 128) || "map";

/** @param {string} name */
const exists = (name) =>
  call("GET", gridPath(name)).then(
    () => true,
    (error) => (hasCode(error, "not_found") ? false : Promise.reject(error)),
  );

/** One drop, with the files that are added to it later. */
class Upload {
  /** The name of the grid that the user knows will be replaced. */
  #warnedOf = "";

  /** @param {Dropped[]} dropped @param {(name: string) => void} open */
  constructor(dropped, open) {
    this.dropped = dropped;
    this.open = open;
    this.maps = mapsAmong(dropped);
    setOptions(
      "import-map",
      this.maps.map(({ path }) => [path, path]),
    );
    mapMenu.selectedIndex = 0;
    element("import-map-row").hidden = this.maps.length < 2;
    mapMenu.onchange = () => this.#fillForm();
    element("import-form").onsubmit = (event) => {
      event.preventDefault();
      this.#attempt();
    };
    this.#fillForm();
  }

  get #map() {
    return this.maps[mapMenu.selectedIndex];
  }

  #fillForm() {
    const { file, rank } = this.#map;
    const {
      name = gridNameFor(file.name),
      options = "",
      image = "MASK",
    } = lastChoices.get(file.name) ?? {};
    [input("import-name").value, optionsBox.value, imageMenu.value] = [name, options, image];
    element("import-image-row").hidden = rank !== RANK.image;
    write({ "import-file": file.name, "import-problem": "" });
  }

  /** @param {unknown} problem */
  #ask(problem) {
    write({ "import-problem": messageOf(problem) });
    if (!dialog.open) dialog.showModal();
  }

  async begin() {
    const [{ file, rank }, other] = this.maps;
    if (other?.rank === rank)
      this.#ask(`There are ${this.maps.length} maps. Choose the one to load.`);
    else if (rank === RANK.image && !lastChoices.has(file.name) && (await hasShades(file)))
      this.#ask("This image has more than two shades. Choose how to read it.");
    else await this.#attempt();
  }

  /** Whether these are files that the map may refer to. @param {Dropped[]} more */
  takes(more) {
    const least = this.#map.rank === RANK.editorMap && dialog.open ? RANK.level : RANK.part;
    return more.every(({ rank }) => rank >= least);
  }

  /** @param {Dropped[]} more */
  async add(more) {
    const paths = new Set(more.map(({ path }) => path));
    this.dropped = [...this.dropped.filter(({ path }) => !paths.has(path)), ...more];
    await this.#attempt();
  }

  async #attempt() {
    const name = input("import-name").value;
    try {
      if (name === this.#warnedOf || !(await exists(name))) return await this.#send(name);
      this.#warnedOf = name;
      this.#ask(`There is a grid named "${name}". Loading under that name replaces it.`);
    } catch (error) {
      this.#ask(error);
    }
  }

  /** @param {string} name */
  async #send(name) {
    const [map, options, image] = [this.#map, optionsBox.value, imageMenu.value];
    const query = queryOf(options);
    if (image !== "MASK") query.unshift(["image", image]);
    const files = await filesToSend(map, this.dropped);
    /** @type {{format: string, rule: string, walls: number}} */
    const { format, rule, walls } = await call("POST", `${gridPath(name)}/import`, {
      files,
      query,
      shown: true,
    });
    lastChoices.set(map.file.name, { name, options, image });
    this.#warnedOf = "";
    dialog.close();
    this.open(name);
    const others = this.maps.filter((each) => each !== map).map(({ file }) => file.name);
    const more = others.length > 3 ? ` and ${others.length - 3} more` : "";
    const leftOut = others.length ? ` Not loaded: ${others.slice(0, 3).join(", ")}${more}.` : "";
    showMessage(`Loaded as ${format}, with ${counted(walls, "wall")}: ${rule}.${leftOut}`);
  }
}

/** @param {(name: string) => void} open shows the new grid */
export function acceptMaps(open) {
  /** @type {Upload | undefined} */
  let upload;
  /** @param {Dropped[]} dropped */
  const take = (dropped) => {
    if (dropped.length && upload?.takes(dropped)) return upload.add(dropped);
    if (!mapsAmong(dropped).length)
      throw new Error("There is no map in that. A tileset or template goes together with its map.");
    return (upload = new Upload(dropped, open)).begin();
  };
  element("import-cancel").onclick = () => dialog.close();
  element("load").onclick = element("import-add").onclick = () => input("files").click();
  input("files").onchange = () => {
    const files = [...(input("files").files ?? [])];
    input("files").value = "";
    if (files.length)
      Promise.all(files.map((file) => describeFile(file)))
        .then(take)
        .catch(showError);
  };
  /** @param {DragEvent} event */
  const onDrag = (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dropping", event.type === "dragover");
    if (event.type === "drop") filesOf(event.dataTransfer).then(take).catch(showError);
  };
  document.ondragover = document.ondragleave = document.ondrop = onDrag;
}
