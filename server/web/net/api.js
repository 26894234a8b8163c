// Requests to the daemon that served the page.
import { Reading, every } from "../page/reading.js";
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
 * @property {string} [layout]
 * @property {number} [lineSpacing]
 * @property {number} [floors]
 * @property {{id: string}[]} [followingProfiles]
 * @property {number} obstacles
 * @property {number} links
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
export function urlOf(path, query = {}) {
  const url = new URL(path, document.baseURI);
  for (const [name, value] of Array.isArray(query) ? query : Object.entries(query))
    url.searchParams.append(name, String(value));
  url.search = url.search.replaceAll("%2C", ",").replaceAll("+", "%20");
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
 * Reads every page of a listing.
 * @template T
 * @param {string} path of a grid @param {"obstacles" | "links"} kind @param {AbortSignal} signal
 * @returns {Promise<T[]>}
 */
export async function listAll(path, kind, signal) {
  const pages = [];
  let pageToken = "";
  do {
    /** @type {Record<typeof kind, T[]> & {nextPageToken: string}} */
    const page = await call("GET", `${path}/${kind}`, {
      signal,
      query: { pageSize: 20000, pageToken },
    });
    pages.push(page[kind]);
    pageToken = page.nextPageToken;
  } while (pageToken);
  return pages.flat();
}

/** A daemon that hangs sends no events, so without this its grids would only look quiet. */
export const heartbeat = new Reading({
  signal: new AbortController().signal,
  read: (signal) => call("GET", "healthz", { signal }),
  poll: every(1000),
});
