import "quill/dist/quill.snow.css";
import Quill from "quill";
import { root, state } from "../state.js";

root.innerHTML = `<div class="form"><div><div id="body"><p>First draft</p><p>Second line</p></div></div></div>`;
const quill = new Quill("#body", { theme: "snow" });
Object.assign(quill.root, { role: "textbox", ariaLabel: "Body", ariaMultiLine: "true" });
const read = () => Object.assign(state, { body: quill.getText().trimEnd(), bold: !!quill.getFormat(0, 5).bold });
read();
quill.on("text-change", read);
