import { arrange, clone, find, put } from "./dom.js";
import { duration, hasFailed, outcomeOf, since, toolName } from "./words.js";

const rowHeight = 48; // px, as in trace.css
const spareRows = 10; // beyond each edge

/** A list of steps. Only the rows in sight exist, so its length costs nothing. */
export class StepList {
  /** @type {Step[]} */
  #steps = [];
  /** @type {Map<number, HTMLElement>} */
  #rows = new Map();
  #selected = 0;
  /** @type {((step: Step) => string | undefined) | undefined} says what a running call waits for, while the steps are live */
  waitsFor;
  #scroller;
  #list;
  #select;

  /**
   * @param {HTMLElement} scroller
   * @param {(number: number) => void} select
   */
  constructor(scroller, select) {
    this.#scroller = scroller;
    this.#list = find(scroller, "ol");
    this.#select = select;
    scroller.addEventListener("scroll", () => this.render());
    new ResizeObserver(() => this.render()).observe(scroller);
  }

  /**
   * Stays at the end as the list grows, unless the person has scrolled away or selected a step.
   * @param {Step[]} steps
   */
  show(steps) {
    const scroller = this.#scroller;
    const atEnd = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < 3 * rowHeight;
    this.#steps = steps;
    this.#list.style.height = `${steps.length * rowHeight}px`;
    if (atEnd && !this.#selected) scroller.scrollTop = scroller.scrollHeight;
    this.render();
  }

  /**
   * Marks a step, and brings it into sight.
   * @param {Step | undefined} step
   */
  select(step) {
    const scroller = this.#scroller;
    this.#selected = step?.number ?? 0;
    const top = (step ? this.#steps.findIndex(({ number }) => number === step.number) : this.#steps.length) * rowHeight;
    const [least, most] = [top + rowHeight - scroller.clientHeight, top];
    const far = scroller.scrollTop < least - rowHeight || scroller.scrollTop > most + rowHeight;
    if (top >= 0) scroller.scrollTop = far ? (least + most) / 2 : Math.min(most, Math.max(least, scroller.scrollTop));
    scroller.setAttribute("aria-activedescendant", step ? `step-${step.number}` : "");
    this.render();
  }

  render() {
    const first = Math.max(0, Math.floor(this.#scroller.scrollTop / rowHeight) - spareRows);
    const inSight = this.#steps.slice(first, first + Math.ceil(this.#scroller.clientHeight / rowHeight) + 2 * spareRows);
    this.#rows = new Map(inSight.map((step) => [step.number, this.#fill(this.#rows.get(step.number) ?? this.#make(step.number), step)]));
    this.#list.style.paddingTop = `${first * rowHeight}px`;
    arrange(this.#list, [...this.#rows.values()]);
  }

  /** @param {number} number */
  #make(number) {
    const row = clone("call");
    row.id = `step-${number}`;
    row.addEventListener("click", () => this.#select(number));
    return row;
  }

  /**
   * @param {HTMLElement} row
   * @param {Step} step
   */
  #fill(row, step) {
    const running = step.outcome === "running";
    row.dataset.outcome = step.outcome;
    row.classList.toggle("nested", Boolean(step.parent));
    row.setAttribute("aria-selected", String(step.number === this.#selected));
    put(row, ".number", step.number);
    put(row, ".tool", toolName(step.tool));
    put(row, ".outcome", outcomeOf(step));
    put(row, ".duration", running ? (this.waitsFor ? duration(since(step.started)) : "") : step.outcome && duration(step.duration));
    put(row, ".about", (running ? this.waitsFor?.(step) : hasFailed(step) ? step.error : undefined) ?? step.about ?? "");
    return row;
  }
}
