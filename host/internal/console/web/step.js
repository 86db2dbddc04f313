import { find, make, put, putState, ring } from "./dom.js";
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
   * Keeps what it shows until the step's detail and pictures are ready, so that stepping does not flicker.
   * @param {Step | undefined} step
   * @param {Source} source
   */
  async show(step, source) {
    const element = this.#element;
    this.#step = step;
    if (!step) return void (element.hidden = true);
    /** @type {Detail} */
    const detail = step.recorded ? await source.detail(step.number) : { number: step.number, facts: [], arguments: "", result: step.error ?? "" };
    if (step !== this.#step) return;
    const [before, after, ...images] = await Promise.all([detail.before, detail.after, ...(detail.images ?? [])].map((name) => load(name, source)));
    if (step !== this.#step) return;

    element.hidden = false;
    element.classList.toggle("failed", hasFailed(step));
    element.classList.toggle("pictured", Boolean(detail.before ?? detail.after));
    put(element, "h2", `${step.number}. ${toolName(step.tool)}`);
    putState(element, outcomeOf(step), hasFailed(step) ? "bad" : step.outcome === "success" ? "good" : "");
    const ended = step.outcome !== "" && step.outcome !== "running";
    const facts = [...detail.facts, ["Time", dateAndTime(step.started)], ["Took", ended ? duration(step.duration) : ""]];
    find(element, "dl").replaceChildren(...facts.flatMap(([label, text]) => (label && text ? [make("dt", label), make("dd", text)] : [])));
    put(element, ".arguments", detail.arguments);
    put(element, ".result-title", step.outcome ? "Result" : "Text");
    put(element, ".result", detail.result);
    find(element, ".images").replaceChildren(...images.map((image) => (image instanceof Image ? Object.assign(image, { alt: "An image of the result" }) : (image ?? ""))));
    find(element, ".unrecorded").hidden = Boolean(step.recorded);
    this.#showScreen("before", before, detail);
    this.#showScreen("after", after, detail);
  }

  /**
   * @param {"before" | "after"} side
   * @param {HTMLImageElement | string | undefined} image or why there is none
   * @param {Detail} detail
   */
  #showScreen(side, image, { number, points }) {
    const screen = find(this.#element, `.${side} .screen`);
    screen.hidden = !(image instanceof Image);
    put(this.#element, `.${side} .placeholder`, image instanceof Image ? "" : (image ?? "No picture was taken."));
    if (!(image instanceof Image)) return;
    image.alt = `The screen ${side} step ${number}`;
    screen.style.setProperty("--width", String(image.naturalWidth));
    screen.style.setProperty("--height", String(image.naturalHeight));
    find(screen, "img").replaceWith(image);
    find(screen, ".marks").replaceChildren(...(points ?? []).map((point) => ring(point, [image.naturalWidth, image.naturalHeight])));
  }
}

/**
 * Returns a picture that is ready to be drawn, or why it is not.
 * @param {string | undefined} name
 * @param {Source} source
 */
async function load(name, source) {
  if (!name) return undefined;
  try {
    const image = Object.assign(new Image(), { src: await source.picture(name) });
    await image.decode();
    return image;
  } catch (problem) {
    return `The picture cannot be read. ${messageOf(problem)}`;
  }
}
