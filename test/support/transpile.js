import { transformSync } from '@swc/core';
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';

const root = join(import.meta.dirname, '../..');
const options = JSON.parse(readFileSync(join(root, 'test/support/swc.json'), 'utf8'));

/** Where a source file is once {@link transpile} has run. */
export const built = (source) => join(root, 'build', source.replace(/\.ts$/, '.js'));

/** Compiles changed sources into `build/` without type checks, so that tests can start real processes quickly. */
export function transpile() {
  const sources = ['src', 'config', 'migrations', 'examples', 'test']
    .filter((folder) => existsSync(join(root, folder)))
    .flatMap((folder) =>
      readdirSync(join(root, folder), { recursive: true }).map((file) => join(folder, file)),
    )
    .filter((file) => file.endsWith('.ts'));
  for (const source of sources) {
    const [from, to] = [join(root, source), built(source)];
    if (existsSync(to) && statSync(to).mtimeMs > statSync(from).mtimeMs) continue;
    const { code } = transformSync(readFileSync(from, 'utf8'), { ...options, filename: from, swcrc: false });
    mkdirSync(dirname(to), { recursive: true });
    writeFileSync(`${to}.${process.pid}`, code);
    renameSync(`${to}.${process.pid}`, to);
  }
}
