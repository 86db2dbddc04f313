// Asks a server the same things directly and through the host, with the official client, and fails if the answers differ.
//
//     node differential.js NAME URL COMMAND...      with the token in $TOKEN, and a directory or a page in $SUBJECT
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import * as types from "@modelcontextprotocol/sdk/types.js";

const [name, url, command, ...args] = process.argv.slice(2);
const subject = process.env.SUBJECT;

async function until(holds) {
  while (!(await holds())) await sleep(20);
}

// Each takes a client, a function that calls a tool, and one that notes an answer.
const scripts = {
  async everything(client, call, note, heard) {
    await call("echo", { message: 'Zoë <b>\n"日本語"' });
    await call("get-tiny-image");
    await call("get-annotated-message", { messageType: "error", includeImage: true });
    await call("get-structured-content", { location: "Chicago" });
    await call("trigger-sampling-request", { prompt: "Why?" });
    await call("trigger-elicitation-request");
    await call("get-roots-list");
    for (const link of (await call("get-resource-links", { count: 2 })).content.slice(1)) {
      note((await client.readResource({ uri: link.uri })).contents[0].uri);
    }
    const zipped = await call("gzip-file-as-resource", { name: "a.gz", data: "data:text/plain,hello" });
    note(await client.readResource({ uri: zipped.content[0].uri }));
    note(await client.getPrompt({ name: "args-prompt", arguments: { city: "Zürich" } }));
    note(await client.getPrompt({ name: "args-prompt" }).catch((error) => error.message));
    note(await client.complete({ ref: { type: "ref/prompt", name: "completable-prompt" }, argument: { name: "department", value: "E" } }));
    const [{ uriTemplate }] = (await client.listResourceTemplates()).resourceTemplates;
    note(await client.complete({ ref: { type: "ref/resource", uri: uriTemplate }, argument: { name: "resourceId", value: "3" } }));

    const [{ uri }] = (await client.listResources()).resources;
    await client.setLoggingLevel("info");
    await client.subscribeResource({ uri });
    await call("toggle-subscriber-updates");
    await until(() => heard.some((n) => n.method === "notifications/resources/updated" && n.params.uri === uri));
    await until(() => heard.some((n) => n.method === "notifications/message" && n.params.data.includes(uri)));
    await call("toggle-subscriber-updates");
    await client.unsubscribeResource({ uri });

    const research = { name: call.prefix + "simulate-research-query", arguments: { topic: "python", ambiguous: true } };
    const other = { method: "tools/call", params: { ...research, arguments: { topic: "other" }, task: {} } };
    await client.experimental.tasks.cancelTask((await client.request(other, types.CreateTaskResultSchema)).task.taskId);
    const events = [];
    for await (const event of client.experimental.tasks.callToolStream(research)) events.push(event);
    note([events[0].type, events.at(-1).result.content, (await client.experimental.tasks.listTasks()).tasks.map((task) => task.status)]);
  },

  async filesystem(_, call) {
    await call("list_allowed_directories");
    await call("write_file", { path: `${subject}/a.txt`, content: "café\r\n" });
    await call("edit_file", { path: `${subject}/a.txt`, edits: [{ oldText: "café", newText: "thé" }] });
    await call("read_text_file", { path: `${subject}/a.txt` });
    await call("read_media_file", { path: `${subject}/a.txt` });
    await call("directory_tree", { path: subject });
    await call("read_text_file", { path: `${subject}/missing.txt` });
  },

  async memory(_, call) {
    await call("create_entities", { entities: ["Zoë", "日本"].map((name) => ({ name, entityType: "a", observations: ["b"] })) });
    await call("create_relations", { relations: [{ from: "Zoë", to: "日本", relationType: "visits" }] });
    await call("search_nodes", { query: "Zoë" });
    await call("add_observations", { observations: [{ entityName: "nobody", contents: ["c"] }] });
    await call("read_graph");
    await call("delete_entities", { entityNames: ["Zoë", "日本"] });
  },

  async playwright(_, call) {
    await call("browser_navigate", { url: subject });
    await call("browser_snapshot");
    await call("browser_evaluate", { function: "() => document.title" });
    await call("browser_take_screenshot");
    await call("browser_close");
  },
};

async function interview(transport, prefix) {
  const client = new Client({ name: "e2e", version: "1" }, { capabilities: { sampling: {}, elicitation: { form: {}, url: {} }, roots: {} } });
  const answers = [];
  const heard = [];
  const note = (answer) => answers.push(answer);
  const answering = (schema, answer) => client.setRequestHandler(schema, ({ params: { _meta, ...asked } }) => (note(asked), answer));
  answering(types.CreateMessageRequestSchema, { role: "assistant", model: "none", content: { type: "text", text: "Because." } });
  answering(types.ElicitRequestSchema, { action: "accept", content: { name: "Zoë", interpretation: "snake" } });
  client.setRequestHandler(types.ListRootsRequestSchema, () => ({ roots: name === "playwright" ? [] : [{ uri: `file://${subject}`, name: "work" }] }));
  client.fallbackNotificationHandler = async (notification) => heard.push(notification);
  await client.connect(transport);

  const call = async (tool, args = {}) => {
    const result = await client.callTool({ name: prefix + tool, arguments: args });
    return note(result), result;
  };
  call.prefix = prefix;
  const offered = client.getServerCapabilities();
  const { tools } = await client.listTools();
  for (const tool of tools.filter((t) => t.name.startsWith(prefix))) {
    delete tool.inputSchema.properties.session_id;
    // A client may call a tool of a task either way through the host.
    note({ ...tool, name: tool.name.slice(prefix.length), execution: tool.execution?.taskSupport.replace("required", "optional") });
  }
  const resources = offered.resources ? (await client.listResources()).resources : [];
  note([resources, offered.resources ? (await client.listResourceTemplates()).resourceTemplates : [], offered.prompts ? (await client.listPrompts()).prompts : []]);
  for (const { uri } of resources) note(await client.readResource({ uri }));
  await scripts[name](client, call, note, heard);
  await transport.terminateSession?.();
  await client.close();
  const timeless = JSON.stringify(answers).replace(/\d{4}-\d\d-\d\dT[\d.:-]+Z|\d+:\d\d:\d\d(.[AP]M)?/g, "TIME");
  return { instructions: client.getInstructions() ?? "", answers: JSON.parse(timeless) };
}

const direct = await interview(new StdioClientTransport({ command, args, env: process.env }), "");
const hosted = await interview(new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers: { Authorization: `Bearer ${process.env.TOKEN}` } } }), "action__");
assert.ok(hosted.instructions.includes(direct.instructions));
direct.answers.forEach((answer, i) => assert.deepEqual(hosted.answers[i], answer));
assert.equal(hosted.answers.length, direct.answers.length);
console.log(`${direct.answers.length} answers are the same`);
