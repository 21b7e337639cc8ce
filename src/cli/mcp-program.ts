import 'reflect-metadata';
import { addMcpCommand } from './mcp-command.js';
import { emptyProgram, runProgram } from './run-program.js';

/** `hatchway` with only its `mcp` command. */
export function main(): Promise<void> {
  const program = emptyProgram();
  addMcpCommand(program);
  return runProgram(program);
}
