import { Module } from '@nestjs/common';
import { AssetsModule } from '../assets/index.js';
import { DispatchModule } from '../dispatch/index.js';
import { ReceiptsModule } from '../receipts/index.js';
import { RunsModule } from '../runs/index.js';
import { ToolsModule } from '../tools/index.js';
import { RunScriptTool } from './run-script.tool.js';
import { Sandboxes } from './sandbox/sandboxes.js';
import { ScriptApi } from './script-api.js';
import { ScriptClaims } from './script-claims.js';
import { ScriptEndings } from './script-endings.js';
import { ScriptIds } from './script-ids.js';
import { ScriptRows } from './script-rows.js';
import { ScriptRunner } from './script-runner.js';
import { ScriptValues } from './script-values.js';
import { ScriptWrites } from './script-writes.js';

@Module({
  imports: [AssetsModule, DispatchModule, ReceiptsModule, RunsModule, ToolsModule],
  providers: [
    RunScriptTool,
    Sandboxes,
    ScriptApi,
    ScriptClaims,
    ScriptEndings,
    ScriptIds,
    ScriptRows,
    ScriptRunner,
    ScriptValues,
    ScriptWrites,
  ],
})
export class ScriptsModule {}
