import type { ToolCall } from '../tools/index.js';

/** Tells the refusal of a run, which is its `cause`, from the failures of a capture. */
export class RunRefused extends Error {
  override readonly name = 'RunRefused';
}

export async function recheck(call: ToolCall, options = { recent: true }): Promise<void> {
  try {
    await call.recheck(options);
  } catch (cause) {
    throw new RunRefused('The run may not go on', { cause });
  }
}
