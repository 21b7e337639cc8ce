import { Inject, Injectable } from '@nestjs/common';
import type { Client } from 'ssh2';
import { type Limits, SETTINGS, type Settings } from '../../../config/index.js';
import type { JsonObject } from '../../platform/index.js';
import { type CommandOptions, type CommandResult, RemoteWorkspace } from '../remote/remote-workspace.js';
import { type OpenWorkspace, type WorkspaceType, WorkspaceTypeProvider } from '../workspace-type.js';
import { parseSshBinding, type SshBinding } from './ssh-binding.js';
import { connect } from './ssh-connect.js';

const INPUT_CHUNK_BYTES = 256 * 1024;

@Injectable()
@WorkspaceTypeProvider()
export class SshWorkspaceType implements WorkspaceType<SshBinding> {
  readonly name = 'ssh';

  constructor(@Inject(SETTINGS) private readonly settings: Settings) {}

  admit(given: JsonObject): Promise<SshBinding> {
    return parseSshBinding(given);
  }

  describe({ type, root, host, port, username, hostKeys }: SshBinding): JsonObject {
    return { type, root, host, port, username, hostKeys };
  }

  async open(binding: SshBinding): Promise<OpenWorkspace> {
    const { limits } = this.settings;
    return new SshWorkspace(binding.root, await connect(binding, limits.stallMs), limits);
  }
}

class SshWorkspace extends RemoteWorkspace {
  constructor(
    root: string,
    private readonly client: Client,
    private readonly limits: Limits,
  ) {
    super(root);
  }

  close(): void {
    this.client.end();
    this.client.destroy();
  }

  protected async execute(
    command: string,
    { input, maxOutputBytes }: CommandOptions,
  ): Promise<CommandResult> {
    const watchdog = new AbortController();
    const giveUp = (): void => watchdog.abort();
    const stall = setTimeout(giveUp, this.limits.stallMs);
    const deadline = setTimeout(giveUp, this.limits.downloadMs);
    this.client.once('close', giveUp);
    try {
      return await new Promise<CommandResult>((resolve, reject) => {
        watchdog.signal.addEventListener('abort', () => reject(new Error('The command was cut off')));
        this.client.exec(command, (error, channel) => {
          if (error) return reject(error);
          const chunks: Buffer[] = [];
          let byteCount = 0;
          channel.on('data', (chunk: Buffer) => {
            stall.refresh();
            byteCount += chunk.length;
            if (byteCount > maxOutputBytes) giveUp();
            else chunks.push(chunk);
          });
          channel.on('error', reject);
          channel.on('close', (exitCode?: number) =>
            resolve({ exitCode, output: Buffer.concat(chunks).toString() }),
          );
          channel.stderr.resume();
          // In pieces, so that a slow link shows progress and is not taken for a stalled one.
          for (let at = 0; input && at < input.length; at += INPUT_CHUNK_BYTES) {
            channel.write(input.subarray(at, at + INPUT_CHUNK_BYTES), () => stall.refresh());
          }
          channel.end();
        });
      });
    } catch (error) {
      this.close();
      throw error;
    } finally {
      clearTimeout(stall);
      clearTimeout(deadline);
      this.client.off('close', giveUp);
    }
  }
}
