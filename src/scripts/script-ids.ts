import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { Sealer } from '../platform/index.js';
import type { Run } from '../runs/index.js';

// The last group of a UUID.
const PROOF_LENGTH = 12;

/** The digests by which scripts are told apart and found again. */
@Injectable()
export class ScriptIds {
  constructor(private readonly sealer: Sealer) {}

  /** Who may resume a script. */
  ownerOf({ companyId, taskId, agentId, responsibleUserId }: Run): string {
    return this.sealer.digest(JSON.stringify([companyId, taskId, agentId, responsibleUserId]), [
      'script owner',
    ]);
  }

  codeDigest(run: Run, code: string): string {
    return this.sealer.digest(code, ['script code', this.ownerOf(run)]);
  }

  seedOf(scriptId: string): string {
    return this.sealer.digest(scriptId, ['script seed']).slice(0, 32);
  }

  /** An id for a script that keeps nothing. It proves that by itself, so resuming it is no error. */
  unkept(run: Run, from: string = randomUUID()): string {
    const start = from.slice(0, -PROOF_LENGTH);
    return start + this.sealer.digest(start, ['unkept script', this.ownerOf(run)]).slice(0, PROOF_LENGTH);
  }

  isUnkept(run: Run, scriptId: string): boolean {
    return this.unkept(run, scriptId) === scriptId;
  }
}
