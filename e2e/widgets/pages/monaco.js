import * as monaco from "monaco-editor";
import { root, state } from "../state.js";

root.innerHTML = `<div class="form"><div id="script" style="height:200px"></div><div id="query" style="height:200px"></div></div>`;
for (const [id, ariaLabel, value] of [["script", "Script", "let old = 1;\nlet older = 2;"], ["query", "Query", ""]]) {
  const editor = monaco.editor.create(document.getElementById(id), { ariaLabel, value, language: "rust" });
  state[id] = value;
  editor.onDidChangeModelContent(() => (state[id] = editor.getValue()));
}
