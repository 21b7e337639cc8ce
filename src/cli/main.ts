#!/usr/bin/env node
import 'reflect-metadata';
import { Command } from 'commander';
import { StartError } from '../../config/index.js';
import { VERSION } from '../platform/index.js';
import { addAdminCommands } from './admin-commands.js';
import { addCatalogCommands } from './catalog-commands.js';
import { addMcpCommand } from './mcp-command.js';
import { addServeCommands } from './serve-command.js';

const program = new Command('hatchway')
  .description('Safe use of any REST API for AI agents.')
  .version(VERSION)
  .showHelpAfterError('Add --help to see what this command takes.');

addServeCommands(program);
addMcpCommand(program);
addCatalogCommands(program);
addAdminCommands(program);

try {
  await program.parseAsync();
} catch (error) {
  if (!(error instanceof StartError)) throw error;
  console.error(`hatchway: ${error.message.replace(/\s*\n\s*/g, ' ')}`);
  process.exit(1);
}
