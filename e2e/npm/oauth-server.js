// An MCP server behind the official SDK's authorization server, on loopback. It prints its address.
// Its tool "expire" ends every access token, and each refresh token is good for one use.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { DemoInMemoryAuthProvider } from "@modelcontextprotocol/sdk/examples/server/demoInMemoryOAuthProvider.js";
import { InvalidGrantError, InvalidTokenError } from "@modelcontextprotocol/sdk/server/auth/errors.js";
import { requireBearerAuth } from "@modelcontextprotocol/sdk/server/auth/middleware/bearerAuth.js";
import { getOAuthProtectedResourceMetadataUrl, mcpAuthRouter } from "@modelcontextprotocol/sdk/server/auth/router.js";
import { createMcpExpressApp } from "@modelcontextprotocol/sdk/server/express.js";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";

const app = createMcpExpressApp();
const listener = app.listen(0, "127.0.0.1");
await once(listener, "listening");
const address = new URL(`http://127.0.0.1:${listener.address().port}/mcp`);

class Provider extends DemoInMemoryAuthProvider {
  renewable = new Map();

  withRefresh(tokens) {
    const refresh_token = randomUUID();
    this.renewable.set(refresh_token, this.tokens.get(tokens.access_token));
    return { ...tokens, refresh_token };
  }

  async exchangeAuthorizationCode(...args) {
    return this.withRefresh(await super.exchangeAuthorizationCode(...args));
  }

  async exchangeRefreshToken(_client, refreshToken, _scopes, resource) {
    const old = this.renewable.get(refreshToken);
    if (!this.renewable.delete(refreshToken) || resource?.href !== address.href) throw new InvalidGrantError("spent, or for another resource");
    const token = randomUUID();
    this.tokens.set(token, { ...old, token });
    return this.withRefresh({ access_token: token, token_type: "bearer", expires_in: 3600 });
  }

  async verifyAccessToken(token) {
    if (!this.tokens.has(token)) throw new InvalidTokenError("expired");
    return super.verifyAccessToken(token);
  }
}

const provider = new Provider((resource) => resource?.href === address.href);
app.use(mcpAuthRouter({ provider, issuerUrl: new URL(address.origin), resourceServerUrl: address, scopesSupported: ["crm"] }));
const guard = requireBearerAuth({ verifier: provider, requiredScopes: ["crm"], resourceMetadataUrl: getOAuthProtectedResourceMetadataUrl(address) });

app.post("/mcp", guard, async (request, response) => {
  const server = new McpServer({ name: "crm", version: "1" });
  server.registerTool("token", {}, ({ authInfo }) => ({ content: [{ type: "text", text: authInfo.token }] }));
  server.registerTool("expire", {}, () => (provider.tokens.clear(), { content: [] }));
  server.registerTool("revoke", {}, () => (provider.tokens.clear(), provider.renewable.clear(), { content: [] }));
  const transport = new StreamableHTTPServerTransport({});
  await server.connect(transport);
  await transport.handleRequest(request, response, request.body);
});
app.all("/mcp", (_, response) => response.sendStatus(405));
console.log(address.href);
