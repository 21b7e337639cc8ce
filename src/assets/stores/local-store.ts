import { constants, copyFile, link, mkdir, open, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { Inject, Injectable } from '@nestjs/common';
import { KIB, type LocalStorageSettings, SETTINGS, type Settings } from '../../../config/index.js';
import {
  type AssetStore,
  AssetStoreProvider,
  type ByteRange,
  type SpooledFile,
  type StoreReply,
} from './asset-store.js';

const READ_BYTES = 256 * KIB;

/** One file for each object, in one private folder. */
@Injectable()
@AssetStoreProvider()
export class LocalStore implements AssetStore {
  readonly type = 'local';

  constructor(@Inject(SETTINGS) private readonly settings: Settings) {}

  async put(key: string, file: SpooledFile, signal: AbortSignal): Promise<void> {
    signal.throwIfAborted();
    const path = join(await this.madeFolder(), key);
    // A link moves no bytes, but works only within one file system.
    await link(file.path, path).catch(() => copyFile(file.path, path, constants.COPYFILE_EXCL));
    await flush(path);
    await flush(this.folder);
  }

  async get(key: string, { start, end }: ByteRange): Promise<StoreReply> {
    const file = await open(join(this.folder, key));
    try {
      const { size } = await file.stat();
      const body = file.createReadStream({ start, end: end - 1, highWaterMark: READ_BYTES });
      return { body, sent: { start, end: Math.min(end, size), total: size } };
    } catch (error) {
      await file.close();
      throw error;
    }
  }

  async remove(key: string): Promise<void> {
    await rm(join(await this.madeFolder(), key), { force: true });
    await flush(this.folder);
  }

  private get folder(): string {
    return (this.settings.storage as LocalStorageSettings).directory ?? join(this.settings.dataDir, 'assets');
  }

  private async madeFolder(): Promise<string> {
    await mkdir(this.folder, { recursive: true, mode: 0o700 });
    return this.folder;
  }
}

async function flush(path: string): Promise<void> {
  // Windows can sync neither a folder nor a file that is open for reading.
  if (process.platform === 'win32') return;
  const handle = await open(path);
  await handle.sync().finally(() => handle.close());
}
