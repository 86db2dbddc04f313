// A desktop of a running host that has the computer plugin. `host client-config claude-code` shows the URL and the token.

import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { CallToolResultSchema } from "@modelcontextprotocol/sdk/types.js";

const client = new Client({ name: "computer-loop", version: "1" });
const transport = new StreamableHTTPClientTransport(new URL(process.env.DESKHOST_URL ?? "http://127.0.0.1:8931/mcp"), {
  requestInit: { headers: { Authorization: `Bearer ${process.env.DESKHOST_TOKEN}` } },
});
await client.connect(transport);

/**
 * Carries out an action as the model wrote it.
 * @param {Record<string, unknown>} action
 */
export async function act(action) {
  const { content, isError } = CallToolResultSchema.parse(await client.callTool({ name: "action__computer", arguments: action }));
  return {
    text: content.map((block) => (block.type === "text" ? block.text : "")).join(""),
    screen: content.find((block) => block.type === "image"),
    failed: isError === true,
  };
}

export async function close() {
  await transport.terminateSession();
  await client.close();
}
