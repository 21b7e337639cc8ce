import type { Readable } from 'node:stream';
import { DiscoveryService } from '@nestjs/core';

/** Marks a provider as an {@link AssetStore}; Hatchway finds it in whichever module it is. */
export const AssetStoreProvider = DiscoveryService.createDecorator<void>();

/** From `start` up to, but not including, `end`. */
export interface ByteRange {
  start: number;
  end: number;
}

/** A complete temporary file. It is removed when `put` has settled. */
export interface SpooledFile {
  path: string;
  byteSize: number;
  sha256: string;
}

export interface StoreReply {
  body: Readable;
  /** What the store says `body` holds, and the object's size. Absent if it ignored the range. */
  sent?: ByteRange & { total: number };
}

/** Keeps immutable objects that every process can reach. Keys are UUIDs, and each is written at most once. */
export interface AssetStore {
  /** The value of `storage.type` that selects it. */
  readonly type: string;

  /** Resolves once the whole object would survive a crash. */
  put(key: string, file: SpooledFile, signal: AbortSignal): Promise<void>;
  /** Fetches only the range, which is never empty. Rejects if there is no such object. */
  get(key: string, range: ByteRange): Promise<StoreReply>;
  /** Resolves only on proof that neither the object nor part of it exists, since a refund follows. */
  remove(key: string): Promise<void>;
}
