import type { HeldRequest } from '../approvals/index.js';
import type { ToolCall } from '../tools/index.js';
import type { PreparedRequest } from './host-request.js';
import { byteSizeOf, sha256Of } from './request/index.js';

/** What a person is shown of a request, which is also what an approval is bound to. The host's own headers may hold secrets. */
export function heldRequestOf(
  { tool, script }: ToolCall,
  { operation, url, headers, body, args }: PreparedRequest,
): HeldRequest {
  const given = Object.keys(args.headerParams ?? {}).map((name) => name.toLowerCase());
  const { plan, files = [] } = body ?? {};
  return {
    tool: tool.name,
    host: operation.host,
    operationId: operation.id,
    summary: operation.summary,
    method: operation.method,
    url,
    headers: Object.fromEntries(Object.entries(headers).filter(([name]) => given.includes(name))),
    // The boundary of a multipart body is new each time.
    contentType: plan?.kind === 'multipart' ? plan.contentType : body?.contentType,
    body: plan && 'value' in plan ? plan.value : undefined,
    files:
      files.length === 0
        ? undefined
        : files.map((file) => ({
            field: file.field,
            name: file.name,
            byteSize: byteSizeOf(file),
            sha256: sha256Of(file),
          })),
    code: script?.code,
  };
}
