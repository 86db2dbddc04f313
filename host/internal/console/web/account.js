// Signing in and out, and the requests that need a key.

import { storage } from "./storage.js";

const keyItem = "deskhost.key";
/** The keys of this browser's earlier sign-ins, which other tabs may still use. */
const earlierItem = "deskhost.earlier";
const answerTime = 5000; // ms
const noAnswer = "The host does not answer. Is it still running?";

/** Sends "refused" when the host no longer takes the key, and "signed-out" when the person has signed out, in any tab. */
export const account = new EventTarget();
const tabs = new BroadcastChannel("deskhost.sign-out");

export let key = storage?.getItem(keyItem) ?? "";

/** @returns {string[]} oldest first */
function allKeys() {
  const keys = [...(storage?.getItem(earlierItem)?.split(" ") ?? []), storage?.getItem(keyItem) ?? "", key];
  return [...new Set(keys.filter(Boolean))].slice(-100);
}

/**
 * Throws the host's reason if it refuses.
 * @param {string} path below /console
 * @param {RequestInit} [init]
 */
export async function request(path, init) {
  const response = await fetch(`/console/${path}`, { headers: { Authorization: `Bearer ${key}` }, ...init }).catch(() => {
    throw new Error(noAnswer);
  });
  if (!response.ok) throw new Error((await response.text()).trim());
  return response;
}

/** @param {{token: string} | {code: string}} proof */
export async function signIn(proof) {
  // Patient, since a link works only once.
  const response = await request("sign-in", { method: "POST", body: JSON.stringify(proof), signal: AbortSignal.timeout(4 * answerTime) });
  const issued = /** @type {{key: string}} */ (await response.json()).key;
  storage?.setItem(earlierItem, allKeys().join(" "));
  key = issued;
  storage?.setItem(keyItem, key);
}

/** Clears every tab at once. Throws if the host could not be told. */
export async function signOut() {
  const headers = { Authorization: `Bearer ${allKeys().join(" ")}` };
  storage?.removeItem(keyItem);
  storage?.removeItem(earlierItem);
  tabs.postMessage(null);
  leave();
  await request("sign-out", { method: "POST", headers, signal: AbortSignal.timeout(answerTime) }).catch(() => {
    throw new Error("This browser has forgotten its sign-in, but the host could not be told. There it stays valid for up to 24 hours, or until the host stops.");
  });
}

function leave() {
  key = "";
  account.dispatchEvent(new Event("signed-out"));
}
tabs.addEventListener("message", leave);

/** @param {string} refused which a newer sign-in, here or in another tab, may have replaced */
export function forget(refused) {
  if (storage?.getItem(keyItem) === refused) storage.removeItem(keyItem);
  if (key !== refused) return;
  key = "";
  account.dispatchEvent(new Event("refused"));
}
