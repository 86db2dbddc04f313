// What fixture.js and fixture-stateless.js both serve: the tools, prompts and resources that the conformance suite asks for.
import { setTimeout as sleep } from "node:timers/promises";

export const text = (text) => ({ type: "text", text });
export const result = (...content) => ({ content });
const image = { type: "image", mimeType: "image/gif", data: "R0lGODlhAQABAIAAAAAAAP///ywAAAAAAQABAAACAUwAOw==" };
const audio = { type: "audio", mimeType: "audio/wav", data: "UklGRiQAAABXQVZFZm10IBAAAAABAAEAQB8AAEAfAAABAAgAZGF0YQAAAAA=" };
const embedded = (uri) => ({ type: "resource", resource: { uri, mimeType: "text/plain", text: "a note" } });

const tools = new Map();
const prompts = new Map();

// run gets the request's params, and a function that sends a notification.
export function tool(name, run, properties = {}) {
  tools.set(name, { run, definition: { name, description: `The fixture's ${name}.`, inputSchema: { type: "object", properties } } });
}

export function prompt(name, run, ...names) {
  prompts.set(name, { run, definition: { name, description: `The fixture's ${name}.`, arguments: names.map((name) => ({ name, required: true })) } });
}

export const said = (...contents) => ({ messages: contents.map((content) => ({ role: "user", content })) });
export const form = (message, properties) => ({ message, requestedSchema: { type: "object", properties } });
export const sample = (question) => ({ messages: said(text(question)).messages, maxTokens: 100 });

tool("test_simple_text", () => result(text("some text")));
tool("test_image_content", () => result(image));
tool("test_audio_content", () => result(audio));
tool("test_embedded_resource", () => result(embedded("test://note")));
tool("test_multiple_content_types", () => result(text("three kinds"), image, embedded("test://note")));
tool("test_error_handling", () => ({ ...result(text("failed as asked")), isError: true }));
tool("test_custom_headers", ({ arguments: { region } }) => result(text(`in ${region}`)), { region: { type: "string", "x-mcp-header": "Region" } });

tool("test_tool_with_progress", async ({ _meta }, notify) => {
  for (const progress of _meta?.progressToken === undefined ? [] : [0, 50, 100]) {
    await notify("progress", { progressToken: _meta.progressToken, progress, total: 100 });
    await sleep(50);
  }
  return result(text("all done"));
});

for (const name of ["test_tool_with_logging", "test_logging_tool"]) {
  tool(name, async (_, notify) => {
    for (const data of ["begun", "half done", "done"]) await notify("message", { level: "info", data });
    return result(text("logged"));
  });
}

tool("test_trigger_tool_change", async (_, notify) => {
  const name = `added_${tools.size}`;
  tool(name, () => result(text("I am new")));
  await notify("tools/list_changed");
  return result(text(name));
});

tool("test_trigger_prompt_change", async (_, notify) => {
  prompt(`added_${prompts.size}`, () => said(text("I am new")));
  await notify("prompts/list_changed");
  return result();
});

tool("touch", async ({ arguments: { uri } }, notify) => {
  await notify("resources/updated", { uri });
  return result();
});

prompt("test_simple_prompt", () => said(text("a simple prompt")));
prompt("test_prompt_with_arguments", ({ arguments: { arg1, arg2 } }) => said(text(`${arg1} and ${arg2}`)), "arg1", "arg2");
prompt("test_prompt_with_embedded_resource", ({ arguments: { resourceUri } }) => said(embedded(resourceUri), text("Read it.")), "resourceUri");
prompt("test_prompt_with_image", () => said(image, text("Look at it.")));

const resources = {
  "test://static-text": { mimeType: "text/plain", text: "a text" },
  "test://static-binary": { mimeType: image.mimeType, blob: image.data },
  "test://watched-resource": { mimeType: "text/plain", text: "it may change" },
};

export const fault = (code, message, data) => Object.assign(new Error(message), { code, data });

function read({ uri }) {
  const id = /^test:\/\/template\/(\w+)\/data$/.exec(uri)?.[1];
  const content = id ? { mimeType: "application/json", text: JSON.stringify({ id }) } : resources[uri];
  if (!content) throw fault(-32002, "no such resource", { uri });
  return { contents: [{ uri, ...content }] };
}

const definitions = (map) => [...map.values()].map((each) => each.definition);

export const handlers = {
  "tools/list": () => ({ tools: definitions(tools) }),
  "tools/call": (params, ...rest) => tools.get(params.name).run(params, ...rest),
  "prompts/list": () => ({ prompts: definitions(prompts) }),
  "prompts/get": (params, ...rest) => {
    if (!prompts.has(params.name)) throw fault(-32602, "no such prompt");
    return prompts.get(params.name).run(params, ...rest);
  },
  "resources/list": () => ({ resources: Object.keys(resources).map((uri) => ({ uri, name: uri.slice(7), description: "One of the fixture's." })) }),
  "resources/templates/list": () => ({ resourceTemplates: [{ uriTemplate: "test://template/{id}/data", name: "data" }] }),
  "resources/read": read,
  "completion/complete": ({ argument }) => ({ completion: { values: [`${argument.value}is`] } }),
};

export const capabilities = {
  tools: { listChanged: true },
  prompts: { listChanged: true },
  resources: { listChanged: true, subscribe: true },
  completions: {},
  logging: {},
};
