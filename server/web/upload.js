// Loading map files that are dropped or picked.
import { call, gridPath, hasCode } from "./api.js";
import { showError, counted, element, find, input, showMessage, messageOf, write } from "./dom.js";

const dialog = find("import", HTMLDialogElement);
const optionsBox = find("import-options", HTMLTextAreaElement);

/** The lower, the likelier that it is the map and not a file that the map refers to. @param {File} file */
async function rank(file) {
  if (/\.(tmx|tmj|ldtk)$/i.test(file.name)) return 0;
  if (/\.json$/i.test(file.name)) return (await file.text()).includes('"layers"') ? 1 : 2;
  return /\.(tsx|tsj|tx|tj|ldtkl|png)$/i.test(file.name) ? 3 : 2;
}

/** @param {string} lines */
function queryOf(lines) {
  const pairs = lines.split("\n").filter((line) => line.trim());
  return pairs.map((line) =>
    line
      .split(/=(.*)/, 2)
      .concat("")
      .slice(0, 2)
      .map((part) => part.trim()),
  );
}

/** @param {File[]} files @param {(name: string) => void} open */
async function upload(files, open) {
  const name = input("import-name").value;
  const options = { files, query: queryOf(optionsBox.value), shown: true };
  /** @type {{format: string, rule: string, walls: number}} */
  const { format, rule, walls } = await call("POST", `${gridPath(name)}/import`, options);
  dialog.close();
  open(name);
  showMessage(`Loaded as ${format}, with ${counted(walls, "wall")}: ${rule}.`);
}

/** @param {string} name */
const exists = (name) =>
  call("GET", gridPath(name)).then(
    () => true,
    (error) => (hasCode(error, "not_found") ? false : Promise.reject(error)),
  );

/**
 * Asks only when it must: to replace a grid, or when the daemon cannot tell how to read the map.
 * @param {File[]} dropped @param {(name: string) => void} open
 */
async function load(dropped, open) {
  /** @type {number[]} */
  const ranks = await Promise.all(dropped.map(rank));
  const map = dropped[ranks.indexOf(Math.min(...ranks))];
  const files = [map, ...dropped.filter((file) => file !== map && !/\.png$/i.test(file.name))];
  const name =
    map.name
      .replace(/\.\w+$/, "")
      .replace(/^\.|[^\w.:-]+/g, "-")
      .slice(0, 128) || "map";
  /** @param {unknown} problem */
  const ask = (problem) => {
    write({ "import-file": map.name, "import-problem": messageOf(problem) });
    if (!dialog.open) dialog.showModal();
  };
  let warnedOf = "";
  const attempt = async () => {
    const wanted = input("import-name").value;
    if (wanted === warnedOf || !(await exists(wanted))) return upload(files, open);
    warnedOf = wanted;
    ask(`There is a grid named "${wanted}". Loading under that name replaces it.`);
  };
  [input("import-name").value, optionsBox.value] = [name, ""];
  element("import-form").onsubmit = (event) => {
    event.preventDefault();
    attempt().catch(ask);
  };
  await attempt().catch(ask);
}

/** @param {(name: string) => void} open shows the new grid */
export function acceptMaps(open) {
  /** @param {FileList | null | undefined} files */
  const take = (files) => files?.length && load([...files], open).catch(showError);
  element("import-cancel").onclick = () => dialog.close();
  element("load").onclick = () => input("files").click();
  input("files").onchange = () => {
    take(input("files").files);
    input("files").value = "";
  };
  document.ondragover =
    document.ondragleave =
    document.ondrop =
      (event) => {
        event.preventDefault();
        document.body.classList.toggle("dropping", event.type === "dragover");
        if (event.type === "drop") take(event.dataTransfer?.files);
      };
}
