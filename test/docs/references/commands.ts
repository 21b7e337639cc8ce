import { Command, type Option } from 'commander';
import { addHostOptions } from '../../../src/cli/host-options.js';
import { createProgram } from '../../../src/cli/program.js';

const INTRODUCTION = `# Commands

<!-- Made from src/cli by "npm run docs". -->

Each command follows \`hatchway\`, which in a clone is \`node dist/src/cli/main.js\`. Add \`--help\` for what its flags mean.
\`open\` and the commands below it use the database directly, whether or not the service runs. Give them the service's
\`HATCHWAY_DATA_DIR\`, or its \`DATABASE_URL\` and \`HATCHWAY_SECRET_KEY\`. Most take \`--json\`, and the lists take filters.
`;

export function commandsPage(): string {
  const program = createProgram();
  const hostFlags = addHostOptions(new Command()).options;
  const runFlags = named(program, 'mcp').options.filter((flag) => !isAmong(hostFlags, flag));
  const groups = { 'host flags': hostFlags, 'run flags': runFlags };
  const flagLines = (flags: readonly Option[]) =>
    flags.map(({ flags, description, argChoices }) => {
      const choices = argChoices ? ` (${argChoices.map((choice) => `\`${choice}\``).join(' or ')})` : '';
      return `- \`${flags}\`${choices}: ${sentence(description)}\n`;
    });
  return [
    INTRODUCTION,
    linesOf(program, [], groups).join(''),
    '## Host flags\n\nThe host of `--openapi` is named `api`. The last three flags apply to every host.\n',
    flagLines(hostFlags).join(''),
    '## Run flags\n',
    flagLines(runFlags).join(''),
  ].join('\n');
}

/** The flags that the introduction covers: those that choose or page what a list shows, and the form of its output. */
function isRoutine({ long, description }: Option): boolean {
  return (
    /^--(json|config|limit|cursor|since|until|status)$/.test(long!) || /^only (this|those)/.test(description)
  );
}

function linesOf(parent: Command, path: string[], groups: Record<string, readonly Option[]>): string[] {
  const shown = parent.createHelp().visibleCommands(parent);
  return parent.commands
    .filter((command) => shown.includes(command))
    .flatMap((command) => {
      const words = [...path, command.name()];
      const operands = command.registeredArguments.map((operand) => {
        const name = operand.name() + (operand.variadic ? '...' : '');
        return operand.required ? `<${name}>` : `[${name}]`;
      });
      const taken = Object.entries(groups).filter(([, flags]) =>
        flags.every((flag) => isAmong(command.options, flag)),
      );
      const own = command.options.filter(
        (flag) => !isRoutine(flag) && !taken.some(([, flags]) => isAmong(flags, flag)),
      );
      const takes = [...taken.map(([name]) => name), ...own.map(({ long }) => `\`${long}\``)];
      const line = `- \`${[...words, ...operands].join(' ')}\`: ${sentence(command.description())}`;
      const isOnlyAGroup = command.commands.length > 0 && command.options.length === 0;
      return [
        ...(isOnlyAGroup ? [] : [`${line}${takes.length > 0 ? ` Takes ${takes.join(', ')}.` : ''}\n`]),
        ...linesOf(command, words, groups),
      ];
    });
}

function named(program: Command, name: string): Command {
  return program.commands.find((command) => command.name() === name)!;
}

function isAmong(flags: readonly Option[], flag: Option): boolean {
  return flags.some(({ long }) => long === flag.long);
}

/** A star would be taken for emphasis. */
function sentence(text: string): string {
  return `${text[0].toUpperCase()}${text.slice(1).replaceAll('*', '\\*')}.`;
}
