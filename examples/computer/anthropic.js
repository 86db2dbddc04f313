// Usage: ANTHROPIC_API_KEY=... DESKHOST_TOKEN=... node anthropic.js MODEL "the task"

import Anthropic from "@anthropic-ai/sdk";
import { act, close } from "./desktop.js";

const [model = "", task = ""] = process.argv.slice(2);
const anthropic = new Anthropic();
/** @type {Anthropic.MessageParam[]} */
const messages = [{ role: "user", content: [{ type: "text", text: task }] }];

for (let step = 0; step < 50; step++) {
  const reply = await anthropic.messages.create({ model, max_tokens: 8192, tools: [{ type: "computer_toolset_20260801" }], messages });
  /** @type {Anthropic.ToolResultBlockParam[]} */
  const results = [];
  for (const block of reply.content) {
    if (block.type === "text") console.log(block.text);
    if (block.type !== "tool_use") continue;
    // The toolset has a tool for each action.
    const { text, screen, failed } = await act({ action: block.name, .../** @type {object} */ (block.input) });
    /** @type {(Anthropic.TextBlockParam | Anthropic.ImageBlockParam)[]} */
    const content = [{ type: "text", text }];
    if (screen && !failed) content.push({ type: "image", source: { type: "base64", media_type: screen.mimeType === "image/png" ? "image/png" : "image/jpeg", data: screen.data } });
    results.push({ type: "tool_result", tool_use_id: block.id, toolset_name: "computer", is_error: failed, content });
  }
  if (results.length === 0) break;
  messages.push({ role: "assistant", content: reply.content }, { role: "user", content: results });
}
await close();
