import { request } from "./account.js";
import { save } from "./dom.js";

const keptPictures = 60;

/** A recording on the host, as the source of a trace. */
export class Recording {
  /** @type {Map<string, Promise<string>>} the least recently used first */
  #pictures = new Map();
  /** @type {{step: number, resolve: (detail: Detail) => void} | undefined} */
  #awaited;
  #place;
  #ask;

  /**
   * @param {Place} place whose recording may become known later
   * @param {(step: number) => void} ask has the host send a detail, which is then given to receive
   */
  constructor(place, ask) {
    this.#place = place;
    this.#ask = ask;
  }

  /** @type {Source["detail"]} */
  detail(step) {
    this.#ask(step);
    return new Promise((resolve) => (this.#awaited = { step, resolve }));
  }

  /** @param {Detail} detail */
  receive(detail) {
    if (detail.number === this.#awaited?.step) this.#awaited.resolve(detail);
  }

  /** @type {Source["picture"]} */
  picture(name) {
    const address = this.#pictures.get(name) ?? this.#fetch(`pictures/${encodeURIComponent(name)}`).then((picture) => URL.createObjectURL(picture));
    address.catch(() => this.#pictures.delete(name));
    this.#pictures.delete(name);
    this.#pictures.set(name, address);
    this.trim(keptPictures);
    return address;
  }

  /** @param {number} most pictures to keep in memory */
  trim(most) {
    for (const [name, address] of this.#pictures) {
      if (this.#pictures.size <= most) return;
      this.#pictures.delete(name);
      address.then(URL.revokeObjectURL, () => undefined);
    }
  }

  /** Has the browser save the recording as one file. */
  async save() {
    save(await this.#fetch("export"), `${this.#place.recording}.html`);
  }

  /** @param {string} part An address of its own could not carry the key. */
  async #fetch(part) {
    return (await request(`recordings/${encodeURIComponent(this.#place.recording)}/${part}`)).blob();
  }
}
