import { type BigIntStats, constants } from 'node:fs';
import { type FileHandle, lstat, open } from 'node:fs/promises';
import { join } from 'node:path';
import { WorkspaceFault } from '../workspace-fault.js';

// Node names neither flag.
const LINUX_O_PATH = 0o10000000;
const DARWIN_O_NOFOLLOW_ANY = 0x20000000;

/** A folder that was reached without following a symlink, and whose entries are opened the same way. */
export interface Folder {
  /** What to hand the kernel for an entry of this folder. */
  pathOf(name: string): string;
  open(name: string, flags: number, mode?: number): Promise<FileHandle>;
  enter(name: string): Promise<Folder>;
  stat(): Promise<BigIntStats>;
  close(): Promise<void>;
}

export function errnoOf(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException).code;
}

export function isSameFile(one: BigIntStats, other: BigIntStats): boolean {
  return one.dev === other.dev && one.ino === other.ino;
}

/** Node has no `openat`, but a path through /proc/self/fd starts at a descriptor just the same. */
class LinuxFolder implements Folder {
  constructor(private readonly handle: FileHandle) {}

  pathOf(name: string): string {
    return `/proc/self/fd/${this.handle.fd}/${name}`;
  }

  open(name: string, flags: number, mode?: number): Promise<FileHandle> {
    return open(this.pathOf(name), flags | constants.O_NOFOLLOW, mode);
  }

  async enter(name: string): Promise<Folder> {
    // With O_PATH a symlink opens as itself, so one descriptor tells what the entry is and holds it.
    const entry = new LinuxFolder(await this.open(name, LINUX_O_PATH));
    return onlyIfFolder(entry);
  }

  stat(): Promise<BigIntStats> {
    return this.handle.stat({ bigint: true });
  }

  close(): Promise<void> {
    return this.handle.close();
  }
}

/** macOS has no such paths, but its kernel can refuse a symlink anywhere in a whole path. */
class DarwinFolder implements Folder {
  constructor(private readonly path: string) {}

  pathOf(name: string): string {
    return join(this.path, name);
  }

  open(name: string, flags: number, mode?: number): Promise<FileHandle> {
    return open(this.pathOf(name), flags | DARWIN_O_NOFOLLOW_ANY, mode);
  }

  enter(name: string): Promise<Folder> {
    return onlyIfFolder(new DarwinFolder(this.pathOf(name)));
  }

  stat(): Promise<BigIntStats> {
    return lstat(this.path, { bigint: true });
  }

  async close(): Promise<void> {}
}

export async function openTopFolder(): Promise<Folder> {
  return process.platform === 'darwin'
    ? new DarwinFolder('/')
    : new LinuxFolder(await open('/', LINUX_O_PATH));
}

async function onlyIfFolder(entry: Folder): Promise<Folder> {
  try {
    const stats = await entry.stat();
    if (stats.isDirectory()) return entry;
    throw new WorkspaceFault(stats.isSymbolicLink() ? 'symlink' : 'no_folder');
  } catch (error) {
    await entry.close();
    throw error;
  }
}
