// Every text reaches the page through textContent. The content security policy refuses the other ways.

/**
 * @template {Element} T
 * @param {ParentNode} root
 * @param {string} selector
 * @param {new () => T} type
 * @returns {T}
 */
export function findAs(root, selector, type) {
  const found = root.querySelector(selector);
  if (!(found instanceof type)) throw new Error(`the page lacks ${selector}`);
  return found;
}

/** @type {(root: ParentNode, selector: string) => HTMLElement} */
export const find = (root, selector) => findAs(root, selector, HTMLElement);

/** @param {string} id of a template */
export function clone(id) {
  return find(document.importNode(findAs(document, `template#${id}`, HTMLTemplateElement).content, true), "*");
}

/**
 * Leaves an unchanged text alone, and with it the person's selection.
 * @param {ParentNode} root
 * @param {string} selector
 * @param {string | number} text
 */
export function put(root, selector, text) {
  const element = find(root, selector);
  if (element.textContent !== String(text)) element.textContent = String(text);
  return element;
}

/** @type {(root: ParentNode, text: string, tone?: string) => void} */
export function putState(root, text, tone = "") {
  put(root, ".state", text).className = `badge state ${tone}`;
}

/** @type {(tag: string, textContent: string, className?: string) => HTMLElement} */
export const make = (tag, textContent, className = "") => Object.assign(document.createElement(tag), { textContent, className });

/**
 * Makes children the content of list. What is in its place already is not moved, and so keeps the focus.
 * @param {Element} list
 * @param {Element[]} children
 */
export function arrange(list, children) {
  const wanted = new Set(children);
  for (const old of [...list.children]) if (!wanted.has(old)) old.remove();
  children.forEach((child, i) => list.children[i] === child || list.insertBefore(child, list.children[i] ?? null));
}

/**
 * Returns the ring that marks a click.
 * @param {Point} point
 * @param {[number, number]} size of the picture whose pixels point counts
 */
export function ring({ x, y }, [width, height]) {
  const mark = make("span", "", "mark");
  Object.assign(mark.style, { left: `${(100 * (x + 0.5)) / width}%`, top: `${(100 * (y + 0.5)) / height}%` });
  return mark;
}

/**
 * Copies text, and says so on the control for a moment. It reports whether it could: over plain HTTP a page may not.
 * @param {HTMLElement} control
 * @param {string} text
 */
export async function copy(control, text) {
  try {
    await navigator.clipboard.writeText(text);
  } catch {
    return false;
  }
  const label = (control.dataset.label ??= control.textContent ?? "");
  control.textContent = "Copied";
  setTimeout(() => (control.textContent = label), 2000);
  return true;
}

/**
 * Has the browser save something as a file.
 * @param {Blob} contents
 * @param {string} name
 */
export function save(contents, name) {
  const href = URL.createObjectURL(contents);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
