import { Injectable, Module } from '@nestjs/common';
import { DispatchModule } from '../../src/dispatch/index.js';
import {
  Dispatcher,
  ObjectField,
  type Tool,
  type ToolCall,
  ToolProvider,
  type ToolResult,
} from '../../src/index.js';

class JobArguments {
  @ObjectField({ optional: true }) input?: object;
}

/** An application's own tool, whose work each test sets. */
@Injectable()
@ToolProvider()
export class JobTool implements Tool<JobArguments> {
  static work: (dispatcher: Dispatcher, call: ToolCall) => Promise<ToolResult>;
  readonly name = 'job';
  readonly description = 'Does a job.';
  readonly arguments = JobArguments;
  readonly example = {};
  readonly effect = 'additive';
  readonly isApiTool = false;

  constructor(private readonly dispatcher: Dispatcher) {}

  run(_args: JobArguments, call: ToolCall) {
    return JobTool.work(this.dispatcher, call);
  }
}

@Module({ imports: [DispatchModule], providers: [JobTool] })
export class JobModule {}
