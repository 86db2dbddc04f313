// Turns a person's mouse, keyboard and paste into actions for the desktop.

/** The DOM's numbers for the buttons, as X11's. */
const buttons = [1, 2, 3, 8, 9];
/** The pixels, lines or pages of a wheel event that make one notch. */
const notch = [100, 3, 1];
/** Their effect is already in the characters that the browser reports. */
const localKeys = ["Dead", "Process", "Unidentified", "Compose", "AltGraph", "CapsLock", "NumLock", "Fn"];
const maxPaste = 100_000; // characters
const apple = /Mac|iPhone|iPad/.test(navigator.userAgent);

/**
 * @typedef {object} Relay
 * @property {(...actions: Action[]) => void} send
 * @property {(text: string) => void} complain
 * @property {() => void} leave gives the keyboard back to the page
 * @property {AbortSignal} signal ends the relaying
 */

/**
 * @param {HTMLCanvasElement} canvas
 * @param {HTMLTextAreaElement} keys
 * @param {Relay} relay
 */
export function relayPointer(canvas, keys, { send, signal }) {
  /** @param {MouseEvent} event */
  function position({ clientX, clientY }) {
    const box = canvas.getBoundingClientRect();
    /** @type {(part: number, size: number) => number} */
    const pixel = (part, size) => Math.min(size - 1, Math.max(0, Math.floor(part * size)));
    return { x: pixel((clientX - box.left) / box.width, canvas.width), y: pixel((clientY - box.top) / box.height, canvas.height) };
  }
  // Pointer events have the exact position, and come first; only mouse events tell of every button.
  let at = { x: 0, y: 0 };
  /** @param {PointerEvent} event */
  function point(event) {
    at = position(event);
    if (event.type === "pointerdown") canvas.setPointerCapture(event.pointerId); // a drag may end outside the screen
    if (event.type === "pointermove") send({ type: "move", ...at });
  }
  /** @type {(type: "down" | "up") => (event: MouseEvent) => void} */
  const button = (type) => (event) => {
    event.preventDefault();
    if (type === "down") keys.focus({ preventScroll: true });
    send({ type, button: buttons[event.button] ?? 1, ...at });
  };
  canvas.addEventListener("pointerdown", point, { signal });
  canvas.addEventListener("pointermove", point, { signal });
  canvas.addEventListener("pointerup", point, { signal });
  canvas.addEventListener("mousedown", button("down"), { signal });
  canvas.addEventListener("mouseup", button("up"), { signal });
  canvas.addEventListener("contextmenu", (event) => event.preventDefault(), { signal });

  const turned = { x: 0, y: 0 }; // a touchpad sends parts of a notch
  /** @param {WheelEvent} event */
  function wheel(event) {
    event.preventDefault();
    const step = notch[event.deltaMode] ?? 1;
    turned.x += event.deltaX / step;
    turned.y += event.deltaY / step;
    const [dx, dy] = [Math.round(turned.x), Math.round(turned.y)];
    turned.x -= dx;
    turned.y -= dy;
    if (dx || dy) send({ type: "wheel", dx, dy, ...position(event) });
  }
  canvas.addEventListener("wheel", wheel, { signal, passive: false });
}

/**
 * Returns the key as the desktop is to get it. A shortcut's letter goes by Shift alone, not by Caps Lock,
 * and with a layout such as the Russian one by the key's place.
 * @param {KeyboardEvent} event
 */
function keyOf(event) {
  if (picksCharacter(event) || !(event.ctrlKey || event.altKey || event.metaKey)) return event.key;
  const key = /^Key/.test(event.code) && /[^ -~]/.test(event.key) ? event.code.slice(3) : event.key;
  if (!/^[a-z]$/i.test(key)) return key;
  return event.shiftKey ? key.toUpperCase() : key.toLowerCase();
}

/**
 * AltGr, and Option on a Mac, pick a character. Windows reports AltGr as Ctrl with Alt.
 * @param {KeyboardEvent | MouseEvent} event
 */
function picksCharacter(event) {
  return event.getModifierState("AltGraph") || (apple && event.altKey && event instanceof KeyboardEvent && [...event.key].length === 1);
}

/**
 * @param {HTMLTextAreaElement} keys has the focus, so that input methods and paste work
 * @param {Relay} relay
 */
export function relayKeyboard(keys, { send, complain, leave, signal }) {
  /** @type {Set<string>} */
  const held = new Set();
  // After a copy on the desktop, paste means its clipboard, until the person has been elsewhere.
  // The desktop tells that by itself, but too late if Ctrl+V comes before the application has dealt with Ctrl+C.
  let copiedThere = false;
  let pasteKeys = "ctrl+v";

  /**
   * Brings the desktop's modifiers in line with the event's, whichever presses and releases the page has missed.
   * @param {KeyboardEvent | MouseEvent} event
   */
  function modifiers(event) {
    const picks = picksCharacter(event);
    return hold({
      Shift: event.shiftKey,
      Control: !picks && (event.ctrlKey || (apple && event.metaKey)),
      Alt: !picks && event.altKey,
      Super: !apple && event.metaKey,
    });
  }

  /** @param {Record<string, boolean>} wanted */
  function hold(wanted) {
    for (const key of ["Shift", "Control", "Alt", "Super"]) {
      const down = wanted[key] ?? false;
      if (down === held.has(key)) continue;
      held[down ? "add" : "delete"](key);
      send({ type: down ? "keydown" : "keyup", key });
    }
  }

  /** @param {KeyboardEvent} event */
  function keydown(event) {
    if (event.ctrlKey && event.altKey && event.shiftKey && !event.getModifierState("AltGraph")) return leave();
    if (event.isComposing || event.keyCode === 229 || localKeys.includes(event.key)) return;
    const shortcut = (apple ? event.metaKey : event.ctrlKey) && !event.altKey;
    const key = keyOf(event);
    const paste = (shortcut && key.toLowerCase() === "v") || (event.shiftKey && key === "Insert");
    if (paste) pasteKeys = `${shortcut ? "ctrl+" : ""}${event.shiftKey ? "shift+" : ""}${key.toLowerCase()}`;
    if (paste && !copiedThere) return; // the browser follows with a paste event
    copiedThere ||= shortcut && /^[cx]$/i.test(key);
    event.preventDefault();
    modifiers(event);
    if (!["Shift", "Control", "Alt", "Meta", "OS", "Super"].includes(key)) send({ type: "keydown", key });
  }

  /** @type {(type: "text" | "paste", text: string) => void} */
  function enter(type, text) {
    if (text.length > maxPaste) return complain(`Nothing was pasted: the limit is ${maxPaste.toLocaleString("en")} characters.`);
    hold({});
    send(type === "paste" ? { type, text, key: pasteKeys } : { type, text });
  }

  /** Sends what an input method or an on-screen keyboard has written. */
  function written() {
    if (keys.value) enter("text", keys.value);
    keys.value = "";
  }

  /** @param {ClipboardEvent} event */
  function pasted(event) {
    event.preventDefault();
    enter("paste", event.clipboardData?.getData("text/plain") ?? "");
  }

  function blurred() {
    held.clear();
    copiedThere = false;
    send({ type: "release" });
  }

  keys.addEventListener("keydown", keydown, { signal });
  keys.addEventListener("keyup", modifiers, { signal });
  keys.addEventListener("paste", pasted, { signal });
  keys.addEventListener("compositionend", written, { signal });
  keys.addEventListener("input", (event) => (event instanceof InputEvent && event.isComposing) || written(), { signal });
  keys.addEventListener("blur", blurred, { signal });
  keys.addEventListener("focus", () => send({ type: "focus" }), { signal });
  keys.parentElement?.addEventListener("mousedown", modifiers, { signal, capture: true });
}
