import { Control } from "./control.js";
import { clone, find, findAs, put, putState, ring } from "./dom.js";
import { offerFiles } from "./files.js";
import { addressOf, placeOf } from "./place.js";
import { Recording } from "./recording.js";
import { draw } from "./screen.js";
import { Socket } from "./socket.js";
import { badgeOf, factsOf, failuresOf, troubleOf, whyNoDesktop } from "./states.js";
import { Trace } from "./trace.js";
import { capitalized, messageOf } from "./words.js";

const noticeTime = 8000; // ms
const markTime = 4000; // ms

const hints = {
  watching: "Live, view only",
  taking: "Letting the agent’s running calls finish…",
  driving: "You have control; the agent waits. Ctrl+Alt+Shift frees the keyboard.",
  returning: "Waiting for the desktop to take the last of your input…",
};

/** @type {(place: Place) => View} */
export function sessionView(place) {
  const element = clone("session-view");
  const stage = find(element, ".stage");
  const screen = find(stage, ".screen");
  const canvas = findAs(stage, "canvas", HTMLCanvasElement);
  const dialog = findAs(element, "dialog", HTMLDialogElement);
  const files = findAs(element, ".transfer", HTMLDialogElement);
  const life = new AbortController();
  const hello = { view: /** @type {const} */ ("session"), ...place };

  /** @type {Session | undefined} */
  let session;
  /** @type {Overview | undefined} */
  let host;
  /** @type {Step | undefined} */
  let selected;
  let connected = false;
  let obstacle = "Connecting…"; // why the screen is not live
  let noticeTimer = 0;
  /** @type {Frame["shot"]} */
  let shot = [1, 1];

  const recording = new Recording(hello, (step) => socket.send({ type: "detail", step }));
  const trace = new Trace({
    source: recording,
    address: (step) => addressOf({ ...hello, step }),
    selected(step) {
      selected = step;
      markStep();
      render();
    },
    signal: life.signal,
  });
  /** @type {Control} */
  const control = new Control(element, {
    send: (request) => socket.send(request),
    complain,
    changed: () => (control.phase === "taking" ? trace.select(undefined) : render()),
    signal: life.signal,
  });
  element.append(trace.element);
  find(trace.element, ".main").prepend(stage);

  function render() {
    const live = connected && session !== undefined && !session.ended_at;
    element.classList.toggle("driving", control.phase === "driving");
    stage.hidden = selected !== undefined && !session?.has_desktop;
    put(stage, ".placeholder", whyNotLive());
    const other = session?.taken_over && control.phase === "watching";
    put(stage, ".hint", !live || obstacle ? "" : other ? "Somebody has taken over; the agent waits" : hints[control.phase]);
    button(".take", !session?.ended_at).disabled = !live || !session?.has_desktop;
    button(".end", !session?.ended_at).disabled = !live;
    button(".files", live && Boolean(session?.has_desktop));
    button(".live", live && selected !== undefined);
    button(".export", Boolean(session?.recording));
    button(".follow", successor() !== undefined);
    trace.tick(live ? waitsFor : undefined);
    if (!session) return;
    document.title = `${session.id} · Deskhost`;
    put(element, "h1", session.id);
    if (connected) putState(element, ...badgeOf(session));
    else putState(element, "Not connected", "warn");
    put(element, ".failures", failuresOf(session));
    put(element, ".facts", factsOf(session));
    put(element, ".reason", session.ended_at ? troubleOf(session) : "");
  }

  /** @type {(selector: string, shown: boolean) => HTMLButtonElement} */
  const button = (selector, shown) => Object.assign(findAs(element, selector, HTMLButtonElement), { hidden: !shown });

  function whyNotLive() {
    if (session?.ended_at) return troubleOf(session) || "The session has ended.";
    if (connected && session && !session.has_desktop) return whyNoDesktop(session);
    return obstacle || (control.phase === "taking" ? "Taking over… Your mouse and keyboard are not live yet." : "");
  }

  /** The session that the agent has started afresh under the same id. */
  function successor() {
    return session?.ended_at ? host?.sessions.find((s) => !s.ended_at && s.owner === hello.owner && s.id === hello.id && s.created_at > hello.born) : undefined;
  }

  /** A step without pictures shows its click on the live screen. */
  function markStep() {
    find(screen, ".of-step").replaceChildren(...(selected?.points ?? []).map((point) => ring(point, shot)));
  }

  /** @param {Step} step that is running */
  const waitsFor = ({ tool }) => (session?.held?.includes(tool) ? "waits for the hand-back" : session?.hindrance?.text);

  /** @param {string} text */
  function complain(text) {
    put(element, ".notice", text);
    clearTimeout(noticeTimer);
    noticeTimer = setTimeout(() => put(element, ".notice", ""), noticeTime);
  }

  /** @param {Session} now */
  function learn(now) {
    if (!session && now.ended_at && !selected && !place.step) trace.go(now.recording ? 1 : now.steps);
    session = now;
    Object.assign(hello, placeOf(now)); // a new connection must not lead to a later session with this id
    if (!now.ended_at) return;
    control.settle(false);
    dialog.close();
    files.close();
  }

  /** @param {string} why */
  function disconnect(why) {
    connected = false;
    obstacle = why;
    control.settle(false);
    dialog.close();
    render();
  }

  /** @type {Socket} */
  const socket = new Socket(hello, {
    message(m) {
      connected = true;
      obstacle = m.problem ?? obstacle;
      if (m.session) learn(m.session);
      if (m.steps) trace.put(m.steps);
      if (m.detail) recording.receive(m.detail);
      if (m.control !== undefined) control.settle(m.control);
      if (m.notice) complain(m.notice);
      render();
    },
    async frame(data) {
      const frame = await draw(canvas, data);
      screen.style.setProperty("--width", String(canvas.width));
      screen.style.setProperty("--height", String(canvas.height));
      put(stage, ".title", frame.title || "No active window");
      if (String(shot) !== String(frame.shot)) {
        shot = frame.shot;
        markStep();
      }
      for (const click of frame.clicks ?? []) {
        const mark = find(screen, ".marks").appendChild(ring(click, frame.size));
        setTimeout(() => mark.remove(), markTime);
      }
      if (!obstacle || !connected) return;
      screen.hidden = false;
      obstacle = "";
      render();
    },
    lost: () => disconnect(control.phase === "driving" ? "The connection broke, so you no longer have control. Reconnecting…" : obstacle || "Reconnecting…"),
    gone: (why) => disconnect(`${capitalized(why)}.`),
  });

  /** @type {(selector: string, action: () => unknown) => void} */
  const onClick = (selector, action) => find(element, selector).addEventListener("click", action);
  onClick(".live", () => trace.select(undefined));
  onClick(".export", () => recording.save().catch((problem) => complain(`Not exported. ${messageOf(problem)}`)));
  onClick(".follow", () => (location.hash = addressOf({ ...hello, born: successor()?.created_at ?? 0, recording: "", step: 0 })));
  offerFiles(files, hello);
  onClick(".files", () => files.showModal());
  onClick(".end", () => dialog.showModal());
  onClick(".cancel", () => dialog.close());
  onClick(".confirm", () => {
    socket.send({ type: "end" });
    dialog.close();
  });
  put(element, "h1", place.id || place.recording);
  if (place.step) trace.go(place.step);
  render();

  return {
    element,
    update(state) {
      host = state;
      render();
    },
    close() {
      life.abort();
      socket.close();
      recording.trim(0);
    },
  };
}
