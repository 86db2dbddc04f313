// The trace viewer, which the console and an exported recording share. It knows nothing of the host.

import { clone, find, findAs, put } from "./dom.js";
import { StepPane } from "./step.js";
import { StepList } from "./steps.js";
import { Timeline } from "./timeline.js";
import { hasFailed, outcomeOf } from "./words.js";

/**
 * @typedef {object} TraceOwner
 * @property {(step: number) => string} address of a step, or with 0 of none
 * @property {(step: Step | undefined) => void} [selected]
 * @property {AbortSignal} [signal] ends the listening for keys
 */

export class Trace {
  element = clone("trace");
  /** @type {Source | undefined} */
  source;
  /** @type {Step[]} */
  #steps = [];
  /** @type {Step[]} those that the search leaves */
  #found = [];
  /** @type {Step | undefined} */
  #selected;
  #wanted = 0; // a step that has not arrived yet
  #addressTimer = 0;
  #search = findAs(this.element, ".search", HTMLInputElement);
  #list = new StepList(find(this.element, ".scroller"), (step) => this.select(step));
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
    addEventListener("keydown", (event) => this.#press(event), { signal: owner.signal });
    owner.signal?.addEventListener("abort", () => clearTimeout(this.#addressTimer));
    this.#refresh();
  }

  /** @param {Step[]} steps in order; those that it has already are left out */
  add(steps) {
    const last = this.#steps.at(-1)?.number ?? 0;
    this.#steps = this.#steps.concat(steps.filter((step) => step.number > last));
    this.#refresh();
    if (this.#wanted) this.go(this.#wanted);
  }

  /** @param {number} number of a step, which is selected now or when it arrives */
  go(number) {
    const step = this.#steps.find((candidate) => candidate.number >= number);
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
    this.#pane.show(step, this.source);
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
    const [first, next] = [this.#steps.find(hasFailed), this.#nextFailure()];
    put(this.element, ".failure", next === first ? "First failure" : "Next failure").hidden = !first;
    this.#timeline.show(this.#steps, this.#selected);
  }

  /** The first failure, or from one failure the next. */
  #nextFailure() {
    const after = this.#selected && hasFailed(this.#selected) ? this.#selected.number : 0;
    return this.#steps.find((step) => step.number > after && hasFailed(step)) ?? this.#steps.find(hasFailed);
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
