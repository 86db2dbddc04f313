// The trace viewer, which the console and an exported recording share. It knows nothing of the host.

import { clone, copy, find, findAs, put } from "./dom.js";
import { StepPane } from "./step.js";
import { StepList } from "./steps.js";
import { Timeline } from "./timeline.js";
import { hasFailed, outcomeOf } from "./words.js";

/**
 * @typedef {object} TraceOwner
 * @property {Source} source
 * @property {(step: number) => string} address of a step, or with 0 of none
 * @property {(step: Step | undefined) => void} [selected]
 * @property {AbortSignal} [signal] ends the listening for keys
 */

export class Trace {
  element = clone("trace");
  /** @type {Map<number, Step>} */
  #known = new Map();
  /** @type {Step[]} in order */
  #steps = [];
  /** @type {Step[]} those that the search leaves */
  #found = [];
  /** @type {Step[]} without the batches and tasks that have a failed step of their own to show */
  #failures = [];
  /** @type {Step | undefined} */
  #selected;
  #wanted = 0; // a step that has not arrived yet
  #addressTimer = 0;
  #search = findAs(this.element, ".search", HTMLInputElement);
  #list = new StepList(find(this.element, ".scroller"), (number) => {
    this.go(number);
    find(this.element, ".main").scrollIntoView({ block: "nearest" }); // on a phone it is above the list
  });
  #timeline = new Timeline(find(this.element, ".timeline"), (step) => this.select(step));
  #pane = new StepPane(find(this.element, ".step"));
  #owner;

  /** @param {TraceOwner} owner */
  constructor(owner) {
    this.#owner = owner;
    this.#search.addEventListener("input", () => {
      this.#refresh();
      this.#list.select(this.#selected);
    });
    find(this.element, ".failure").addEventListener("click", () => this.#toFailure());
    find(this.element, ".previous").addEventListener("click", () => this.#move(-1));
    find(this.element, ".next").addEventListener("click", () => this.#move(1));
    const link = findAs(this.element, ".link", HTMLAnchorElement);
    link.addEventListener("click", (event) => {
      event.preventDefault();
      void copy(link, link.href); // if the page may not, the address bar has the same
    });
    addEventListener("keydown", (event) => this.#press(event), { signal: owner.signal });
    owner.signal?.addEventListener("abort", () => clearTimeout(this.#addressTimer));
    this.#refresh();
  }

  /** @param {Step[]} steps new or changed */
  put(steps) {
    for (const step of steps) this.#known.set(step.number, step);
    this.#steps = [...this.#known.values()].sort((a, b) => a.number - b.number);
    const blamed = new Set(this.#steps.filter(hasFailed).map((step) => step.parent));
    this.#failures = this.#steps.filter((step) => hasFailed(step) && !blamed.has(step.number));
    const changed = steps.find((step) => step.number === this.#selected?.number);
    if (changed) void this.#pane.show((this.#selected = changed), this.#owner.source);
    this.#refresh();
    if (this.#wanted) this.go(this.#wanted);
  }

  /**
   * Counts up the time of running calls.
   * @param {StepList["waitsFor"]} waitsFor unset while the steps are not live
   */
  tick(waitsFor) {
    this.#list.waitsFor = waitsFor;
    this.#list.render();
  }

  /** @param {number} number of a step, which is selected now or when it arrives */
  go(number) {
    const step = this.#known.get(number);
    this.#wanted = number;
    if (step) this.select(step);
  }

  /** @param {Step | undefined} step */
  select(step) {
    this.#selected = step;
    this.#wanted = 0;
    const address = this.#owner.address(step?.number ?? 0);
    findAs(this.element, ".link", HTMLAnchorElement).href = address;
    // Browsers refuse changes of the address that come as fast as a held key repeats.
    clearTimeout(this.#addressTimer);
    this.#addressTimer = setTimeout(() => history.replaceState(null, "", address), 100);
    void this.#pane.show(step, this.#owner.source);
    this.#owner.selected?.(step);
    this.#list.select(step);
    this.#showPosition();
  }

  #refresh() {
    const words = this.#search.value.toLowerCase().split(" ").filter(Boolean);
    /** @param {Step} step */
    const matches = (step) => {
      const text = [step.tool, step.about, step.error, outcomeOf(step)].join("\n").toLowerCase();
      return words.every((word) => text.includes(word));
    };
    this.#found = words.length > 0 ? this.#steps.filter(matches) : this.#steps;
    put(this.element, ".total", words.length > 0 ? `${this.#found.length} of ${this.#steps.length}` : this.#steps.length);
    put(this.element, ".no-steps", this.#found.length > 0 ? "" : words.length > 0 ? "No step matches." : "No steps yet.");
    this.#list.show(this.#found);
    this.#showPosition();
  }

  #showPosition() {
    const [first, next] = [this.#failures[0], this.#nextFailure()];
    put(this.element, ".failure", next === first ? "First failure" : "Next failure").hidden = !first;
    this.#timeline.show(this.#steps, this.#selected);
  }

  /** The first failure, or from one failure the next. */
  #nextFailure() {
    const after = this.#selected && hasFailed(this.#selected) ? this.#selected.number : 0;
    return this.#failures.find((step) => step.number > after) ?? this.#failures[0];
  }

  #toFailure() {
    const step = this.#nextFailure();
    if (step) this.select(step);
  }

  /** @param {number} by steps of the list; without a selection, from beyond its end */
  #move(by) {
    const from = this.#selected?.number ?? Infinity;
    const ahead = this.#found.filter((step) => (by > 0 ? step.number > from : step.number < from));
    if (by < 0) ahead.reverse();
    const step = ahead[Math.min(Math.abs(by), ahead.length) - 1] ?? (this.#selected ? undefined : this.#found.at(-1));
    if (step) this.select(step);
  }

  /** @type {Record<string, () => void>} */
  #keys = {
    ArrowUp: () => this.#move(-1),
    ArrowDown: () => this.#move(1),
    k: () => this.#move(-1),
    j: () => this.#move(1),
    PageUp: () => this.#move(-10),
    PageDown: () => this.#move(10),
    Home: () => this.#move(-Infinity),
    End: () => this.#move(Infinity),
    ArrowLeft: () => this.#pane.showSide("before"),
    ArrowRight: () => this.#pane.showSide("after"),
    b: () => this.#pane.showSide("both"),
    f: () => this.#toFailure(),
    "/": () => this.#search.focus(),
  };

  /** @param {KeyboardEvent} event */
  #press(event) {
    const action = this.#keys[event.key];
    const target = event.target instanceof Element ? event.target : document.body;
    const steps = target === this.#search && ["ArrowUp", "ArrowDown"].includes(event.key);
    if (!action || event.defaultPrevented || event.ctrlKey || event.altKey || event.metaKey) return;
    if (target.closest("input, textarea, dialog, .detail") && !steps) return; // they have their own use for keys
    event.preventDefault();
    action();
  }
}
