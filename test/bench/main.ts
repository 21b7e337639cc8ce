// npm run bench [-- TOPIC...] runs each TOPIC.bench.ts in this folder, or all of them.
import 'reflect-metadata';
import { readdirSync } from 'node:fs';
import type { Figure } from './figure.js';

const known = readdirSync(import.meta.dirname).flatMap((file) => file.match(/^(.+)\.bench\.js$/)?.[1] ?? []);
const topics = process.argv.length > 2 ? process.argv.slice(2) : known;
const unknown = topics.find((topic) => !known.includes(topic));
if (unknown) {
  console.error(`There is no benchmark "${unknown}". Choose from: ${known.join(', ')}.`);
  process.exit(2);
}

for (const topic of topics) {
  console.log(`\n${topic}`);
  const figures: Figure[] = await (await import(`./${topic}.bench.js`)).default();
  for (const { name, value, unit, atMost, atLeast } of figures) {
    const isMet = value <= (atMost ?? Infinity) && value >= (atLeast ?? -Infinity);
    const bound =
      atMost !== undefined ? `at most ${atMost}` : atLeast !== undefined ? `at least ${atLeast}` : '';
    const verdict = bound && `(${bound}: ${isMet ? 'met' : 'MISSED'})`;
    console.log(
      `  ${name.padEnd(64)} ${String(Number(value.toPrecision(3))).padStart(9)} ${unit} ${verdict}`,
    );
    if (!isMet) process.exitCode = 1;
  }
}
