import { Injectable } from '@nestjs/common';
import { inSlices, parseJson, Sealer, slicedCanonicalJson, stringifyJson } from '../platform/index.js';
import type { HeldRequest } from './held-request.js';

export interface RequestDigests {
  request: string;
  script?: string;
}

/** Keeps what an approval holds unreadable, and says what it is bound to. */
@Injectable()
export class ApprovalSealer {
  constructor(private readonly sealer: Sealer) {}

  /** Only the order of keys and of query names may differ. Anything else is another request. */
  async digestsOf({
    host,
    operationId,
    method,
    url,
    headers,
    contentType,
    body,
    files,
    code,
  }: HeldRequest): Promise<RequestDigests> {
    const [address, query = ''] = url.split(/\?(.*)/s);
    const pairs = query.split('&').sort((a, b) => compareText(a.split('=', 1)[0]!, b.split('=', 1)[0]!));
    const exact = await inSlices(
      slicedCanonicalJson([host, method, address, pairs, headers, contentType, body, files]),
    );
    return {
      request: this.sealer.digest(exact, ['approval']),
      script:
        code === undefined ? undefined : this.sealer.digest(code, ['approved script', host, operationId]),
    };
  }

  sealRequest(approvalId: string, request: HeldRequest): Buffer {
    return this.sealer.seal(stringifyJson(request), ['approval request', approvalId]);
  }

  openRequest(approvalId: string, sealed: Buffer): HeldRequest {
    return parseJson(this.sealer.open(sealed, ['approval request', approvalId])) as HeldRequest;
  }

  sealReason(approvalId: string, reason: string | undefined): Buffer | undefined {
    return reason === undefined ? undefined : this.sealer.seal(reason, ['approval reason', approvalId]);
  }

  openReason(approvalId: string, sealed: Buffer | null): string | undefined {
    return sealed ? this.sealer.open(sealed, ['approval reason', approvalId]) : undefined;
  }
}

function compareText(a: string, b: string): number {
  return a < b ? -1 : Number(a > b);
}
