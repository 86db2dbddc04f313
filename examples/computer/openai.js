// Usage: OPENAI_API_KEY=... DESKHOST_TOKEN=... node openai.js MODEL "the task"

import OpenAI from "openai";
import { act, close } from "./desktop.js";

const [model = "", task = ""] = process.argv.slice(2);
const openai = new OpenAI();
/** @type {OpenAI.Responses.ResponseInput} */
const input = [{ type: "message", role: "user", content: task }];

for (let step = 0; step < 50; step++) {
  const reply = await openai.responses.create({ model, max_output_tokens: 8192, store: false, tools: [{ type: "computer" }], input });
  if (reply.output_text) console.log(reply.output_text);
  const calls = reply.output.filter((item) => item.type === "computer_call");
  if (calls.length === 0) break;
  input.push(.../** @type {OpenAI.Responses.ResponseInput} */ (reply.output));
  for (const call of calls) {
    if (call.pending_safety_checks?.length) throw new Error("The next action needs a person's confirmation.");
    const { text, screen, failed } = await act({ actions: call.actions ?? [call.action] });
    if (!screen) throw new Error(text);
    input.push({ type: "computer_call_output", call_id: call.call_id, output: { type: "computer_screenshot", image_url: `data:${screen.mimeType};base64,${screen.data}` } });
    if (failed) input.push({ type: "message", role: "user", content: text });
  }
}
await close();
