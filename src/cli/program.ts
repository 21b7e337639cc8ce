import { Command } from 'commander';
import { VERSION } from '../platform/index.js';
import { addAdminCommands } from './admin-commands.js';
import { addCatalogCommands } from './catalog-commands.js';
import { addMcpCommand } from './mcp-command.js';
import { addRulesCommand } from './rules-command.js';
import { addServeCommands } from './serve-command.js';

/** `hatchway` with all of its commands. */
export function createProgram(): Command {
  const program = new Command('hatchway')
    .description('Safe use of any REST API for AI agents.')
    .version(VERSION)
    .showHelpAfterError('Add --help to see what this command takes.');
  addServeCommands(program);
  addMcpCommand(program);
  addCatalogCommands(program);
  addRulesCommand(program);
  addAdminCommands(program);
  return program;
}
