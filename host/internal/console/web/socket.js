import { forget, key } from "./account.js";
import { setClock } from "./words.js";

const signedOut = 4401;
const gone = 4404;
/** The host sends the time every two seconds. A browser takes minutes to notice a connection that has gone silent. */
const silenceTime = 7000; // ms

/**
 * @typedef {object} Handlers
 * @property {(message: Message) => void} message
 * @property {(data: ArrayBuffer) => Promise<void>} [frame] is called for one frame at a time
 * @property {() => void} [lost] the connection broke, and will be made again
 * @property {(why: string) => void} [gone] there is no such session, or it cannot be read
 */

/** A connection to the host, which is made again when it breaks. */
export class Socket {
  /** @type {WebSocket | undefined} */
  #ws;
  #timer = 0; // for the next attempt, or for giving up a silent connection
  #failures = 0;
  #key = key;
  #hello;
  #handlers;

  /**
   * @param {{view: "overview" | "tile" | "session"} & Partial<Place>} hello is read at each connection
   * @param {Handlers} handlers
   */
  constructor(hello, handlers) {
    this.#hello = hello;
    this.#handlers = handlers;
    this.#connect();
  }

  #connect() {
    const ws = (this.#ws = new WebSocket(`${location.origin.replace(/^http/, "ws")}/console/socket`));
    let drawn = Promise.resolve();
    this.#expectWord();
    ws.binaryType = "arraybuffer";
    ws.onopen = () => ws.send(JSON.stringify({ ...this.#hello, key: this.#key }));
    ws.onmessage = (/** @type {MessageEvent<string | ArrayBuffer>} */ { data }) => {
      this.#failures = 0;
      this.#expectWord();
      if (typeof data === "string") {
        /** @type {Message} */
        const message = JSON.parse(data);
        if (message.now) setClock(message.now);
        return this.#handlers.message(message);
      }
      // A hidden page gets no animation frames, so it acknowledges nothing, and the host stops sending.
      drawn = drawn
        .then(() => (ws === this.#ws ? this.#handlers.frame?.(data) : undefined))
        .then(
          () => void requestAnimationFrame(() => ws === this.#ws && this.send({ type: "ack" })),
          () => ws.close(), // the picture has a hole, and a new connection starts with a whole one
        );
    };
    ws.onclose = ({ code, reason }) => {
      this.close();
      if (code === signedOut) return forget(this.#key);
      return code === gone ? this.#handlers.gone?.(reason) : this.#retry();
    };
  }

  #expectWord() {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#retry(), silenceTime);
  }

  #retry() {
    this.close();
    this.#timer = setTimeout(() => this.#connect(), Math.min(500 * 2 ** this.#failures++, 5000));
    this.#handlers.lost?.();
  }

  /** @param {{type: "ack" | "take" | "release" | "end"} | {type: "input", events: Action[]} | {type: "detail", step: number} | Decision} request */
  send(request) {
    if (this.#ws?.readyState === WebSocket.OPEN) this.#ws.send(JSON.stringify(request));
  }

  close() {
    clearTimeout(this.#timer);
    if (!this.#ws) return;
    this.#ws.onmessage = this.#ws.onclose = null;
    this.#ws.close();
    this.#ws = undefined;
  }
}
