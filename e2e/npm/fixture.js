// A stdio MCP server on the official SDK, of the revisions up to 2025-11-25.
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { ResultSchema } from "@modelcontextprotocol/sdk/types.js";
import { capabilities, form, handlers, result, sample, text, tool } from "./fixtures.js";

const server = new Server({ name: "fixture", version: "1.0.0" }, { capabilities });

function asking(name, method, paramsOf) {
  tool(name, async (call, _, request) => {
    const answer = await request.sendRequest({ method, params: paramsOf(call.arguments) }, ResultSchema).catch((error) => error.message);
    return result(text(JSON.stringify(answer)));
  });
}

const titled = (...values) => values.map((value) => ({ const: value, title: value.toUpperCase() }));
const choice = { type: "string", enum: ["a", "b"] };

asking("test_sampling", "sampling/createMessage", ({ prompt }) => sample(prompt));
asking("test_elicitation", "elicitation/create", ({ message }) => form(message, { username: { type: "string" }, email: { type: "string" } }));
asking("list_roots", "roots/list", () => ({}));
asking("test_elicitation_sep1034_defaults", "elicitation/create", () =>
  form("Defaults", {
    name: { type: "string", default: "John Doe" },
    age: { type: "integer", default: 30 },
    score: { type: "number", default: 95.5 },
    status: { type: "string", enum: ["active", "inactive", "pending"], default: "active" },
    verified: { type: "boolean", default: true },
  }),
);
asking("test_elicitation_sep1330_enums", "elicitation/create", () =>
  form("Choices", {
    untitledSingle: choice,
    titledSingle: { type: "string", oneOf: titled("a", "b") },
    legacyEnum: { ...choice, enumNames: ["A", "B"] },
    untitledMulti: { type: "array", items: choice },
    titledMulti: { type: "array", items: { anyOf: titled("a", "b") } },
  }),
);

tool("mirror", ({ arguments: args, _meta }) => ({
  ...result({ ...text("mirrored"), annotations: { priority: 0.5 } }),
  structuredContent: { arguments: args },
  _meta: { trace: _meta?.trace },
}));

let cancelled = 0;
tool("hang", async ({ _meta }, notify, request) => {
  const aborted = new Promise((resolve) => request.signal.addEventListener("abort", resolve));
  await notify("progress", { progressToken: _meta.progressToken, progress: 1, message: "hanging" });
  await aborted;
  cancelled++;
  return result();
});
tool("count_cancelled", () => result(text(String(cancelled))));

const watched = new Set();
handlers["resources/subscribe"] = ({ uri }) => watched.add(uri) && {};
handlers["resources/unsubscribe"] = ({ uri }) => (watched.delete(uri), {});
tool("list_watched", () => result(text(JSON.stringify([...watched]))));

server.fallbackRequestHandler = async ({ method, params }, request) =>
  handlers[method](params, (name, params) => request.sendNotification({ method: `notifications/${name}`, params }), request);
await server.connect(new StdioServerTransport());
