import { Injectable, Logger, type OnModuleInit } from '@nestjs/common';
import { type Answer, type HostRequest, RequestPath, type Send } from '../dispatch/index.js';
import { stringifyJson } from '../json/index.js';
import { isSameValue, UndoIds } from '../plans/index.js';
import { describeError } from '../platform/index.js';
import { pathOf } from '../receipts/index.js';
import { Secrets } from '../secrets/index.js';
import type { ToolCall } from '../tools/index.js';
import type { Reversal } from './kept-write.js';
import { type KeptKey, KeptWrites } from './kept-writes.js';
import { type Before, Reversals } from './reversals.js';
import { UNDO_TOOL } from './undo.dto.js';

/** Reads a thing before a write changes it, and keeps what an undo will need. That is committed before the write leaves. */
@Injectable()
export class Keeper implements OnModuleInit {
  private readonly logger = new Logger(Keeper.name);

  constructor(
    private readonly kept: KeptWrites,
    private readonly path: RequestPath,
    private readonly reversals: Reversals,
    private readonly secrets: Secrets,
    private readonly undoIds: UndoIds,
  ) {}

  onModuleInit(): void {
    this.path.around((call, request, send, step) =>
      request.host.undo && step !== undefined && call.callId !== undefined && call.toolName !== UNDO_TOOL
        ? this.send(call, request, send, { runId: call.run.runId, callId: call.callId, step })
        : send(request),
    );
  }

  private async send(call: ToolCall, request: HostRequest, send: Send, key: KeptKey): Promise<Answer> {
    let before: Before | undefined;
    let expected: Reversal | undefined;
    let keeping: Promise<Reversal> | undefined;
    request.beforeReceipt = async () => {
      before = await this.reversals.before(call, request);
      expected = this.reversals.expected(call, request, before);
      await (keeping ??= this.keep(call, request, key, expected));
    };
    const answer = await send(request);
    const { result } = answer;
    if (!keeping || (answer.isReplay && result.outcome !== 'unknown') || result.outcome === 'not_sent')
      return answer;
    if (result.outcome === 'rejected')
      return this.kept.forget(key).then(
        () => answer,
        () => answer,
      );

    const reversal = result.ok
      ? await this.reversals
          .actual(call, request, before, result)
          .then((actual) =>
            isSameValue(actual, expected) ? keeping! : this.keep(call, request, key, actual, true),
          )
          .catch((error: unknown) => {
            this.logger.warn({ message: 'What a write left could not be kept', ...describeError(error) });
            return keeping!;
          })
      : await keeping;
    const warning = warningOf(request, reversal);
    result.undoId = this.undoIds.of(call);
    if (warning) result.warnings = [...(result.warnings ?? []), warning];
    return answer;
  }

  /** Gives what was kept, which says so if there was no room. */
  private async keep(
    call: ToolCall,
    request: HostRequest,
    key: KeptKey,
    reversal: Reversal,
    hasBeenSent = false,
  ): Promise<Reversal> {
    const { host, operation, url, credentialDigest } = request;
    const secrets = await this.secrets.behind(call.run, stringifyJson(reversal));
    const about = {
      ...key,
      undoId: this.undoIds.of(call),
      run: call.run,
      host: host.name,
      credentialDigest,
      hasBeenSent,
    };
    return this.kept.keep(about, { target: pathOf(`${operation.method} ${url}`), reversal, secrets });
  }
}

function warningOf({ operation: { id } }: HostRequest, reversal: Reversal): string | undefined {
  if (reversal.kind === 'none') return `${id} cannot be undone: ${reversal.reason}.`;
  if (reversal.kind === 'created' && reversal.isAssumed)
    return `The host does not say whether ${id} made a new thing or gave one that was there. An undo would delete it.`;
  if (reversal.kind !== 'changed' || reversal.lost.length === 0) return undefined;
  return `${id} cannot be undone in ${reversal.lost.slice(0, 10).join(', ')}: the host does not show what to write back.`;
}
