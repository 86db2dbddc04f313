import { arrange, clone, find, findAs, put } from "./dom.js";
import { currentPlace } from "./place.js";
import { Tile } from "./tile.js";
import { span, until } from "./words.js";

/** Approving rests this long after the list has changed, so that a click cannot land on a call that has just moved there. */
const restTime = 700; // ms

/** The calls that wait for approval, and the agents' questions. They stand above every view. */
export class Inbox {
  #list = find(document, "#inbox");
  /** @type {Map<string, Card>} */
  #cards = new Map();
  #shown = "";
  #changed = 0;
  #send;

  /** @param {import("./socket.js").Socket["send"]} send */
  constructor(send) {
    this.#send = send;
  }

  /**
   * A session's view shows only that session's, and has the screen already.
   * @param {Waiting[]} items
   * @param {Overview} [state]
   */
  update(items, state) {
    const place = currentPlace();
    /** @param {Waiting} item */
    const sessionOf = (item) => state?.sessions.find((s) => !s.ended_at && s.owner === item.owner && s.id === item.session);
    /** @param {Waiting} item */
    const isHere = (item) => !place || (place.recording ? sessionOf(item)?.recording === place.recording : place.owner === item.owner && place.id === item.session);
    const old = this.#cards;
    this.#cards = new Map(items.filter(isHere).map((item) => [item.id, old.get(item.id) ?? new Card(item, this.#decide)]));
    for (const [id, card] of old) if (!this.#cards.has(id)) card.update(undefined, false);
    for (const card of this.#cards.values()) card.update(place ? undefined : sessionOf(card.item), state?.owner === "");
    arrange(this.#list, [...this.#cards.values()].map((card) => card.element));
    const shown = [...this.#cards.keys()].join();
    if (shown !== this.#shown) [this.#shown, this.#changed] = [shown, performance.now()];
  }

  /** @param {Decision} decision */
  #decide = (decision) => {
    if (decision.type !== "approve" || performance.now() - this.#changed > restTime) this.#send(decision);
  };
}

class Card {
  element = clone("waiting");
  /** @type {Tile | undefined} */
  #tile;

  /**
   * @param {Waiting} item
   * @param {(decision: Decision) => void} decide
   */
  constructor(item, decide) {
    this.item = item;
    const asks = item.kind === "question";
    const input = findAs(this.element, "input", HTMLInputElement);
    /** @param {Decision["type"]} type */
    const send = (type) => decide({ type, id: item.id, text: input.value });
    put(this.element, "h2", asks ? "An agent asks for help" : `Run ${item.tool}?`);
    put(this.element, "pre", item.text);
    input.placeholder = input.ariaLabel = asks ? "Your answer" : "A reason, if you deny it";
    find(this.element, ".answer").hidden = !asks;
    find(this.element, ".approve").hidden = find(this.element, ".deny").hidden = asks;
    find(this.element, ".approve").addEventListener("click", () => send("approve"));
    find(this.element, ".deny").addEventListener("click", () => send("deny"));
    find(this.element, "form").addEventListener("submit", (event) => {
      event.preventDefault();
      if (asks && input.value.trim()) send("answer");
    });
  }

  /**
   * @param {Session | undefined} session whose screen is shown beside the request
   * @param {boolean} operator
   */
  update(session, operator) {
    const { kind, owner, expires } = this.item;
    const left = span(until(expires));
    put(this.element, ".about", `Session ${this.item.session}${owner === "local" ? "" : ` · token ${owner}`} · ${left} left`);
    const hint = kind === "question" ? "Answer here, or take the desktop over and hand it back." : operator ? "" : "Only the operator can decide, from a link that “host console” prints.";
    put(this.element, ".how", hint);
    find(this.element, "form").hidden = kind === "approval" && !operator;
    if (!session) {
      this.#tile?.close();
      this.#tile = undefined;
    }
    if (session) (this.#tile ??= new Tile(session)).update(session);
    arrange(find(this.element, ".beside"), this.#tile ? [this.#tile.element] : []);
  }
}
