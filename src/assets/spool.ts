import { createHash } from 'node:crypto';
import { mkdir, open, readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { Inject, Injectable } from '@nestjs/common';
import { keptSecret, MIB, SETTINGS, type Settings } from '../../config/index.js';
import { ScratchFile } from './scratch-file.js';
import type { SpooledFile } from './stores/asset-store.js';

const SUFFIX = '.part';

/** This machine's private folder of temporary files, each named after its reservation. */
@Injectable()
export class Spool {
  private readonly folder: string;
  private knownMachineId?: string;

  constructor(@Inject(SETTINGS) settings: Settings) {
    this.folder = join(settings.dataDir, 'spool');
  }

  /** Kept in the folder itself: only a process that sees the same files can vouch that one is gone. */
  machineId(): string {
    return (this.knownMachineId ??= keptSecret(join(this.folder, 'machine-id')));
  }

  async write(id: string, chunks: AsyncIterable<Buffer> | Iterable<Buffer>): Promise<SpooledFile> {
    const path = this.pathOf(id);
    const hash = createHash('sha256');
    let byteSize = 0;
    async function* measured(): AsyncGenerator<Buffer> {
      for await (const chunk of chunks) {
        hash.update(chunk);
        byteSize += chunk.length;
        yield chunk;
      }
    }
    await this.madeFolder();
    // Opened first and closed last, so that the file can neither appear nor keep its space after a clean-up.
    const file = await open(path, 'wx', 0o600);
    try {
      await pipeline(measured(), file.createWriteStream({ highWaterMark: MIB }));
    } finally {
      await file.close();
    }
    return { path, byteSize, sha256: hash.digest('hex') };
  }

  /** A file that has lost its name already, so that not even a crash leaves it behind. */
  async openScratch(id: string): Promise<ScratchFile> {
    await this.madeFolder();
    const file = await open(this.pathOf(id), 'wx+', 0o600);
    await this.remove(id).catch((error: unknown) => file.close().then(() => Promise.reject(error as Error)));
    return new ScratchFile(file);
  }

  /** Resolves only if the file is gone. */
  remove(id: string): Promise<void> {
    return rm(this.pathOf(id), { force: true });
  }

  /** The ids of the files here. */
  async list(): Promise<string[]> {
    const names = await readdir(await this.madeFolder());
    return names.filter((name) => name.endsWith(SUFFIX)).map((name) => name.slice(0, -SUFFIX.length));
  }

  private async madeFolder(): Promise<string> {
    await mkdir(this.folder, { recursive: true, mode: 0o700 });
    return this.folder;
  }

  private pathOf(id: string): string {
    return join(this.folder, id + SUFFIX);
  }
}
