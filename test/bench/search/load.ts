// Prints what one document costs to parse and to load: node --expose-gc load.js FILE
import 'reflect-metadata';
import { readFileSync } from 'node:fs';
import { MIB } from '../../../config/index.js';
import { load } from '../../catalog/support.js';

const file = process.argv[2];

function usedMib() {
  gc!();
  const { heapUsed, external } = process.memoryUsage();
  return (heapUsed + external) / MIB;
}

function timeParse() {
  const text = readFileSync(file, 'utf8');
  const startedAt = performance.now();
  JSON.parse(text);
  return performance.now() - startedAt;
}

const before = usedMib();
const startedAt = performance.now();
const catalog = await load(file);
const loadMs = performance.now() - startedAt;
const keptMib = usedMib() - before;
console.log(JSON.stringify({ loadMs, keptMib, parseMs: timeParse(), operations: catalog.operations.length }));
