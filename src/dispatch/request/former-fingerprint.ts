import { createHash } from 'node:crypto';
import { canonicalJson } from '../../platform/index.js';
import { essence } from './media-type.js';
import { DEFAULT_FILE_FIELD } from './file-fields.js';
import type { EncodedBody } from './request-plan.js';

// Version 0.1 stored its blocks under these fingerprints. They must never change, or those blocks would stop holding.

export function formerFingerprint(method: string, url: string, body: EncodedBody | undefined): string {
  const { pathname, searchParams } = new URL(url);
  searchParams.sort();
  return JSON.stringify([method, pathname, String(searchParams), body && ofBody(body)]);
}

function ofBody({ plan, files }: EncodedBody): string {
  switch (plan.kind) {
    case 'text':
      return hash([essence(plan.contentType), plan.value]);
    case 'file':
      return hash([], files[0]!.bytes);
    case 'multipart': {
      const fileHashes = files.map((file) => hash([file.field || DEFAULT_FILE_FIELD, file.name], file.bytes));
      return hash([plan.contentType, plan.value, fileHashes.sort()]);
    }
  }
}

function hash(description: unknown[], bytes: Buffer | string = ''): string {
  return createHash('sha256').update(canonicalJson(description)).update(bytes).digest('hex');
}
