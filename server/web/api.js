// Requests to the daemon that served the page.
import { noteRequest } from "./curl.js";
import { askForToken, currentToken } from "./token.js";

/**
 * @typedef {{x: number, y: number}} Point
 * @typedef {{col: number, row: number, cols: number, rows: number}} Rect
 * @typedef {object} Grid
 * @property {string} name
 * @property {number} cols
 * @property {number} rows
 * @property {{col: number, row: number}} firstCell
 * @property {number} cellSize
 * @property {Point} origin
 * @property {number} radius
 * @property {number} revision
 * @property {string} epoch
 * @property {number} ttlSeconds
 * @property {string[]} profiles
 * @typedef {object} Options
 * @property {object} [json] the body
 * @property {File[]} [files] the body, as a form
 * @property {Record<string, string | number | boolean> | string[][]} [query]
 * @property {AbortSignal} [signal]
 * @property {boolean} [shown] it is the user's doing, so "Copy as curl" takes it
 * @property {boolean} [renews] it counts as a use of the grid, which puts off its expiry
 * @property {string} [accept]
 */

export class ApiError extends Error {
  /** @param {string} code @param {string} message */
  constructor(code, message) {
    super(message);
    this.code = code;
  }
}

/** @param {unknown} error @param {string} code */
export const hasCode = (error, code) => error instanceof ApiError && error.code === code;

/** @param {string} name */
export const gridPath = (name) => `v1/grids/${encodeURIComponent(name)}`;

/** @param {string} path @param {Options["query"]} query */
function urlOf(path, query = {}) {
  const url = new URL(path, document.baseURI);
  for (const [name, value] of Array.isArray(query) ? query : Object.entries(query))
    url.searchParams.append(name, String(value));
  url.search = url.search.replaceAll("%2C", ",");
  return url;
}

/** @param {File[]} files */
function formOf(files) {
  const form = new FormData();
  for (const file of files) form.append("file", file);
  return form;
}

/** @param {Response} response */
async function errorOf(response) {
  const { code = "unknown", message = `The daemon answered ${response.status}.` } = await response
    .json()
    .catch(() => ({}));
  return new ApiError(code, message);
}

/**
 * @param {string} method
 * @param {string} path
 * @param {Options} options
 * @returns {Promise<Response>} a successful one
 */
export async function send(method, path, options = {}) {
  const { json, files, signal } = options;
  const [url, text, token] = [urlOf(path, options.query), JSON.stringify(json), currentToken()];
  const headers = new Headers({ Accept: options.accept ?? "application/json" });
  if (json) headers.set("Content-Type", "application/json");
  if (token) headers.set("Authorization", `Bearer ${token}`);
  if (!options.renews) headers.set("Navd-Observer", "true");
  if (options.shown) noteRequest(method, url, files ?? text);
  const body = files ? formOf(files) : text;
  const response = await fetch(url, { method, headers, body, signal, cache: "no-store" }).catch(
    () => {
      signal?.throwIfAborted();
      throw new ApiError("unavailable", "The daemon does not answer. Is it still running?");
    },
  );
  if (response.ok) return response;
  if (response.status !== 401) throw await errorOf(response);
  await askForToken(token);
  return send(method, path, options);
}

/**
 * @template T
 * @param {string} method
 * @param {string} path
 * @param {Options} [options]
 * @returns {Promise<T>}
 */
export const call = async (method, path, options) => (await send(method, path, options)).json();

/**
 * A grid's events. EventSource would not do, as it cannot send a token.
 * @param {string} name
 * @param {AbortSignal} signal
 * @returns {AsyncGenerator<Rect & {kind?: string, revision: number}>}
 */
export async function* listen(name, signal) {
  const { body } = await send("GET", `${gridPath(name)}/events`, { signal });
  const reader = body?.pipeThrough(new TextDecoderStream()).getReader();
  for (let rest = "", piece; (piece = await reader?.read()) && !piece.done;) {
    const lines = (rest + piece.value).split("\n");
    rest = lines.pop() ?? "";
    for (const line of lines) if (line.startsWith("data:")) yield JSON.parse(line.slice(5));
  }
}
