// OPENAPI_DIRECTORY=FOLDER npm run sweep [-- PATTERN] plans a call to every operation of the documents in FOLDER,
// or of those whose path matches PATTERN. It fails if it finds a fault.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { sweepDocument } from './sweep-document.js';

const EXAMPLES = 25;

const folder = process.env.OPENAPI_DIRECTORY;
if (!folder) {
  console.error('Set OPENAPI_DIRECTORY to the "api" folder of the npm package openapi-directory.');
  process.exit(2);
}
const pattern = new RegExp(process.argv[2] ?? '');
const files = readdirSync(folder, { recursive: true, encoding: 'utf8' })
  .filter((file) => file.endsWith('.json') && !file.startsWith('_') && pattern.test(file))
  .sort();

const findings = new Map<string, { total: number; documents: Map<string, string | undefined> }>();
for (const file of files) {
  const count = (finding: string, example?: string) => {
    if (!findings.has(finding)) findings.set(finding, { total: 0, documents: new Map() });
    findings.get(finding)!.total++;
    findings.get(finding)!.documents.set(file, example);
  };
  count('documents');
  await sweepDocument(join(folder, file), count).catch((error) =>
    count('FAULT: cannot be swept', error.stack),
  );
}

for (const [finding, { total, documents }] of findings) {
  console.log(`${String(total).padStart(7)} ${finding}, in ${documents.size} documents`);
  const examples = [...documents].filter(([, example]) => example).slice(0, EXAMPLES);
  for (const [file, example] of examples) console.log(`          ${file}: ${example!.slice(0, 300)}`);
  if (finding.startsWith('FAULT')) process.exitCode = 1;
}
