import {
  ChoiceField,
  IdField,
  IntegerField,
  JsonField,
  type JsonObject,
  ListField,
  NestedField,
  ObjectField,
  PageQuery,
  TextField,
  TimeField,
} from '../platform/index.js';

export const APPROVAL_STATUSES = ['pending', 'approved', 'denied', 'used', 'expired'] as const;
export type ApprovalStatus = (typeof APPROVAL_STATUSES)[number];

/** No script makes more calls than this. */
export const MAX_USES = 5000;
export const MAX_REASON_LENGTH = 2000;
export const MAX_WAIT_SECONDS = 60;

export class HeldFileDto {
  @TextField({ optional: true }) field?: string;
  @TextField() name!: string;
  @IntegerField() byteSize!: number;
  @TextField() sha256!: string;
}

export class HeldRequestDto {
  @TextField({ example: 'call_api' }) tool!: string;
  @TextField({ example: 'tracker' }) host!: string;
  @TextField({ example: 'DELETE /projects/{id}' }) operationId!: string;
  @TextField({ example: 'Delete a project', description: "From the host's document." }) summary!: string;
  @TextField({ example: 'DELETE' }) method!: string;
  @TextField({ example: 'http://127.0.0.1:4000/projects/1' }) url!: string;
  @ObjectField({ description: 'Those that the agent set.' }) headers!: JsonObject;
  @TextField({ optional: true }) contentType?: string;
  @JsonField({ optional: true }) body?: unknown;
  @ListField(HeldFileDto, { optional: true }) files?: HeldFileDto[];
  @TextField({ optional: true, description: 'Of the script that makes the call.' }) code?: string;
}

export class ApprovalStatusDto {
  @IdField() approvalId!: string;
  @ChoiceField(APPROVAL_STATUSES) status!: ApprovalStatus;
  @TextField({ optional: true, description: 'Why a person denied it.' }) reason?: string;
  @TimeField() expiresAt!: Date;
}

export class ApprovalDto extends ApprovalStatusDto {
  @IdField({ example: 'acme' }) companyId!: string;
  @IdField({ example: 'task-1' }) taskId!: string;
  @IdField({ example: 'agent-1' }) agentId!: string;
  @IdField({ nullable: true, example: null }) responsibleUserId!: string | null;
  @IdField({ example: 'run-1', description: 'The run that asked.' }) runId!: string;
  @NestedField(HeldRequestDto) request!: HeldRequestDto;
  @IntegerField({ example: 1, description: 'How many requests it allows.' }) uses!: number;
  @IntegerField({ example: 0 }) used!: number;
  @TextField({ nullable: true, example: null }) decidedBy!: string | null;
  @TimeField({ nullable: true, example: null }) decidedAt!: Date | null;
  @TimeField() createdAt!: Date;
}

export class ApprovalsQuery extends PageQuery {
  @ChoiceField(APPROVAL_STATUSES, { optional: true }) status?: ApprovalStatus;
  @IdField({ optional: true }) companyId?: string;
  @IdField({ optional: true }) agentId?: string;
  @IdField({ optional: true }) taskId?: string;
  @IdField({ optional: true }) runId?: string;
  @IdField({ optional: true }) responsibleUserId?: string;
}

export class WaitQuery {
  @IntegerField({
    optional: true,
    description: `Waits this long for a decision before it answers \`pending\`; at most ${MAX_WAIT_SECONDS}.`,
  })
  waitSeconds?: number;
}

export class Approval {
  @IntegerField({
    optional: true,
    minimum: 1,
    maximum: MAX_USES,
    description: 'Only for a script: lets exactly that code make up to this many calls of that operation.',
  })
  uses?: number;
}

export class Denial {
  @TextField({ optional: true, maxLength: MAX_REASON_LENGTH, description: 'The agent is told it.' })
  reason?: string;
}
