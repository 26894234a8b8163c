// The last request that the user caused, shown below the map and copied as a command.
import { showError, element, showMessage, write } from "../page/dom.js";
import { currentToken } from "./token.js";

/** @param {string} word */
const quoted = (word) => `'${word.replaceAll("'", `'\\''`)}'`;

/** curl leaves out a file's folders unless it is told. @param {File} file */
function formField(file) {
  const name = `"${file.name.replace(/["\\]/g, "\\$&")}"`;
  return `file=@${name}${file.name.includes("/") ? `;filename=${name}` : ""}`;
}

let [command, lastPath] = ["", ""];

/** Whether the last request was about this grid. @param {string} gridPath */
export const hasRequestAbout = (gridPath) => lastPath.includes(`/${gridPath}/`);

/**
 * The token stays out of the command, which may well be pasted where others can read it.
 * @param {string} verb
 * @param {URL} url
 * @param {string | File[] | undefined} body
 */
export function noteRequest(verb, url, body) {
  const words = ["curl", ...(verb === "PUT" ? ["-X", verb] : []), quoted(url.href)];
  if (currentToken()) words.push("-H", '"Authorization: Bearer $NAVD_TOKEN"');
  if (typeof body === "string") words.push("-d", quoted(body));
  if (Array.isArray(body)) words.push(...body.flatMap((file) => ["-F", quoted(formField(file))]));
  [command, lastPath] = [words.join(" "), url.pathname];
  write({
    request: `${verb} ${url.pathname}${url.search} ${typeof body === "string" ? body : ""}`,
  });
}

// Browsers have no clipboard for a page that came over plain HTTP from another host.
element("copy").onclick = () => {
  if (!command) showMessage("There has been no request yet.");
  else if (!navigator.clipboard) prompt("Copy this command:", command);
  else navigator.clipboard.writeText(command).then(() => showMessage("Copied."), showError);
};
