import { Injectable } from '@nestjs/common';
import { Dispatcher, TextField, type Tool, type ToolCall, ToolProvider, type ToolResult } from 'hatchway';

class AddNote {
  @TextField({ maxLength: 2000 }) text!: string;
}

/** A dedicated tool: the model needs no search for it, and it has the receipts and work modes of `call_api`. */
@Injectable()
@ToolProvider()
export class AddNoteTool implements Tool<AddNote> {
  readonly name = 'add_note';
  readonly description = 'Leave a note for the team.';
  readonly arguments = AddNote;
  readonly example = { text: 'The release is ready.' };
  readonly effect = 'additive';
  readonly isApiTool = false;
  readonly covers = [{ operationId: 'POST /notes' }];

  constructor(private readonly dispatcher: Dispatcher) {}

  run({ text }: AddNote, call: ToolCall): Promise<ToolResult> {
    return this.dispatcher.send(call, { operationId: 'POST /notes', body: { text } });
  }
}
