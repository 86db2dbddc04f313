import { find, findAs, make, put, putState, ring } from "./dom.js";
import { dateAndTime, duration, hasFailed, messageOf, outcomeOf, toolName } from "./words.js";

/** One step: the screen before and after it, its arguments and its result. */
export class StepPane {
  /** @type {Step | undefined} */
  #step;
  #element;

  /** @param {HTMLElement} element */
  constructor(element) {
    this.#element = element;
    for (const side of ["both", "before", "after"]) find(element, `[data-side="${side}"]`).addEventListener("click", () => this.showSide(side));
    for (const side of ["before", "after"]) {
      find(element, `.${side} .screen`).addEventListener("click", () => this.showSide(element.dataset.sides === side ? "both" : side));
    }
    this.showSide("both");
  }

  /** @param {string} side before, after or both */
  showSide(side) {
    this.#element.dataset.sides = side;
    for (const button of this.#element.querySelectorAll("[data-side]")) button.setAttribute("aria-pressed", String(button.getAttribute("data-side") === side));
  }

  /**
   * @param {Step | undefined} step
   * @param {Source | undefined} source unset if the session is not recorded
   */
  show(step, source) {
    const element = this.#element;
    this.#step = step;
    element.hidden = !step;
    if (!step) return;
    put(element, "h2", `${step.number}. ${toolName(step.tool)}`);
    putState(element, outcomeOf(step), hasFailed(step) ? "bad" : step.outcome === "success" ? "good" : "");
    element.classList.toggle("failed", hasFailed(step));
    element.classList.toggle("pictured", Boolean(step.before ?? step.after));
    find(element, ".unrecorded").hidden = Boolean(source);
    /** @type {(result: string) => Detail} */
    const bare = (result) => ({ facts: [], arguments: "", result });
    this.#describe(step, bare(step.error ?? ""));
    if (!source) return;
    void source
      .detail(step.number)
      .catch((problem) => bare(`This step could not be read. ${messageOf(problem)}`))
      .then((detail) => step === this.#step && this.#describe(step, detail));
    void this.#picture(step, "before", source);
    void this.#picture(step, "after", source);
  }

  /**
   * @param {Step} step
   * @param {Detail} detail
   */
  #describe(step, detail) {
    const facts = [...detail.facts, ["Time", dateAndTime(step.started)], ["Took", step.outcome && duration(step.duration)]];
    find(this.#element, "dl").replaceChildren(...facts.flatMap(([label, text]) => (label && text ? [make("dt", label), make("dd", text)] : [])));
    put(this.#element, ".arguments", detail.arguments);
    put(this.#element, ".result", detail.result);
  }

  /**
   * Keeps the last picture until the next is ready, so that stepping does not flicker.
   * @param {Step} step
   * @param {"before" | "after"} side
   * @param {Source} source
   */
  async #picture(step, side, source) {
    const figure = find(this.#element, `.${side}`);
    const [name, screen] = [step[side], find(figure, ".screen")];
    const image = Object.assign(new Image(), { alt: `The screen ${side} step ${step.number}` });
    let problem = name ? "" : "No picture was taken.";
    try {
      if (name) await Object.assign(image, { src: await source.picture(name) }).decode();
    } catch (error) {
      problem = `The picture could not be read. ${messageOf(error)}`;
    }
    if (step !== this.#step) return;
    put(figure, ".placeholder", problem);
    screen.hidden = problem !== "";
    screen.style.setProperty("--width", String(image.naturalWidth));
    screen.style.setProperty("--height", String(image.naturalHeight));
    findAs(screen, "img", HTMLImageElement).replaceWith(image);
    find(screen, ".marks").replaceChildren(...(step.points ?? []).map((point) => ring(point, [image.naturalWidth, image.naturalHeight])));
  }
}
