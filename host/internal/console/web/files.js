// The dialog that copies files into and out of a session's desktop.

import { request } from "./account.js";
import { find, findAs, put, save } from "./dom.js";
import { capitalized, messageOf } from "./words.js";

/**
 * @param {HTMLDialogElement} dialog
 * @param {{owner: string, id: string}} session
 */
export function offerFiles(dialog, session) {
  const chooser = findAs(dialog, ".upload", HTMLInputElement);
  const path = findAs(dialog, ".path", HTMLInputElement);
  const say = (/** @type {string} */ text) => put(dialog, ".outcome", text);
  /** @type {(more: Record<string, string>) => string} */
  const address = (more) => `files?${new URLSearchParams({ owner: session.owner, id: session.id, ...more })}`;

  async function upload() {
    const lines = [];
    for (const file of [...(chooser.files ?? [])]) {
      say([...lines, `Uploading ${file.name}…`].join("\n"));
      try {
        const response = await request(address({ name: file.name }), { method: "PUT", body: file });
        lines.push(`Uploaded to ${await response.text()}`);
      } catch (problem) {
        lines.push(`${file.name} was not uploaded. ${capitalized(messageOf(problem))}`);
      }
    }
    chooser.value = "";
    say(lines.join("\n"));
  }

  async function download() {
    say("Downloading…");
    try {
      const contents = await (await request(address({ path: path.value }))).blob();
      const name = path.value.split("/").filter((part) => !["", ".", "..", "~"].includes(part)).at(-1) ?? "home";
      const saved = contents.type === "application/zip" ? `${name}.zip` : name;
      save(contents, saved);
      say(`Downloaded ${saved}`);
    } catch (problem) {
      say(`Not downloaded. ${capitalized(messageOf(problem))}`);
    }
  }

  chooser.addEventListener("change", upload);
  find(dialog, "form").addEventListener("submit", (event) => {
    event.preventDefault();
    void download();
  });
  find(dialog, ".done").addEventListener("click", () => dialog.close());
}
