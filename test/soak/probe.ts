// Loaded into each Hatchway process of a soak. On SIGUSR2 it collects garbage and prints what is left.
import { readdirSync } from 'node:fs';

let probes = 0;

process.on('SIGUSR2', () => {
  globalThis.gc!();
  globalThis.gc!();
  const { heapUsed, external, rss } = process.memoryUsage();
  const usage = { liveBytes: heapUsed + external, rssBytes: rss, descriptors: readdirSync('/dev/fd').length };
  console.log(`probe ${++probes} ${JSON.stringify(usage)}`);
});
