// The files that the user drops or picks, and which of them are maps.

/**
 * @typedef {object} Dropped
 * @property {File} file
 * @property {string} path from the folder that was dropped into, with slashes
 * @property {number} rank one of RANK
 */

/** The lower, the likelier that a file is the map that the user means. */
export const RANK = { editorMap: 0, otherMap: 1, level: 2, image: 3, part: 4, unused: 5 };

const MAX_FILES = 20000;

/** @param {File} file @param {boolean} isInFolder */
async function rankOf(file, isInFolder) {
  /** @param {RegExp} pattern */
  const isNamed = (pattern) => pattern.test(file.name);
  if (isNamed(/\.(tmx|tmj|ldtk)$/i)) return RANK.editorMap;
  if (isNamed(/\.ldtkl$/i)) return RANK.level;
  if (isNamed(/\.png$/i)) return RANK.image;
  if (isNamed(/\.(tsx|tsj|tx|tj|bin)$/i)) return RANK.part;
  if (isNamed(/\.(json|xml)$/i)) {
    const text = await file.text();
    if (/"layers"\s*:|"levels"\s*:|<map\s/.test(text)) return RANK.editorMap;
    return /^\s*\[/.test(text) ? RANK.otherMap : RANK.part;
  }
  return !isInFolder || isNamed(/\.(csv|tsv|txt|map|obj|gltf|glb)$/i) ? RANK.otherMap : RANK.unused;
}

/** @param {File} file @param {string} path @returns {Promise<Dropped>} */
export const describeFile = async (file, path = file.name) => ({
  file,
  path,
  rank: await rankOf(file, path.includes("/")),
});

/** @param {FileSystemEntry} entry @param {Dropped[]} found */
async function walk(entry, found) {
  if (found.length >= MAX_FILES)
    throw new Error("That is over 20,000 files. Drop a smaller folder.");
  if (entry.isFile) {
    /** @type {File} */
    const file = await new Promise((...settle) =>
      /** @type {FileSystemFileEntry} */ (entry).file(...settle),
    );
    found.push(await describeFile(file, entry.fullPath.slice(1)));
    return;
  }
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  /** @returns {Promise<FileSystemEntry[]>} */
  const readSome = () => new Promise((...settle) => reader.readEntries(...settle));
  for (let some; (some = await readSome()).length;)
    for (const child of some) if (!child.name.startsWith(".")) await walk(child, found);
}

/** With all that is in dropped folders. @param {DataTransfer} transfer */
export async function filesOf(transfer) {
  // The browser empties the transfer at the first await.
  const items = [...transfer.items].map((item) => ({
    entry: item.webkitGetAsEntry(),
    file: item.getAsFile(),
  }));
  /** @type {Dropped[]} */
  const found = [];
  for (const { entry, file } of items) {
    if (entry?.isDirectory) await walk(entry, found);
    else if (file) found.push(await describeFile(file));
  }
  return found;
}

/** Those that could be loaded as a map, the likeliest first. @param {Dropped[]} dropped */
export function mapsAmong(dropped) {
  const sorted = [...dropped].sort((a, b) => a.rank - b.rank || a.path.localeCompare(b.path));
  // Beside an editor's map, levels and images are its parts.
  const worst = sorted[0]?.rank === RANK.editorMap ? RANK.otherMap : RANK.image;
  return sorted.filter(({ rank }) => rank <= worst);
}

/** @param {Dropped} map @param {Dropped} part */
function pathFrom(map, part) {
  const [folders, steps] = [map.path.split("/").slice(0, -1), part.path.split("/")];
  if (steps.length === 1) return part.path;
  while (folders.length && folders[0] === steps[0])
    [folders, steps].forEach((path) => path.shift());
  return [...folders.map(() => ".."), ...steps].join("/");
}

/**
 * The map, and then what it may refer to, each named by its path from the map's folder. They are
 * copies, since a browser reports a file that it cannot read while sending as a network failure.
 * @param {Dropped} map @param {Dropped[]} dropped
 */
export function filesToSend(map, dropped) {
  const isPart = (/** @type {Dropped} */ each) =>
    each.rank === RANK.part || (each.rank === RANK.level && map.rank === RANK.editorMap);
  const copies = [map, ...dropped.filter((each) => each !== map && isPart(each))].map(
    async (each) => {
      const bytes = await each.file.arrayBuffer().catch(() => {
        throw new Error(`"${each.path}" cannot be read. If it has changed, drop it again.`);
      });
      return new File([bytes], pathFrom(map, each));
    },
  );
  return Promise.all(copies);
}

/** Whether an image has more than two colours, and so may be costs or heights. @param {File} file */
export async function hasShades(file) {
  const SIDE = 256;
  const image = await createImageBitmap(file).catch(() => undefined);
  const context = new OffscreenCanvas(SIDE, SIDE).getContext("2d");
  if (!image || !context) return false;
  context.imageSmoothingEnabled = false;
  context.drawImage(image, 0, 0, SIDE, SIDE);
  return new Set(new Uint32Array(context.getImageData(0, 0, SIDE, SIDE).data.buffer)).size > 2;
}
