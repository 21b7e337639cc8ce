/** Stops the start. The message is one line that names the cause and the fix, and never holds a secret. */
export class StartError extends Error {
  override readonly name = 'StartError';
}
