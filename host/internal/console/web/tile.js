import { clone, findAs, put, putState } from "./dom.js";
import { addressOf, placeOf } from "./place.js";
import { draw } from "./screen.js";
import { Socket } from "./socket.js";
import { badgeOf, factsOf, failuresOf, stateOf, troubleOf } from "./states.js";

/** A session's entry in the overview. That of a live one shows its screen while it is in sight. */
export class Tile {
  element = clone("tile");
  link = findAs(this.element, "a", HTMLAnchorElement);
  /** Of the active window. */
  title = "";
  #canvas = findAs(this.element, "canvas", HTMLCanvasElement);
  #problem = "";
  /** @type {IntersectionObserver | undefined} */
  #sight;
  /** @type {Socket | undefined} */
  #socket;

  /** @param {Session} session */
  constructor(session) {
    put(this.element, ".name", session.id);
  }

  /** @param {Place} place */
  #watchInSight(place) {
    this.#sight = new IntersectionObserver((entries) => {
      this.#socket?.close();
      if (entries.at(-1)?.isIntersecting) this.#watch(place);
    });
    this.#sight.observe(this.element);
  }

  /** @param {Place} place */
  #watch(place) {
    this.#socket = new Socket(
      { view: "tile", ...place },
      {
        message: ({ problem }) => {
          if (!problem) return;
          this.#problem = problem;
          this.#canvas.hidden = true;
        },
        frame: async (data) => {
          this.title = (await draw(this.#canvas, data)).title;
          this.#canvas.hidden = false;
          put(this.element, ".placeholder", "");
          put(this.element, ".title", this.title || "No active window");
        },
      },
    );
  }

  /** @param {Session} s */
  update(s) {
    const [label, tone] = badgeOf(s);
    if (s.has_desktop && !this.#sight) this.#watchInSight(placeOf(s));
    this.link.href = addressOf(placeOf(s));
    Object.assign(this.link.dataset, { state: stateOf(s), tone });
    putState(this.element, label, tone);
    put(this.element, ".failures", failuresOf(s));
    put(this.element, ".facts", factsOf(s));
    put(this.element, ".trouble", troubleOf(s)).title = troubleOf(s);
    if (this.#canvas.hidden && !s.ended_at) put(this.element, ".placeholder", s.has_desktop ? this.#problem || "Connecting…" : "No desktop yet");
  }

  close() {
    this.#sight?.disconnect();
    this.#socket?.close();
  }
}
