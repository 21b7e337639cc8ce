import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { temporaryFolder } from '../support/index.js';
import { packageFile } from '../support/package-file.js';

/** GitHub's OpenAPI document. */
export function githubDocument(): string {
  return packageFile('@octokit/openapi', '24.0.0', 'generated/api.github.com.json');
}

/** Ten copies of the paths. Each copy's words differ, so that no cache of texts can hide the work. */
export function tenTimes(file: string): string {
  const document = JSON.parse(readFileSync(file, 'utf8'));
  const copies = [...'abcdefghij'].flatMap((letter) => {
    const text = JSON.stringify(document.paths).replace(/"(summary|description)":"/g, `$&part${letter} `);
    return Object.entries(JSON.parse(text)).map(([path, item]) => [`/part${letter}${path}`, item]);
  });
  const copy = join(temporaryFolder(), 'tenfold.json');
  writeFileSync(copy, JSON.stringify({ ...document, paths: Object.fromEntries(copies) }));
  return copy;
}
