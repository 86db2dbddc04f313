// What state a session is in, and how that is worded.

import { capitalized, count, dateAndTime, since, span } from "./words.js";

/** Each state's label and tone, the most urgent first. */
const states = {
  dead: ["Desktop died", "bad"],
  unstarted: ["Cannot start", "bad"],
  failing: ["Failing", "bad"],
  taken: ["Taken over", "warn"],
  queued: ["Queued", "warn"],
  starting: ["Starting", "busy"],
  working: ["Working", "good"],
  idle: ["Idle", ""],
  ended: ["Ended", ""],
};

/** @type {(s: Session) => keyof states} */
export function stateOf(s) {
  if (s.died) return "dead";
  if (s.hindrance?.kind === "failed") return "unstarted";
  if (s.ended_at) return "ended";
  if (s.taken_over) return "taken";
  if (s.hindrance) return s.hindrance.kind;
  if (s.failing) return "failing";
  return s.active_tasks > 0 ? "working" : "idle";
}

/** @type {(s: Session) => [text: string, tone: string]} */
export const badgeOf = (s) => /** @type {[string, string]} */ (states[stateOf(s)]);

/** @param {Session} s */
export const urgencyOf = (s) => Object.keys(states).indexOf(stateOf(s));

/**
 * Says what has gone wrong, or is in the way.
 * @param {Session} s
 */
export const troubleOf = (s) => capitalized(s.hindrance?.text ?? s.reason ?? (s.failing ? s.last_error : "") ?? "");

/** @param {Session} s */
export function factsOf(s) {
  const facts = [count(s.steps, "step")];
  if (s.ended_at) {
    facts.push(`${span(s.ended_at - s.created_at)} long`, `ended ${dateAndTime(s.ended_at)}`);
  } else {
    facts.push(`age ${span(since(s.created_at))}`, s.active_tasks > 0 ? count(s.active_tasks, "active task") : `idle ${span(since(s.last_activity))}`);
  }
  return (s.owner === "local" ? facts : [...facts, `token ${s.owner}`]).join(" · ");
}

/** @param {Session} s */
export const failuresOf = (s) => (s.failures > 0 ? `${s.failures} failed` : "");

/** @param {Session} s that has no desktop */
export const whyNoDesktop = (s) => (s.hindrance ? troubleOf(s) : "No desktop yet. The session gets one when a call needs it.");
