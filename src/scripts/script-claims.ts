import { randomUUID } from 'node:crypto';
import { Inject, Injectable } from '@nestjs/common';
import { SETTINGS, type Settings } from '../../config/index.js';
import {
  Clock,
  type JsonObject,
  LateChanges,
  Leases,
  parseJson,
  Problem,
  Sealer,
} from '../platform/index.js';
import { callIdConflict, callInProgress, ReceiptSealer } from '../receipts/index.js';
import type { Run } from '../runs/index.js';
import type { ToolCall } from '../tools/index.js';
import { HeldScript, resultContext } from './held-script.js';
import type { RunScriptArguments } from './run-script.dto.js';
import { ScriptIds } from './script-ids.js';
import { supersededResult } from './script-result.js';
import { type NewScript, ScriptRows } from './script-rows.js';

const UUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/;

/** Decides what a call of `run_script` is: a new script, one that goes on, one that is over, or a mistake. */
@Injectable()
export class ScriptClaims {
  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly clock: Clock,
    private readonly ids: ScriptIds,
    private readonly lateChanges: LateChanges,
    private readonly leases: Leases,
    private readonly receiptSealer: ReceiptSealer,
    private readonly rows: ScriptRows,
    private readonly sealer: Sealer,
  ) {}

  /** Gives the script to run, or the result that it already has. */
  async claim(
    call: ToolCall,
    { code, resume }: RunScriptArguments,
  ): Promise<HeldScript | { result: JsonObject }> {
    // A call without an id cannot write or be repeated, so any id that is used once will do.
    const { run, callId = randomUUID() } = call;
    const resumed = resume === undefined ? undefined : await this.familyOf(run, resume.trim().toLowerCase());
    if (resumed) await this.rows.abandonFamily(resumed, run.runId, callId);
    const id = randomUUID();
    const script: NewScript = {
      id,
      familyId: resumed ?? id,
      runId: run.runId,
      callId,
      ownerDigest: this.ids.ownerOf(run),
      codeDigest: this.ids.codeDigest(run, code),
      argumentsDigest: await this.receiptSealer.argumentsDigest(run.runId, call.tool.name, call.arguments),
      holder: randomUUID(),
      startedAt: this.clock.now(),
    };

    const lease = this.leases.hold(this.rows, script.holder);
    const row = await this.rows.claim(script, this.settings.limits.leaseMs).catch((error: unknown) => {
      lease.end();
      // It may have been committed all the same.
      this.lateChanges.makeLater(() => this.rows.release(script));
      throw error;
    });
    if (!row) {
      lease.end();
      return { result: await this.resultOf(script) };
    }
    const { rows, sealer, lateChanges } = this;
    const held = new HeldScript({ ...script, ...row }, lease, { rows, sealer, lateChanges });
    if (row.unfinishedId === null || resumed || row.journalLength > 0) return held;
    await held.forget();
    throw unfinished(row.unfinishedId);
  }

  /** Gives nothing for a script that left nothing to skip. */
  private async familyOf(run: Run, scriptId: string): Promise<string | undefined> {
    if (this.ids.isUnkept(run, scriptId)) return undefined;
    const familyId = UUID.test(scriptId) && (await this.rows.familyOf(scriptId, this.ids.ownerOf(run)));
    if (familyId) return familyId;
    throw Problem.of(
      'script_not_found',
      'This task, agent and user have no script of that id. Give "resume" the scriptId of an earlier result. Without "resume", every write is sent.',
    );
  }

  private async resultOf({ runId, callId, argumentsDigest }: NewScript): Promise<JsonObject> {
    const row = await this.rows.find(runId, callId);
    if (!row) throw stillRunning();
    if (row.argumentsDigest !== argumentsDigest) throw callIdConflict();
    if (row.state === 'abandoned') return supersededResult(row.id);
    // The first attempt may write at any moment, so nobody may say that nothing was sent.
    if (!row.sealedResult) throw callInProgress().with({ outcome: undefined });
    return parseJson(this.sealer.open(row.sealedResult, resultContext(row.id)), Infinity) as JsonObject;
  }
}

export function stillRunning(): Problem {
  return Problem.of(
    'call_in_progress',
    'The script that this call goes on from is still running. Wait a moment, then repeat the call unchanged.',
    { retryAfterSeconds: 1 },
  );
}

function unfinished(scriptId: string): Problem {
  return Problem.of(
    'script_unfinished',
    `The same code has already made writes and did not complete. Send it with "resume": "${scriptId}" to skip those writes.`,
    { scriptId },
  );
}
