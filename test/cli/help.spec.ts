import type { Command } from 'commander';
import { createProgram } from '../../src/cli/program.js';
import { startCli } from '../support/index.js';

const withSubcommands = (command: Command, path: string[]): [string, Command][] => [
  [path.join(' '), command],
  ...command.commands.flatMap((child) => withSubcommands(child, [...path, child.name()])),
];

test.each(withSubcommands(createProgram(), ['hatchway']))(
  '%s says what it does, and what each option and argument means',
  (_name, command) => {
    const unexplained = [...command.options, ...command.registeredArguments].filter(
      (part) => !part.description,
    );
    expect(command.description()).not.toBe('');
    expect(unexplained.map((part) => part.name())).toEqual([]);
  },
);

test('--help needs no settings and no database, and a mistake points to it', async () => {
  const env = { DATABASE_URL: 'not a URL' };
  expect(await startCli(['runs', '--help'], { env }).exited).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('--json'),
  });
  expect(await startCli(['runs', '--jsno'], { env }).exited).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/--jsno.*--help/s),
  });
});
