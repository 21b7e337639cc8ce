#!/usr/bin/env node
import 'reflect-metadata';
import { StartError } from '../../config/index.js';
import { createProgram } from './program.js';

try {
  await createProgram().parseAsync();
} catch (error) {
  if (!(error instanceof StartError)) throw error;
  console.error(`hatchway: ${error.message.replace(/\s*\n\s*/g, ' ')}`);
  process.exit(1);
}
