// How times and outcomes are worded.

let skew = 0;

/** @param {number} hostNow */
export function setClock(hostNow) {
  skew = hostNow - Date.now() / 1000;
}

/** @param {number} time by the host's clock */
export const since = (time) => Math.max(0, Date.now() / 1000 + skew - time);

/** @param {number} time by the host's clock */
export const until = (time) => Math.max(0, time - Date.now() / 1000 - skew);

/** @param {number} seconds */
export function span(seconds) {
  const s = Math.floor(seconds);
  if (s < 60) return `${s} s`;
  if (s < 3600) return `${Math.floor(s / 60)} min`;
  if (s < 86400) return `${Math.floor(s / 3600)} h ${Math.floor((s % 3600) / 60)} min`;
  return `${Math.floor(s / 86400)} d ${Math.floor((s % 86400) / 3600)} h`;
}

/** @param {number} seconds */
export function duration(seconds) {
  if (seconds < 0.001) return "<1 ms";
  if (seconds < 0.9995) return `${Math.round(seconds * 1000)} ms`;
  return seconds < 60 ? `${seconds.toFixed(1)} s` : span(seconds);
}

/** @type {(n: number, noun: string) => string} */
export const count = (n, noun) => `${n} ${noun}${n === 1 ? "" : "s"}`;

/** @param {string} key such as action::click */
export const toolName = (key) => key.replace(/^(action|data_collection)::/, "");

/** @param {string} text */
export const capitalized = (text) => text.replace(/^./, (first) => first.toUpperCase());

/** @param {unknown} problem */
export const messageOf = (problem) => (problem instanceof Error ? problem.message : "");

/** @param {number} time */
export const dateAndTime = (time) => new Date(time * 1000).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "medium", hourCycle: "h23" });

/** @type {Record<string, string>} */
const outcomes = { success: "done", error: "failed", failed: "no answer", timeout: "timed out" };

/** @param {Step} step */
export const outcomeOf = ({ outcome }) => outcomes[outcome] ?? outcome;

/** @param {Step} step */
export const hasFailed = ({ outcome }) => !["success", "running", ""].includes(outcome);
