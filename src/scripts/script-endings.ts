import { Injectable } from '@nestjs/common';
import { type JsonObject, toProblem } from '../platform/index.js';
import type { ToolCall } from '../tools/index.js';
import type { HeldScript } from './held-script.js';
import { ScriptIds } from './script-ids.js';
import { completedResult, type MadeWrite, unfinishedResult } from './script-result.js';
import type { EndState } from './script-rows.js';
import type { Attempt } from './script-runner.js';
import { ScriptValues } from './script-values.js';
import { ScriptWrites } from './script-writes.js';

/** Turns an attempt into the call's answer, and keeps of the script only what may be needed again. */
@Injectable()
export class ScriptEndings {
  constructor(
    private readonly ids: ScriptIds,
    private readonly values: ScriptValues,
    private readonly writes: ScriptWrites,
  ) {}

  /** If it throws, the caller lets go of the script. */
  async close(call: ToolCall, held: HeldScript, attempt: Attempt): Promise<JsonObject> {
    const { stop, tally } = attempt;
    const hasWritten = call.steps.made.length > 0;
    if (stop.state === 'interrupted')
      throw toProblem(stop.error).with(hasWritten ? { scriptId: held.row.id } : {});
    if (stop.state === 'refused' && !hasWritten) {
      await held.forget();
      throw stop.refusal;
    }

    const goesOn = stop.state === 'waiting' && attempt.isKept;
    const isKept = hasWritten || held.isResuming || goesOn;
    const scriptId = isKept ? held.row.id : this.ids.unkept(call.run);
    let result: JsonObject;
    if (stop.state === 'completed') {
      for (const warning of stop.warnings) tally.warnings.add(warning);
      result = completedResult(
        scriptId,
        await this.values.show(call, stop.valueJson, tally.isSensitive),
        tally,
      );
    } else {
      result = unfinishedResult(scriptId, stop, tally, await this.writesOf(call, attempt));
    }

    if (!isKept) await held.forget();
    else if (stop.state === 'waiting') await held.release();
    else await held.end(result.state as EndState, result);
    return result;
  }

  private async writesOf({ run, callId, steps }: ToolCall, { lines }: Attempt): Promise<MadeWrite[]> {
    const { made } = steps;
    if (made.length === 0) return [];
    const targets = await this.writes.targetsOf(run.runId, callId!);
    return made.map((step) => ({ ...step, target: targets.get(step.number), line: lines.get(step.number) }));
  }
}
