import { Injectable, Module } from '@nestjs/common';
import { DispatchModule } from '../../src/dispatch/index.js';
import {
  ChoiceField,
  Dispatcher,
  type Run,
  TextField,
  type ToolCall,
  ToolProvider,
  type ToolResult,
} from '../../src/index.js';

/** Runs admitted with this `provider` are offered the dedicated tools. */
export const WITH_DEDICATED_TOOLS = 'eval-with-dedicated-tools';

class StatusArguments {
  @ChoiceField(['todo', 'in_progress', 'blocked', 'done']) status!: string;
}

class CommentArguments {
  @TextField({ maxLength: 10_000 }) text!: string;
}

/** Sends its arguments as the body of one operation on the run's own task. */
@Injectable()
abstract class OwnTaskTool {
  abstract readonly covers: [{ operationId: string }];
  readonly isApiTool = false;

  constructor(private readonly dispatcher: Dispatcher) {}

  isOffered({ provider }: Run): boolean {
    return provider === WITH_DEDICATED_TOOLS;
  }

  run(args: object, call: ToolCall): Promise<ToolResult> {
    const [{ operationId }] = this.covers;
    return this.dispatcher.send(call, {
      operationId,
      pathParams: { taskId: call.run.taskId },
      body: { ...args },
    });
  }
}

@ToolProvider()
class SetTaskStatusTool extends OwnTaskTool {
  readonly name = 'set_task_status';
  readonly description = 'Set the status of your task.';
  readonly arguments = StatusArguments;
  readonly example = { status: 'done' };
  readonly effect = 'destructive';
  readonly covers: OwnTaskTool['covers'] = [{ operationId: 'PATCH /tasks/{taskId}' }];
}

@ToolProvider()
class CommentOnTaskTool extends OwnTaskTool {
  readonly name = 'comment_on_task';
  readonly description = 'Add a comment to your task.';
  readonly arguments = CommentArguments;
  readonly example = { text: 'Ready for review.' };
  readonly effect = 'additive';
  readonly covers: OwnTaskTool['covers'] = [{ operationId: 'POST /tasks/{taskId}/comments' }];
}

@Module({ imports: [DispatchModule], providers: [SetTaskStatusTool, CommentOnTaskTool] })
export class DedicatedToolsModule {}
