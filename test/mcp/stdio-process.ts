import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { ADMIN_TOKEN, built, type Hatchway, temporaryFolder } from '../support/index.js';
import { connect, type ERAS } from './fixtures.js';

/** The official client on a real `hatchway mcp` that shares a service's database and data folder. */
export async function startStdioBeside(
  { databaseUrl, dataDir, settings }: Hatchway,
  file: string,
  era?: (typeof ERAS)[number],
) {
  const transport = new StdioClientTransport({
    command: process.execPath,
    args: [built('src/cli/main.ts'), 'mcp', '--config', file],
    cwd: temporaryFolder(),
    stderr: 'pipe',
    env: {
      DATABASE_URL: databaseUrl,
      HATCHWAY_DATA_DIR: dataDir,
      HATCHWAY_ADMIN_TOKEN: ADMIN_TOKEN,
      HATCHWAY_SECRET_KEY: settings.secretKey.toString('hex'),
    },
  });
  let log = '';
  transport.stderr!.on('data', (chunk) => (log += chunk));
  const mcp = await connect(transport, era);
  const pid = transport.pid!;
  return { ...mcp, log: () => log, signal: (name: NodeJS.Signals) => process.kill(pid, name) };
}
