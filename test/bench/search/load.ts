// Prints what it costs a new process to parse a document, or to load it: node --expose-gc load.js parse|load FILE
import 'reflect-metadata';
import { readFileSync } from 'node:fs';
import { MIB } from '../../../config/index.js';
import { load, ranking } from '../../catalog/support.js';

const [work, file] = process.argv.slice(2);

function usedMib() {
  gc!();
  const { heapUsed, external } = process.memoryUsage();
  return (heapUsed + external) / MIB;
}

const before = usedMib();
const startedAt = performance.now();
const text = work === 'parse' && readFileSync(file, 'utf8');
const made = text ? JSON.parse(text) : await load(file);
const loadMs = performance.now() - startedAt;
// The first search builds the index.
if (!text) ranking(made, 'list issues');
const ms = performance.now() - startedAt;
console.log(JSON.stringify({ ms, loadMs, keptMib: usedMib() - before, operations: made.operations?.length }));
