// Stands the host in front of a server of the conformance suite, which judges the host as a client.
//
//     node conformance-client.js HOST URL
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { createInterface } from "node:readline";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";

const [host, url] = process.argv.slice(2);
const scenario = process.env.MCP_CONFORMANCE_SCENARIO;
const context = JSON.parse(process.env.MCP_CONFORMANCE_CONTEXT ?? "{}");
const dir = mkdtempSync(`${tmpdir()}/conformance-`);
process.on("exit", () => rmSync(dir, { recursive: true }));
const config = `${dir}/config.hcl`;
writeFileSync(config, `plugin "action" "server" { url = ${JSON.stringify(url)} }\ndesktop "xvfb" { warm = 0 }\n`);
const env = { PATH: process.env.PATH, HOME: dir, DESKHOST_STATE_DIR: dir, DESKHOST_SOCKET: `${dir}/admin/s`, DESKHOST_CLIENT_SECRET: context.client_secret ?? "" };

// The person and the browser.
async function signIn() {
  const id = context.client_id ?? (scenario === "auth/basic-cimd" && "https://conformance-test.local/client-metadata.json");
  const login = spawn(host, ["login", "server", "--config", config, ...(id ? ["--client-id", id] : [])], { env, stdio: ["ignore", "pipe", "inherit"] });
  const exited = once(login, "exit");
  for await (const line of createInterface({ input: login.stdout })) {
    if (line.startsWith("http://")) await fetch(line);
  }
  return (await exited)[0] === 0;
}

// useTools returns whether the host wants a login.
async function useTools() {
  const client = new Client({ name: "driver", version: "1" }, { capabilities: { elicitation: { form: { applyDefaults: true } } } });
  client.setRequestHandler(ElicitRequestSchema, () => ({ action: "accept", content: {} }));
  await client.connect(new StdioClientTransport({ command: host, args: ["run", config, "--stdio"], env }));
  const tools = (await client.listTools()).tools.filter((t) => t.name.startsWith("action__"));
  const example = ({ properties, required = [] }) => Object.fromEntries(required.map((name) => [name, /number|integer/.test(properties[name].type) ? 2 : "a"]));
  const results = [];
  if (scenario.startsWith("json-schema-2020")) context.toolCalls = [{ name: "json_schema_echo", arguments: { schema: tools[0].inputSchema } }];
  for (const call of context.toolCalls ?? tools.map((t) => ({ name: t.name, arguments: example(t.inputSchema) }))) {
    results.push(await client.callTool(call));
  }
  for (const { uri } of (await client.listResources()).resources) await client.readResource({ uri });
  for (const { name } of (await client.listPrompts()).prompts) await client.getPrompt({ name });
  await client.close();
  return tools.length === 0 || JSON.stringify(results).includes("host login");
}

for (let logins = 0; (await useTools()) && scenario.startsWith("auth/") && logins < 3; logins++) {
  if (!(await signIn())) process.exit(1);
}
