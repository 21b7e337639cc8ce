import type { Client, ClientChannel } from 'ssh2';
import { KIB, type Limits } from '../../../config/index.js';
import type { CommandOptions, CommandResult } from '../remote/remote-workspace.js';

const INPUT_PIECE_BYTES = 256 * KIB;

/** Runs one command. A stall, the deadline or too much output ends the whole connection. */
export async function runCommand(
  client: Client,
  command: string,
  options: CommandOptions,
  limits: Pick<Limits, 'stallMs' | 'downloadMs'>,
): Promise<CommandResult> {
  let giveUp!: () => void;
  const cutOff = new Promise<never>((_resolve, reject) => {
    giveUp = () => reject(new Error('The command was cut off'));
  });
  const stall = setTimeout(giveUp, limits.stallMs);
  const deadline = setTimeout(giveUp, limits.downloadMs);
  // The size of a file is bounded, so only the rest of a command needs a deadline.
  const onProgress = (isFile: boolean): void => {
    stall.refresh();
    if (isFile) deadline.refresh();
  };
  let inputFailure: { error: unknown } | undefined;

  async function run(): Promise<CommandResult> {
    const channel = await new Promise<ClientChannel>((resolve, reject) => {
      client.exec(command, (error, opened) => (error ? reject(error) : resolve(opened)));
    });
    let exitCode: number | undefined;
    const closed = new Promise((resolve) => channel.once('close', resolve));
    channel.on('exit', (code: number | null) => (exitCode = code ?? undefined)).on('error', giveUp);
    channel.stderr.resume();
    // When the input fails the command still ends in order, so that the connection can clean up after it.
    const sending = send(channel, options.input ?? [], onProgress)
      .catch((error: unknown) => (inputFailure = { error }))
      .finally(() => channel.end());
    const output = await receive(channel, options, onProgress);
    await Promise.all([closed, sending]);
    return { exitCode, output };
  }

  client.once('close', giveUp);
  let result: CommandResult;
  try {
    result = await Promise.race([run(), cutOff]);
  } catch (error) {
    client.end().destroy();
    throw error;
  } finally {
    clearTimeout(stall);
    clearTimeout(deadline);
    client.off('close', giveUp);
  }
  if (inputFailure) throw inputFailure.error;
  return result;
}

/** In pieces, so that a slow link shows progress. It stops early if the command does. */
async function send(
  channel: ClientChannel,
  input: NonNullable<CommandOptions['input']>,
  onProgress: (isFile: boolean) => void,
): Promise<void> {
  let isClosed = false;
  let wake: (() => void) | undefined;
  channel.once('close', () => {
    isClosed = true;
    wake?.();
  });
  for await (const chunk of input) {
    for (let at = 0; at < chunk.length; at += INPUT_PIECE_BYTES) {
      if (isClosed) return;
      await new Promise<void>((resolve) => {
        wake = resolve;
        channel.write(chunk.subarray(at, at + INPUT_PIECE_BYTES), () => resolve());
      });
      onProgress(true);
    }
  }
}

async function receive(
  channel: ClientChannel,
  { sift, maxOutputBytes }: CommandOptions,
  onProgress: (isFile: boolean) => void,
): Promise<string> {
  const kept: Buffer[] = [];
  let keptBytes = 0;
  for await (const chunk of channel.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>) {
    const rest = sift ? await sift(chunk) : chunk;
    onProgress(rest.length < chunk.length);
    if ((keptBytes += rest.length) > maxOutputBytes) throw new Error('The command printed too much');
    if (rest.length > 0) kept.push(rest);
  }
  return Buffer.concat(kept).toString();
}
