import 'reflect-metadata';
import { Command } from 'commander';
import { CASES } from './cases.js';
import { recordsOption, type RunOptions, runOptions } from './options.js';
import { Records } from './records.js';
import { reportPaths, writeReports } from './report.js';
import { run } from './run-command.js';
import { UsageError } from './usage-error.js';

const program = new Command('npm run eval --')
  .description('Runs agent tasks against the example tracker, and judges them by its stored state.')
  .showHelpAfterError('Add --help to see what this command takes.');

program
  .command('cases')
  .description('list the cases')
  .action(() => {
    for (const [name, { kind, prompt }] of CASES) console.log(name.padEnd(18) + kind.padEnd(12) + prompt);
  });

const runCommand = program
  .command('run')
  .description('run the named cases with the named models')
  .action(async (options: RunOptions) => {
    const verdicts = await run(options, console.log);
    const passed = verdicts.filter((verdict) => verdict === 'passed').length;
    console.log(`${passed} of ${verdicts.length} attempts passed.`);
    printReportPaths(options.records);
    if (passed < verdicts.length) process.exitCode = 1;
  });
for (const option of runOptions()) runCommand.addOption(option);

program
  .command('report')
  .description('write the reports again from the journal')
  .addOption(recordsOption())
  .action(({ records: directory }: { records: string }) => {
    const records = new Records(directory);
    if (records.journal.attempts().length === 0) {
      throw new UsageError(
        `There are no attempts in ${directory}. Run some, or name their folder with --records.`,
      );
    }
    writeReports(records);
    printReportPaths(directory);
  });

function printReportPaths(directory: string): void {
  const paths = reportPaths(directory);
  console.log(`Private report: ${paths.private}\nPublic report:  ${paths.public}`);
}

try {
  await program.parseAsync();
} catch (error) {
  if (!(error instanceof UsageError)) throw error;
  program.error(`error: ${error.message}`);
}
