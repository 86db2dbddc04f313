// A stdio MCP server that speaks only 2026-07-28, and so asks for input by its results.
import { createInterface } from "node:readline";
import { capabilities, fault, form, handlers, prompt, result, said, sample, text, tool } from "./fixtures.js";

const key = (name) => `io.modelcontextprotocol/${name}`;
const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));

const elicit = (field, type = "string") => ({ method: "elicitation/create", params: form(`Your ${field}?`, { [field]: { type } }) });
const sampling = (question = "Say something.") => ({ method: "sampling/createMessage", params: sample(question) });
const roots = { method: "roots/list", params: {} };

// asks returns a handler that puts each round's questions until they are answered.
function asks(finish, ...rounds) {
  return (params) => {
    let round = Number(params.requestState ?? 0);
    const questions = (round) => (typeof rounds[round] === "function" ? rounds[round](params) : rounds[round]);
    if (Object.keys(questions(round)).every((name) => params.inputResponses?.[name])) round++;
    if (round === rounds.length) return finish(text(`state-ok ${JSON.stringify(params.inputResponses)}`));
    return { resultType: "input_required", inputRequests: questions(round), requestState: String(round) };
  };
}

const declared = ({ _meta }) => _meta[key("clientCapabilities")];
const rounds = {
  elicitation: [{ user_name: elicit("name") }],
  sampling: [{ capital_question: sampling() }],
  list_roots: [{ client_roots: roots }],
  request_state: [{ confirm: elicit("ok", "boolean") }],
  tampered_state: [{ confirm: elicit("ok", "boolean") }],
  multi_round: [{ step1: elicit("name") }, { step2: elicit("color") }],
  multiple_inputs: [{ user_name: elicit("name"), greeting: sampling(), client_roots: roots }],
  capabilities: [(params) => (declared(params).elicitation ? { form: elicit("name") } : { model: sampling() })],
};
for (const [name, each] of Object.entries(rounds)) tool(`test_input_required_result_${name}`, asks(result, ...each));
tool("test_streaming_elicitation", asks(result, ...rounds.elicitation));
tool("test_sampling", asks(result, (params) => ({ model: sampling(params.arguments.prompt) })));
tool("list_roots", asks(result, ...rounds.list_roots));
prompt("test_input_required_result_prompt", asks(said, { user_context: elicit("context") }));
tool("test_missing_capability", (params) => {
  if (!declared(params).sampling) throw fault(-32021, "this needs sampling", { requiredCapabilities: { sampling: {} } });
  return result();
});
tool("structured_list", () => ({ ...result({ type: "resource_link", uri: "test://static-text", name: "a link" }), structuredContent: [1, 2] }));

const subscriptions = new Map();
tool("list_watched", () => result(text(JSON.stringify([...subscriptions.values()].flatMap((s) => s.resourceSubscriptions ?? [])))));
handlers["server/discover"] = () => ({ supportedVersions: ["2026-07-28"], capabilities, instructions: "Be brief." });

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  const notify = (name, fields) => {
    if (name !== "message" || params._meta[key("logLevel")]) send({ method: `notifications/${name}`, params: fields });
  };
  if (method === "subscriptions/listen") subscriptions.set(id, params.notifications);
  else if (method === "notifications/cancelled") subscriptions.delete(params.requestId);
  else if (id !== undefined) {
    (async () => {
      if (!handlers[method]) throw fault(-32601, `there is no ${method}`);
      send({ id, result: { resultType: "complete", ...(await handlers[method](params, notify)) } });
    })().catch(({ code = -32603, message, data }) => send({ id, error: { code, message, data } }));
  }
}
