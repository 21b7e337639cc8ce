import { Console } from 'node:console';
import { NestFactory } from '@nestjs/core';
import { type Command, InvalidArgumentError } from 'commander';
import { DEFAULT_LIMITS, KIB, StartError } from '../../config/index.js';
import { HatchwayModule } from '../app/index.js';
import { StdioSessions } from '../mcp/index.js';
import { DatabaseServer, isId, JsonLogger, Problem } from '../platform/index.js';
import { addHostOptions } from './host-options.js';
import { type McpOptions, prepareStdioRun } from './mcp-settings.js';
import { reloadOnHangUp, stopOnSignal } from './signals.js';

const MAX_NAME_LENGTH = 100;
const EXAMPLE = `
An MCP client starts this command itself. Logs go to standard error.

Example:
  hatchway mcp --openapi ./api.yaml --base-url https://api.example.com --token-env API_TOKEN`;

export function addMcpCommand(program: Command): void {
  addHostOptions(program.command('mcp'))
    .description('serve the tools to one MCP client, over standard input and output')
    .option('--read-only', 'refuse writes: the run is in ask mode')
    .option(
      '--workspace <folder>',
      'where files are uploaded from and installed (default: the current folder)',
    )
    .option('--no-workspace', 'let the tools touch no files')
    .option('--inline-bytes <n>', 'the largest response shown whole (default: 24576)', parseInlineBytes)
    .option(
      '--company <id>',
      "the run's company, which fills {companyId} in paths (default: none)",
      parseName,
    )
    .option(
      '--agent <id>',
      "the run's agent, as a run-jwt host sees it (default: one for each folder)",
      parseName,
    )
    .addHelpText('after', EXAMPLE)
    .action(serveMcp);
}

async function serveMcp(options: McpOptions): Promise<void> {
  // One stray line from any library would break the protocol.
  globalThis.console = new Console(process.stderr);
  const { settings, binding } = prepareStdioRun(options);
  // PostgreSQL takes about as long to start as Nest takes to read the modules.
  await DatabaseServer.openEarly(settings);
  const app = await NestFactory.createApplicationContext(HatchwayModule.withSettings(settings), {
    logger: new JsonLogger(settings.logLevel),
    abortOnError: false,
  });
  reloadOnHangUp(app, () => prepareStdioRun(options).settings);
  const session = await app
    .get(StdioSessions)
    .open(binding)
    .catch((error: unknown) => {
      if (!(error instanceof Problem)) throw error;
      const advice = error.detail.includes('workspace') ? ' See --workspace and --no-workspace.' : '';
      throw new StartError(`The run cannot be admitted: ${error.detail}${advice}`);
    });
  const closed = session.ended.then(() => app.close());
  stopOnSignal(() => session.hangUp().then(() => closed));
  await closed;
  process.exit(0);
}

function parseInlineBytes(text: string): number {
  const bytes = /^\d+$/.test(text) ? Number(text) : NaN;
  if (bytes >= KIB && bytes <= DEFAULT_LIMITS.inlineBytes) return bytes;
  throw new InvalidArgumentError(`Give a whole number from ${KIB} to ${DEFAULT_LIMITS.inlineBytes}.`);
}

function parseName(text: string): string {
  if (isId(text) && text.length <= MAX_NAME_LENGTH) return text;
  throw new InvalidArgumentError(`Give 1 to ${MAX_NAME_LENGTH} characters.`);
}
