// The bearer token, which is asked for when the daemon first wants one.
import { find, input, write } from "../page/dom.js";

const KEY = "navd-token";

export const currentToken = () => sessionStorage.getItem(KEY) ?? "";

/** @type {Promise<void> | undefined} */
let asking;

/** Resolves once there is another token to try. @param {string} refused */
export async function askForToken(refused) {
  if (refused !== currentToken()) return;
  asking ??= new Promise((resolve) => {
    const dialog = find("token", HTMLDialogElement);
    write({ "token-problem": refused ? "The daemon refused that token." : "" });
    dialog.onclose = () => asking && !dialog.open && dialog.showModal();
    find("token-form", HTMLFormElement).onsubmit = (event) => {
      event.preventDefault();
      sessionStorage.setItem(KEY, input("token-value").value.trim());
      input("token-value").value = "";
      asking = undefined;
      dialog.close();
      resolve();
    };
    dialog.showModal();
  });
  await asking;
}
