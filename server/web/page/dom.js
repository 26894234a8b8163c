// The page. Text only ever goes in as text.

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} type
 */
export function find(id, type) {
  const element = document.getElementById(id);
  if (!(element instanceof type)) throw new Error(`The page has no #${id}.`);
  return element;
}

/** @param {string} id */
export const element = (id) => find(id, HTMLElement);

/** @param {string} id */
export const input = (id) => find(id, HTMLInputElement);

/** The value of a group of radio buttons. @param {string} name */
export const chosen = (name) =>
  /** @type {HTMLInputElement} */ (document.querySelector(`[name=${name}]:checked`)).value;

/** @param {Record<string, string>} texts by the ids of their elements */
export function write(texts) {
  for (const [id, text] of Object.entries(texts))
    if (element(id).textContent !== text) element(id).textContent = text;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 */
export function make(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/**
 * Keeps what is chosen, and leaves an open menu alone unless its names differ.
 * @param {string} id @param {[label: string, value: string][]} entries
 */
export function setOptions(id, entries) {
  const select = find(id, HTMLSelectElement);
  const offered = [...select.options].map(({ value }) => value);
  if (JSON.stringify(offered) === JSON.stringify(entries.map(([, value]) => value))) return;
  select.replaceChildren(
    ...entries.map(([label, value]) => new Option(label, value, false, value === select.value)),
  );
}

const formatter = new Intl.NumberFormat("en", { maximumFractionDigits: 2 });
const smallFormatter = new Intl.NumberFormat("en", { maximumSignificantDigits: 2 });

/** @param {number} value */
export const number = (value) => (Math.abs(value) < 1 ? smallFormatter : formatter).format(value);

/** @param {number} count @param {string} noun */
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

/** @param {number} bytes */
export function size(bytes) {
  const power = Math.min(3, Math.floor(Math.log2(bytes + 1) / 10));
  return `${Math.round(bytes / 1024 ** power)} ${["B", "KiB", "MiB", "GiB"][power]}`;
}

const MESSAGE_MS = 7000;
let messageTimer = 0;

/** @param {string} text */
export function showMessage(text, isBad = false) {
  const box = element("message");
  Object.assign(box, { textContent: text, className: isBad ? "bad" : "", hidden: false });
  clearTimeout(messageTimer);
  messageTimer = setTimeout(() => (box.hidden = true), MESSAGE_MS);
}

export function clearError() {
  if (element("message").className === "bad") element("message").hidden = true;
}

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));

/** Work that was given up, as on leaving a grid, is no error. @param {unknown} error */
export function showError(error) {
  if (!(error instanceof DOMException && error.name === "AbortError"))
    showMessage(messageOf(error), true);
}
