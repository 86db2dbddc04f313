import { basicSetup, EditorView } from "codemirror";
import { root, state } from "../state.js";

root.className = "form";
for (const [id, label, doc] of [["config", "Config", "a = 1\nb = 2"], ["snippet", "Snippet", ""]]) {
  state[id] = doc;
  const track = EditorView.updateListener.of((update) => (state[id] = update.state.doc.toString()));
  new EditorView({ parent: root, doc, extensions: [basicSetup, track, EditorView.contentAttributes.of({ "aria-label": label })] });
}
