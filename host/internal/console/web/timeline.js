import { arrange, find, make } from "./dom.js";
import { hasFailed } from "./words.js";

const maxBars = 160;

/** The whole run in one strip: a bar's height is its time, failures are red, and a drag goes through the steps. */
export class Timeline {
  /** @type {Step[]} */
  #steps = [];
  /** @type {Step | undefined} */
  #selected;
  #bars;

  /**
   * @param {HTMLElement} element
   * @param {(step: Step) => void} select
   */
  constructor(element, select) {
    this.#bars = find(element, ".bars");
    /** @param {PointerEvent} event */
    const seek = (event) => {
      if (event.type === "pointerdown") element.setPointerCapture(event.pointerId);
      if (!element.hasPointerCapture(event.pointerId)) return;
      const box = this.#bars.getBoundingClientRect();
      const groups = this.#groups();
      const group = groups[Math.min(groups.length - 1, Math.max(0, Math.floor(((event.clientX - box.left) / box.width) * groups.length)))];
      const step = group?.find(hasFailed) ?? group?.[0];
      if (step && step !== this.#selected) select(step);
    };
    element.addEventListener("pointerdown", seek);
    element.addEventListener("pointermove", seek);
  }

  /** The steps that each bar stands for. */
  #groups() {
    const size = Math.ceil(this.#steps.length / maxBars) || 1;
    return Array.from({ length: Math.ceil(this.#steps.length / size) }, (_, i) => this.#steps.slice(i * size, (i + 1) * size));
  }

  /**
   * @param {Step[]} steps
   * @param {Step | undefined} selected
   */
  show(steps, selected) {
    this.#steps = steps;
    this.#selected = selected;
    const bars = this.#groups().map((group, i) => {
      const bar = /** @type {HTMLElement} */ (this.#bars.children[i] ?? make("i", ""));
      const longest = group.reduce((most, step) => Math.max(most, step.duration), 0);
      bar.classList.toggle("failed", group.some(hasFailed));
      bar.classList.toggle("selected", selected !== undefined && group.includes(selected));
      bar.style.setProperty("--time", String(Math.min(1, Math.log10(1 + longest * 100) / 3))); // full at 10 s
      return bar;
    });
    arrange(this.#bars, bars);
  }
}
