import { find, findAs } from "./dom.js";
import { relayKeyboard, relayPointer } from "./input.js";

/** The button rests this long after a hand-back, so that a double click or a held key does not take over again. */
const restTime = 700; // ms

/**
 * @typedef {object} ControlOwner
 * @property {import("./socket.js").Socket["send"]} send
 * @property {(text: string) => void} complain
 * @property {() => void} changed
 * @property {AbortSignal} signal
 */

/** Taking a desktop over, and handing it back. */
export class Control {
  /** @type {"watching" | "taking" | "driving" | "returning"} */
  phase = "watching";
  /** @type {AbortController | undefined} */
  #relaying;
  #clicked = 0;
  #button;
  #canvas;
  #keys;
  #owner;

  /**
   * @param {HTMLElement} element of the session's view
   * @param {ControlOwner} owner
   */
  constructor(element, owner) {
    this.#button = find(element, ".take");
    this.#canvas = findAs(element, "canvas", HTMLCanvasElement);
    this.#keys = findAs(element, ".keys", HTMLTextAreaElement);
    this.#owner = owner;
    this.#button.addEventListener("click", ({ detail }) => {
      if (detail > 1 || (this.phase !== "watching" && this.phase !== "driving")) return;
      this.#clicked = performance.now();
      owner.send({ type: this.phase === "driving" ? "release" : "take" });
      this.#enter(this.phase === "driving" ? "returning" : "taking");
    });
    // Keys are not kept for later: the agent's last call may still move the focus to where a password must not go.
    /** @param {KeyboardEvent} event */
    const refuse = (event) => {
      if (this.phase !== "taking" || [...event.key].length > 1 || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      owner.complain("What you typed before you had control was not sent.");
    };
    addEventListener("keydown", refuse, { signal: owner.signal, capture: true });
    owner.signal.addEventListener("abort", () => this.#relaying?.abort());
  }

  /** @param {boolean} mine the host's word on who has the desktop */
  settle(mine) {
    if (this.phase !== "returning") return this.#enter(mine ? "driving" : "watching");
    setTimeout(() => this.phase === "returning" && this.#enter("watching"), this.#clicked + restTime - performance.now());
  }

  /** @param {Control["phase"]} phase */
  #enter(phase) {
    this.phase = phase;
    this.#relaying?.abort();
    this.#button.textContent = { watching: "Take over", taking: "Taking over…", driving: "Hand back", returning: "Handing back…" }[phase];
    this.#button.setAttribute("aria-disabled", String(phase === "taking" || phase === "returning"));
    this.#keys.hidden = phase !== "driving";
    this.#owner.changed();
    if (phase !== "driving") return;
    this.#relaying = new AbortController();
    /** @type {import("./input.js").Relay} */
    const relay = {
      send: (...events) => this.#owner.send({ type: "input", events }),
      complain: this.#owner.complain,
      leave: () => this.#button.focus(),
      signal: this.#relaying.signal,
    };
    relayPointer(this.#canvas, this.#keys, relay);
    relayKeyboard(this.#keys, relay);
    this.#keys.focus({ preventScroll: true });
  }
}
