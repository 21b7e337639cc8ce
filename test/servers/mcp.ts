import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { connect } from '../mcp/fixtures.js';
import { ADMIN_TOKEN, built, createDatabase, temporaryFolder } from '../support/index.js';

export type Agent = Awaited<ReturnType<typeof startAgent>>;

/** The official MCP client on a real `hatchway mcp`, with these settings and an empty workspace. */
export async function startAgent(settings: object, env: Record<string, string> = {}) {
  const [folder, workspace] = [temporaryFolder(), temporaryFolder()];
  const file = join(folder, 'hatchway.json');
  writeFileSync(file, JSON.stringify(settings));
  const transport = new StdioClientTransport({
    command: process.execPath,
    args: [built('src/cli/main.ts'), 'mcp', '--config', file],
    cwd: workspace,
    env: {
      DATABASE_URL: await createDatabase(),
      HATCHWAY_DATA_DIR: join(folder, 'data'),
      HATCHWAY_ADMIN_TOKEN: ADMIN_TOKEN,
      HATCHWAY_SECRET_KEY: '5e'.repeat(32),
      HATCHWAY_LOG_LEVEL: 'error',
      ...env,
    },
  });
  const mcp = await connect(transport);
  /** The parsed result or refusal of a tool. */
  const use = async (tool: string, args: object) => (await mcp.call(tool, args)).body;
  return { ...mcp, workspace, use };
}
