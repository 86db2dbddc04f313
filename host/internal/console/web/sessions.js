// The overview's lists of sessions, with their search, filters and order.

import { arrange, find, findAs, put } from "./dom.js";
import { badgeOf, stateOf, troubleOf, urgencyOf } from "./states.js";
import { Tile } from "./tile.js";

const pageSize = 20; // of ended sessions

/** @type {Record<string, (s: Session) => boolean>} */
const filters = {
  all: () => true,
  failing: (s) => stateOf(s) === "failing",
  queued: (s) => stateOf(s) === "queued",
  dead: (s) => ["dead", "unstarted"].includes(stateOf(s)),
  ended: (s) => Boolean(s.ended_at),
};

/** @param {Session} s Working and idle rank alike, or tiles would change places at every call. */
const rank = (s) => urgencyOf({ ...s, active_tasks: 0 });

/** @type {Record<string, (a: Session, b: Session) => number>} */
const orders = {
  attention: (a, b) => (a.ended_at && b.ended_at ? b.ended_at - a.ended_at : rank(a) - rank(b)),
  name: (a, b) => a.id.localeCompare(b.id, undefined, { numeric: true }),
  failures: (a, b) => b.failures - a.failures,
  newest: (a, b) => b.created_at - a.created_at,
  oldest: (a, b) => a.created_at - b.created_at,
};

/** Outlasts the view, so that Back finds the list as it was left. */
const chosen = { query: "", filter: "all", order: "attention", ended: pageSize, scroll: 0, opened: "" };

/** @param {Session} s */
const identify = (s) => JSON.stringify([s.owner, s.id, s.created_at, Boolean(s.ended_at)]);

export class Sessions {
  /** @type {Map<string, Tile>} */
  #tiles = new Map();
  /** @type {Session[]} */
  #sessions = [];
  #placed = false;
  #element;

  /** @param {HTMLElement} element */
  constructor(element) {
    this.#element = element;
    const search = findAs(element, ".search", HTMLInputElement);
    const order = findAs(element, ".order", HTMLSelectElement);
    search.value = chosen.query;
    order.value = chosen.order;
    search.addEventListener("input", () => this.#choose({ query: search.value }));
    order.addEventListener("change", () => this.#choose({ order: order.value }));
    find(element, ".more").addEventListener("click", () => this.#choose({ ended: chosen.ended + 5 * pageSize }));
    for (const filter of Object.keys(filters)) find(element, `[data-filter="${filter}"]`).addEventListener("click", () => this.#choose({ filter }));
  }

  /** @param {Partial<chosen>} change */
  #choose(change) {
    Object.assign(chosen, change);
    this.#render();
  }

  /** @param {Session[]} sessions */
  update(sessions) {
    this.#sessions = sessions;
    this.#render();
    if (this.#placed) return;
    this.#placed = true;
    this.#tiles.get(chosen.opened)?.link.focus({ preventScroll: true });
    scrollTo(0, chosen.scroll);
  }

  /** @param {Session} s */
  #matches(s) {
    const text = [s.id, s.owner, s.recording, badgeOf(s)[0], troubleOf(s), this.#tiles.get(identify(s))?.title].join("\n").toLowerCase();
    return chosen.query.toLowerCase().split(" ").every((word) => text.includes(word));
  }

  #render() {
    const element = this.#element;
    const known = new Set(this.#sessions.map(identify));
    for (const [key, tile] of this.#tiles) {
      if (known.has(key)) continue;
      tile.close();
      this.#tiles.delete(key);
    }
    const found = this.#sessions.filter((s) => this.#matches(s));
    for (const [name, passes] of Object.entries(filters)) {
      const button = find(element, `[data-filter="${name}"]`);
      const total = found.filter(passes).length;
      put(button, "b", total);
      button.classList.toggle("some", total > 0);
      button.setAttribute("aria-pressed", String(name === chosen.filter));
    }
    const shown = found.filter((s) => filters[chosen.filter]?.(s)).sort(orders[chosen.order]);
    const [live, ended] = [shown.filter((s) => !s.ended_at), shown.filter((s) => s.ended_at)];
    arrange(find(element, ".tiles"), live.map((s) => this.#tile(s)));
    arrange(find(element, ".ended ul"), ended.slice(0, chosen.ended).map((s) => this.#tile(s)));
    find(element, ".ended").hidden = ended.length === 0;
    find(element, ".more").hidden = ended.length <= chosen.ended;
    find(element, ".finder").hidden = this.#sessions.length === 0;
    find(element, ".empty").hidden = this.#sessions.length > 0;
    find(element, ".no-match").hidden = shown.length > 0 || this.#sessions.length === 0;
  }

  /** @param {Session} s */
  #tile(s) {
    const key = identify(s);
    let tile = this.#tiles.get(key);
    if (!tile) {
      this.#tiles.set(key, (tile = new Tile(s)));
      tile.link.addEventListener("click", () => (chosen.opened = key));
    }
    tile.update(s);
    return tile.element;
  }

  close() {
    if (this.#placed) chosen.scroll = scrollY;
    this.#tiles.forEach((tile) => tile.close());
  }
}
