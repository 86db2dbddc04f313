// The script of an exported recording. export.go joins it with the modules that it imports.

import { find, put } from "./dom.js";
import { factsOf, failuresOf, troubleOf } from "./states.js";
import { offerThemes } from "./theme.js";
import { Trace } from "./trace.js";
import { count } from "./words.js";

/** @param {string} id of an element that holds JSON */
function part(id) {
  const text = document.getElementById(id)?.textContent;
  if (!text) throw new Error("It is not in this file.");
  return JSON.parse(text);
}

/** @type {Session} */
const session = part("session");
const trace = new Trace({
  source: { detail: async (step) => part(`detail-${step}`), picture: async (name) => part(`picture-${name}`) },
  address: (step) => `#step=${step}`,
});
const goToAddress = () => trace.go(Number(new URLSearchParams(location.hash.slice(1)).get("step")) || 1);

offerThemes();
put(document, ".failures", failuresOf(session));
put(document, ".facts", session.ended_at ? factsOf(session) : count(session.steps, "step"));
put(document, ".reason", session.ended_at ? troubleOf(session) : "The session was still running when this was exported.");
find(document, ".session").append(trace.element);
trace.put(part("steps"));
goToAddress();
addEventListener("hashchange", goToAddress);
