import { randomUUID } from 'node:crypto';
import {
  type CallToolResult,
  CLIENT_CAPABILITIES_META_KEY,
  inputRequired,
  type InputRequiredResult,
  inputResponse,
  type Server,
  type ServerContext,
} from '@modelcontextprotocol/server';
import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { Approvals, describeRequest, localUser, MAX_USES } from '../approvals/index.js';
import { asObject, Problem } from '../platform/index.js';
import { withVisibleControls } from '../web/index.js';
import { asText, type McpAnswer } from './mcp-calls.js';

/** A question that is out with the client. */
interface Prompt {
  approvalId: string;
  /** The held call goes on under this id. */
  callId?: string;
}

const ANSWER = 'approval';
const BODY_LENGTH = 4000;

const APPROVE = { type: 'boolean', title: 'Allow this request?' } as const;
const REASON = { type: 'string', title: 'If not, why not?', description: 'The agent is told.' } as const;
const USES = {
  type: 'integer',
  title: 'How many calls of this operation may this script make?',
  minimum: 1,
  maximum: MAX_USES,
  default: 1,
} as const;

/**
 * Asks the person at a stdio client about a held call. That person started this process, and could run
 * `hatchway approvals` just as well. A client over HTTP holds only a run token, and is never asked.
 */
@Injectable()
export class ApprovalPrompts {
  /** By a random state, which the client hands back with the answer and which is good once. */
  private readonly open = new LRUCache<string, Prompt>({ max: 1000 });

  constructor(private readonly approvals: Approvals) {}

  /** Makes a call. If it is held, the client is sent a question, and comes back with the same call and the answer. */
  async around(
    server: Server,
    context: ServerContext,
    call: (heldCallId?: string) => Promise<McpAnswer>,
  ): Promise<CallToolResult | InputRequiredResult> {
    const answered = await this.takeAnswer(context);
    const answer = await call(answered?.callId);
    const { code, error, approvalId } = answer.body;
    if ((code ?? error) !== 'approval_required' || typeof approvalId !== 'string') return asText(answer);
    const isUnasked = approvalId !== answered?.approvalId && this.canAsk(server, context);
    return isUnasked
      ? this.ask({ approvalId, callId: answer.callId })
      : asText(namingTheCommand(answer, approvalId));
  }

  private canAsk(server: Server, { mcpReq }: ServerContext): boolean {
    const capabilities =
      asObject(mcpReq.envelope)[CLIENT_CAPABILITIES_META_KEY] ?? server.getClientCapabilities();
    const { elicitation } = asObject(capabilities);
    return (
      elicitation !== undefined && ('form' in asObject(elicitation) || !('url' in asObject(elicitation)))
    );
  }

  private async ask(prompt: Prompt): Promise<InputRequiredResult> {
    const { request } = await this.approvals.find(prompt.approvalId, localUser());
    const lines = [
      `The agent wants to send this to ${request.host}: ${request.summary}`,
      '',
      ...describeRequest(request, BODY_LENGTH),
    ];
    const properties = {
      approve: APPROVE,
      ...(request.code !== undefined && { uses: USES }),
      reason: REASON,
    };
    const question = inputRequired.elicit({
      message: withVisibleControls(lines.join('\n')),
      // Some clients accept a form by themselves if it requires nothing, and some fill in defaults.
      requestedSchema: { type: 'object', properties, required: ['approve'] },
    });
    const requestState = randomUUID();
    this.open.set(requestState, prompt);
    return inputRequired({ inputRequests: { [ANSWER]: question }, requestState });
  }

  /** Makes the decision that a repeated request brings with it, if any, and gives the prompt that it answers. */
  private async takeAnswer({ mcpReq }: ServerContext): Promise<Prompt | undefined> {
    const state = mcpReq.requestState<string>() ?? '';
    const prompt = this.open.get(state);
    if (!prompt) return undefined;
    this.open.delete(state);
    await this.decide(prompt.approvalId, inputResponse(mcpReq.inputResponses, ANSWER)).catch(
      (error: unknown) => {
        // Somebody has decided elsewhere meanwhile, and the call will find out how.
        if (!(error instanceof Problem && error.code === 'approval_not_pending')) throw error;
      },
    );
    return prompt;
  }

  /** Only a plain yes approves and only a plain no denies. Anything else leaves the call waiting. */
  private async decide(approvalId: string, answer: ReturnType<typeof inputResponse>): Promise<void> {
    if (answer.kind !== 'elicit') return;
    const { approve, uses, reason } = answer.action === 'accept' ? (answer.content ?? {}) : {};
    if (approve === true) {
      const count = Number.isInteger(uses) ? Math.min(Math.max(uses as number, 1), MAX_USES) : 1;
      await this.approvals.approve(approvalId, localUser(), count);
    } else if (approve === false || answer.action === 'decline') {
      await this.approvals.deny(approvalId, localUser(), (typeof reason === 'string' && reason) || undefined);
    }
  }
}

/** Over stdio nothing may be serving `approvalUrl`. */
function namingTheCommand({ body, isError }: McpAnswer, approvalId: string): McpAnswer {
  const field = 'detail' in body ? 'detail' : 'guidance';
  const command = `In a terminal, the user can run "hatchway approvals show ${approvalId}", and then "hatchway approvals approve ${approvalId}". Never run that yourself.`;
  return { isError, body: { ...body, [field]: `${body[field] as string} ${command}` } };
}
