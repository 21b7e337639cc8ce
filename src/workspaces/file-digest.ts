import { createHash } from 'node:crypto';

export interface FileDigest {
  byteSize: number;
  /** 64 hex digits in lower case. */
  sha256: string;
}

export function digestOf(bytes: Buffer): FileDigest {
  return { byteSize: bytes.length, sha256: createHash('sha256').update(bytes).digest('hex') };
}

export function isSameDigest(one: FileDigest, other: FileDigest): boolean {
  return one.byteSize === other.byteSize && one.sha256 === other.sha256;
}
