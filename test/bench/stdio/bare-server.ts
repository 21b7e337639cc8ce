// The least that an MCP server can do: one request, with no checks. node bare-server.js HOST_URL
import { Server } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';

serveStdio(() => {
  const server = new Server({ name: 'bare', version: '1' }, { capabilities: { tools: {} } });
  server.setRequestHandler('tools/call', async ({ params }) => {
    const { operationId, body } = params.arguments as { operationId: string; body?: object };
    const [method, path] = operationId.split(' ');
    const response = await fetch(process.argv[2] + path, { method, body: JSON.stringify(body) });
    return { content: [{ type: 'text', text: await response.text() }] };
  });
  return server;
});
