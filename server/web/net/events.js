// A grid's events, over a WebSocket. A browser has six HTTP connections to a host for all its
// windows, so a response that stays open in each window would leave none for requests.
import { ApiError, urlOf } from "./api.js";
import { currentToken } from "./token.js";
import { Message, encode } from "./wire.js";

/** @typedef {{kind: string, revision: number, changed: import("./api.js").Rect}} GridEvent */

const KINDS = ["", "OPENED", "EDITED", "REPLACED", "LAGGED", "DELETED", "EXPIRED"];
const [REPLY, ERROR, EVENT] = [2, 3, 4];
const NO_SOCKET = "The WebSocket to the daemon does not open. Does a proxy pass /v1/stream on?";

/** @param {Message} event @returns {GridEvent} */
const eventOf = (event) => ({
  kind: KINDS[event.unsigned(1)],
  revision: event.unsigned(2),
  changed: event.rect(4),
});

/**
 * Resolves once the first event has been heard. `lost` is called if the events then stop.
 * @param {string} name
 * @param {AbortSignal} signal
 * @param {{heard: (event: GridEvent) => void, lost: () => void}} listener
 * @returns {Promise<void>}
 */
export function listen(name, signal, { heard, lost }) {
  signal.throwIfAborted();
  const url = urlOf("v1/stream", { key: name, observer: true });
  const socket = new WebSocket(url.href.replace(/^http/, "ws"));
  socket.binaryType = "arraybuffer";
  signal.addEventListener("abort", () => socket.close());
  socket.onopen = () =>
    socket.send(encode({ 1: 1, 2: "StreamEvents", 3: encode({ 1: name }), 6: currentToken() }));
  return new Promise((opened, failed) => {
    let isOpen = false;
    socket.onmessage = ({ data }) => {
      const frame = new Message(new Uint8Array(data));
      if (frame.has(ERROR)) {
        failed(new ApiError(frame.message(ERROR).text(1), frame.message(ERROR).text(2)));
        socket.close();
      } else {
        isOpen = true;
        heard(eventOf(frame.message(frame.has(EVENT) ? EVENT : REPLY)));
        opened();
      }
    };
    socket.onclose = () => {
      if (!isOpen) failed(new ApiError("unavailable", NO_SOCKET));
      else if (!signal.aborted) lost();
    };
  });
}
