import { Inject, Injectable } from '@nestjs/common';
import { SETTINGS, type Settings } from '../../config/index.js';
import { Allowance, Problem, tooManyAtOnce } from '../platform/index.js';
import { type Tool, type ToolCall, ToolProvider, type ToolResult } from '../tools/index.js';
import { RunScriptArguments } from './run-script.dto.js';
import { ScriptClaims } from './script-claims.js';
import { ScriptEndings } from './script-endings.js';
import { ScriptRunner } from './script-runner.js';

const DESCRIPTION = `Do a job of many API calls in one: loop, filter, count, bulk-write or poll. Find the operations with search_api first. \
code is the body of an async JavaScript function. You see only what it returns and logs, so return little.
- await api.call({operationId, pathParams, query, body, select}) takes call_api's arguments and gives {status, data, headers}, with data parsed. \
A failure throws an error with code and result (status, data). Promise.all runs 8 at a time.
- for await (const item of api.items({operationId, pathParams, query})) gives every item of every page. \
Collect the items before you change them, or pages shift.
- await api.query(query_artifact's arguments), await sleep(ms), console.log, atob, btoa.
There is no fetch, import, setTimeout or file access. Integers past 2^53 are BigInt. Limits: 5,000 calls, 10 minutes, 10 s of CPU.
state is completed, failed (see message, line, writes), unknown (a write may have happened: read it with call_api) or waiting (for approval: repeat the call later). \
To finish a script that wrote, send corrected code with resume.
Example:
const ids = [];
for await (const item of api.items({operationId: 'GET /items', query: {status: 'open'}})) if (item.stale) ids.push(item.id);
for (const id of ids) await api.call({operationId: 'PUT /items/{id}', pathParams: {id}, body: {status: 'closed'}});
return ids.length;`;

@Injectable()
@ToolProvider()
export class RunScriptTool implements Tool<RunScriptArguments> {
  readonly name = 'run_script';
  readonly description = DESCRIPTION;
  readonly arguments = RunScriptArguments;
  readonly example = {
    code: "const { data } = await api.call({ operationId: 'GET /projects' }); return data.map(({ name }) => name);",
  };
  readonly effect = 'destructive';
  readonly isApiTool = true;
  readonly isRemoved: boolean;

  private readonly running: Allowance;

  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly claims: ScriptClaims,
    private readonly endings: ScriptEndings,
    private readonly runner: ScriptRunner,
  ) {
    const { scriptsPerRun, scriptsPerProcess, busyWaitMs } = settings.limits;
    this.isRemoved = !settings.scripts;
    this.running = new Allowance({
      perHolder: scriptsPerRun,
      perProcess: scriptsPerProcess,
      waitMs: busyWaitMs,
      refusal: () => tooManyAtOnce('scripts'),
    });
  }

  async run(args: RunScriptArguments, call: ToolCall): Promise<ToolResult> {
    const { scriptCodeBytes } = this.settings.limits;
    if (Buffer.byteLength(args.code) > scriptCodeBytes) {
      throw Problem.of(
        'script_too_large',
        `The code may have ${scriptCodeBytes} bytes. Let the script read its data with api.call or api.query, or split the job.`,
      );
    }
    const held = await this.claims.claim(call, args);
    if ('result' in held) return held.result;
    try {
      const attempt = await this.running.use(call.run.runId, () => this.runner.run(call, held, args.code));
      return await this.endings.close(call, held, attempt);
    } catch (error) {
      await held.letGo();
      throw error;
    }
  }

  isFinal({ state }: ToolResult): boolean {
    return state !== 'waiting';
  }
}
