import { request } from "./account.js";

const keptPictures = 60;

/** A recording on the host, as the source of a trace. */
export class Recording {
  /** @type {Map<string, Promise<string>>} the least recently used first */
  #pictures = new Map();
  #path;

  /** @param {string} id */
  constructor(id) {
    this.#path = `recordings/${encodeURIComponent(id)}`;
  }

  /** @type {Source["detail"]} */
  async detail(step) {
    return (await request(`${this.#path}/steps/${step}`)).json();
  }

  /** @type {Source["picture"]} */
  picture(name) {
    const address = this.#pictures.get(name) ?? this.#fetch(`pictures/${encodeURIComponent(name)}`);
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

  /**
   * Has the browser save the recording as one file.
   * @param {string} download the file's name
   */
  async save(download) {
    const href = await this.#fetch("export");
    Object.assign(document.createElement("a"), { href, download }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  }

  /** @param {string} part An address of its own could not carry the key. */
  async #fetch(part) {
    return URL.createObjectURL(await (await request(`${this.#path}/${part}`)).blob());
  }
}
