import { Injectable } from '@nestjs/common';
import { Catalog } from '../catalog/index.js';
import { invalidArguments } from '../platform/index.js';
import { type Tool, type ToolCall, ToolProvider, type ToolResult } from '../tools/index.js';
import { CallApiArguments } from './call-api.dto.js';
import { assertCallable } from './call-rules.js';
import { Dispatcher } from './dispatcher.js';

/** MCP clients grant permission tool by tool, so a person can allow this one for good and still be asked about writes. */
@Injectable()
@ToolProvider()
export class ReadApiTool implements Tool<CallApiArguments> {
  readonly name = 'read_api';
  readonly description =
    'call_api for reads alone, with the same arguments and result. Prefer it for every read.';
  readonly arguments = CallApiArguments;
  readonly example = { operationId: 'GET /projects', select: ['name'], pages: 10 };
  readonly effect = 'read';
  readonly isApiTool = true;
  readonly isMcpOnly = true;
  readonly unadvertised = ['saveResponse', 'files', 'contentType'];

  constructor(
    private readonly catalog: Catalog,
    private readonly dispatcher: Dispatcher,
  ) {}

  async run(args: CallApiArguments, call: ToolCall): Promise<ToolResult> {
    const operation = this.catalog.find(call.run.hosts, args.operationId, args.host);
    assertCallable(operation);
    if (operation.isWrite)
      throw invalidArguments(
        `${operation.id} is a write, and read_api only reads. Nothing was sent. Use call_api.`,
      );
    return this.dispatcher.send(call, args);
  }
}
