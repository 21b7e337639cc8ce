import { execFile } from 'node:child_process';
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { temporaryFolder } from '../support/index.js';

export const CHECKOUT = process.cwd();

/** Gives standard output, and throws with both streams. */
export async function run(cwd: string, program: string, args: string[], env = process.env): Promise<string> {
  try {
    return (await promisify(execFile)(program, args, { cwd, env, maxBuffer: 64 * 1024 * 1024 })).stdout;
  } catch (error) {
    const { code, stdout, stderr } = error as { code: unknown; stdout: string; stderr: string };
    const fault = code === 'ENOENT' ? 'is not on PATH. Install it' : 'failed';
    throw new Error(`${program} ${fault} (${args.join(' ')}):\n${stdout}${stderr}`, { cause: error });
  }
}

/** A repository outside the checkout, with the working tree as its one commit. */
export async function commitWorkingTree(): Promise<string> {
  const repository = temporaryFolder();
  const git = (...args: string[]) => run(repository, 'git', args);
  await git('init', '--quiet');
  await git('--work-tree', CHECKOUT, 'add', '--all');
  const settings = ['user.name=Test', 'user.email=test@example.com', 'commit.gpgSign=false'];
  await git(...settings.flatMap((setting) => ['-c', setting]), 'commit', '--quiet', '--message', 'Package');
  await git('checkout', '--quiet', '.');
  return repository;
}

/** Packs there, so that the build leaves the checkout's own `dist` alone. */
export async function pack(repository: string): Promise<string> {
  symlinkSync(join(CHECKOUT, 'node_modules'), join(repository, 'node_modules'));
  const output = await run(repository, 'npm', ['pack', '--silent']);
  return join(repository, output.trim().split('\n').at(-1)!);
}

export const gitUrlOf = (repository: string) => `git+${pathToFileURL(repository).href}`;

/** Gives the new project that has installed it. */
export async function install(source: string): Promise<string> {
  const project = join(temporaryFolder(), 'a project');
  mkdirSync(project);
  writeFileSync(join(project, 'package.json'), '{ "private": true, "type": "module" }');
  await run(project, 'npm', ['install', source, '--prefer-offline', '--no-audit', '--no-fund']);
  return project;
}

/** The TypeScript blocks of a page, each of which starts with its file's name in a comment. */
export function codeOf(page: string): [name: string, code: string][] {
  const blocks = [...readFileSync(resolve(CHECKOUT, page), 'utf8').matchAll(/^```ts\n(.*?)^```/gms)];
  return blocks.map(([, code]) => {
    const name = /^\/\/ ([\w.-]+\.ts)\n/.exec(code)?.[1];
    if (!name) throw new Error(`A block in ${page} does not start with a file name:\n${code}`);
    return [name, code];
  });
}
