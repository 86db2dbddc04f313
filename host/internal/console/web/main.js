// Chooses the view from the address, and keeps it supplied with the host's state.

import { account, key, signIn, signOut } from "./account.js";
import { clone, find, findAs, put } from "./dom.js";
import { Inbox } from "./inbox.js";
import { overviewView } from "./overview.js";
import { currentPlace } from "./place.js";
import { sessionView } from "./session.js";
import { Socket } from "./socket.js";
import { offerThemes } from "./theme.js";
import { capitalized, messageOf } from "./words.js";

const signOutButton = find(document, "#sign-out");

/** @type {View | undefined} */
let view;
/** @type {Socket | undefined} */
let feed;
/** @type {Overview | undefined} */
let state;
/** @type {Waiting[]} */
let waiting = [];
const inbox = new Inbox((request) => feed?.send(request));

/** @param {View} next */
function show(next) {
  view?.close?.();
  view = next;
  find(document, "#main").replaceChildren(next.element);
  scrollTo(0, 0);
  find(next.element, "h1[tabindex], #token").focus({ preventScroll: true });
  inbox.update(waiting, state);
  if (state) next.update?.(state);
}

function refresh() {
  if (!state || document.hidden) return;
  inbox.update(waiting, state);
  view?.update?.(state);
}

function route() {
  const place = currentPlace();
  document.title = "Deskhost";
  show(place ? sessionView(place) : overviewView());
}

/** @param {boolean} offline */
function setOffline(offline) {
  find(document, "#offline").hidden = !document.body.classList.toggle("offline", offline);
}

function enter() {
  feed?.close();
  state = undefined;
  waiting = [];
  /** @type {Overview | undefined} */
  let latest;
  /** @type {Session[]} */
  let recorded = [];
  feed = new Socket(
    { view: "overview" },
    {
      message({ overview, recordings, inbox: items, notice }) {
        setOffline(false);
        if (notice) put(document, "#warning", notice);
        waiting = items ?? waiting;
        if (items) refresh();
        latest = overview ?? latest;
        recorded = recordings ?? recorded;
        if (!latest || !(overview ?? recordings)) return;
        const known = new Set(latest.sessions.map((s) => s.recording));
        state = { ...latest, sessions: [...latest.sessions, ...recorded.filter((s) => !known.has(s.recording))] };
        put(document, "#who", state.open ? "" : `Signed in as ${state.owner || "operator"}`);
        put(document, "#warning", capitalized(state.warning));
        signOutButton.hidden = state.open;
        refresh();
      },
      lost() {
        setOffline(true);
        waiting = []; // a new connection is sent those that still wait
        refresh();
      },
    },
  );
  signOutButton.hidden = false;
  route();
}

/** @param {unknown} problem */
function complain(problem) {
  if (!feed) put(document, ".sign-in .error", messageOf(problem));
}

function askForToken() {
  const element = clone("sign-in-view");
  element.addEventListener("submit", (event) => {
    event.preventDefault();
    signIn({ token: findAs(element, "input", HTMLInputElement).value.trim() }).then(enter, complain);
  });
  feed?.close();
  feed = state = undefined;
  waiting = [];
  setOffline(false);
  signOutButton.hidden = true;
  put(document, "#who", "");
  put(document, "#warning", "");
  document.title = "Sign in · Deskhost";
  show({ element });
}

/** @type {unknown} why the last link did not work */
let linkProblem;

async function start() {
  const code = new URLSearchParams(location.hash.slice(1)).get("code");
  linkProblem = undefined;
  if (code !== null) {
    history.replaceState(null, "", location.pathname);
    await signIn({ code }).catch((error) => (linkProblem = error));
  } else if (feed) {
    return route();
  }
  return key ? enter() : tryWithoutToken();
}

/** A host with auth = false needs none. */
function tryWithoutToken() {
  return signIn({ token: "" }).then(enter, () => {
    askForToken();
    complain(linkProblem);
  });
}

offerThemes();
history.scrollRestoration = "manual"; // the overview finds its place again once it has its rows
signOutButton.addEventListener("click", () => void signOut().catch(complain));
account.addEventListener("signed-out", askForToken);
account.addEventListener("refused", () => void tryWithoutToken());
addEventListener("hashchange", () => void start());
// A page that the browser keeps for its Back button must not keep a desktop.
addEventListener("pagehide", () => view?.close?.());
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
document.addEventListener("visibilitychange", refresh);
setInterval(refresh, 1000);
void start();
