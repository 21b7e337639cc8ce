import { readFileSync, writeFileSync } from 'node:fs';
import { KIB } from '../../config/index.js';

/** Gives how far, in MiB, the kernel's high-water mark has since risen above the resident memory of now. */
export function watchMemory({ pid }: { pid: number }): () => number {
  const peak = () => Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))![1]) / KIB;
  writeFileSync(`/proc/${pid}/clear_refs`, '5');
  const before = peak();
  return () => peak() - before;
}

export async function timed<Result>(
  work: () => Promise<Result>,
): Promise<{ seconds: number; result: Result }> {
  const startedAt = performance.now();
  const result = await work();
  return { seconds: (performance.now() - startedAt) / 1000, result };
}
