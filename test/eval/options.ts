import { InvalidArgumentError, Option } from 'commander';
import envPaths from 'env-paths';
import { resolve } from 'node:path';
import { CASES } from './cases.js';
import type { Model } from './chat.js';
import { UsageError } from './usage-error.js';

const DOLLARS = String.raw`\d+(?:\.\d+)?`;

export interface RunOptions {
  case: string[];
  model?: Model[];
  baseUrl?: string;
  keyEnv?: string;
  scripted?: boolean;
  cap?: string;
  repeat: number;
  batchSize: number;
  maxTurns: number;
  maxTokens: number;
  maxTokensField: string;
  records: string;
}

export function recordsOption(): Option {
  // npm runs a script in the package's folder, and keeps the one that the command was typed in here.
  return new Option('--records <folder>', 'where the journal, ledger, traces and reports are kept')
    .argParser((folder) => resolve(process.env.INIT_CWD ?? '.', folder))
    .default(envPaths('hatchway-eval', { suffix: '' }).data);
}

export function runOptions(): Option[] {
  return [
    new Option('--case <names...>', 'the cases to run; "cases" lists them')
      .choices([...CASES.keys()])
      .makeOptionMandatory(),
    new Option(
      '--model <name=in,out...>',
      'a model, with its dollars per million tokens in and out',
    ).argParser(addModel),
    new Option('--base-url <url>', 'the chat endpoint, without /chat/completions').argParser(parseUrl),
    new Option('--key-env <name>', "the environment variable that holds the endpoint's key"),
    new Option('--scripted', 'use the built-in scripted model, which is free').conflicts([
      'model',
      'baseUrl',
      'keyEnv',
    ]),
    new Option('--cap <dollars>', 'the most that all runs together may spend; the ledger keeps it').argParser(
      parseDollars,
    ),
    count('--repeat <n>', 'attempts at each case by each model', 1, 100),
    count('--batch-size <n>', 'attempts that run at the same time', 4, 32),
    count('--max-turns <n>', 'requests to the model in one attempt', 12, 100),
    count('--max-tokens <n>', 'tokens in one reply', 4096, 1_000_000),
    new Option('--max-tokens-field <name>', 'what the endpoint calls that limit')
      .choices(['max_completion_tokens', 'max_tokens'])
      .default('max_completion_tokens'),
    recordsOption(),
  ];
}

/** The endpoint's key, checked here because `fetch` would quote a bad one in its error. */
export function keyFrom(variable: string | undefined): string | undefined {
  if (variable === undefined) return undefined;
  const key = process.env[variable]?.trim() ?? '';
  if (/^[\x21-\x7e]+$/.test(key)) return key;
  throw new UsageError('--key-env must name an environment variable that is set, and holds only the key.');
}

function count(flags: string, description: string, fallback: number, most: number): Option {
  return new Option(flags, description).default(fallback).argParser((text) => {
    if (/^[1-9]\d*$/.test(text) && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`Give a whole number from 1 to ${most}.`);
  });
}

function addModel(text: string, earlier: Model[] = []): Model[] {
  const [, name, inputUsd, outputUsd] = new RegExp(`^(.+)=(${DOLLARS}),(${DOLLARS})$`).exec(text) ?? [];
  if (!name) throw new InvalidArgumentError('Write it as my-model=0.25,2, or as my-model=0,0 if it is free.');
  if (earlier.some((model) => model.name === name)) throw new InvalidArgumentError('Name each model once.');
  return [...earlier, { name, inputUsd, outputUsd }];
}

function parseDollars(text: string): string {
  if (new RegExp(`^${DOLLARS}$`).test(text)) return text;
  throw new InvalidArgumentError('Give a plain number, such as 2.50.');
}

function parseUrl(text: string): string {
  if (/^https?:\/\/[^@]+$/i.test(text) && URL.canParse(text)) return text;
  // Not Commander's own error, which would quote a password.
  throw new UsageError(
    '--base-url must be an address such as http://127.0.0.1:8080/v1. A key goes in --key-env.',
  );
}
