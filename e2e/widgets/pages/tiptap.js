import { Editor } from "@tiptap/core";
import StarterKit from "@tiptap/starter-kit";
import { root, state } from "../state.js";

root.innerHTML = `<div class="form"><div id="comment" style="border:1px solid"></div><div id="summary" style="border:1px solid"></div></div>`;
for (const [id, label, content] of [["comment", "Comment", ""], ["summary", "Summary", "<h2>Old title</h2><p>Old <b>bold</b> text</p>"]]) {
  new Editor({
    element: document.getElementById(id),
    extensions: [StarterKit],
    content,
    editorProps: { attributes: { role: "textbox", "aria-label": label } },
    onUpdate: ({ editor }) => (state[id] = editor.getText({ blockSeparator: "\n" }).trimEnd()),
  });
}
