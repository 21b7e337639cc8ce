import {
  BooleanField,
  ChoiceField,
  IdField,
  IntegerField,
  ListField,
  PageQuery,
  TextField,
  TimeField,
} from '../platform/index.js';
import type { Receipt } from './receipt.js';

const OUTCOMES = ['completed', 'rejected', 'unknown', 'pending'];

export class UnknownWritesQuery extends PageQuery {
  @IdField({ optional: true }) companyId?: string;
  @IdField({ optional: true }) taskId?: string;
  @IdField({ optional: true }) runId?: string;
  @IdField({ optional: true }) host?: string;

  @BooleanField({ optional: true, description: '`true` lists those already marked resolved instead.' })
  resolved?: boolean;
}

class WriteDto {
  @TextField({ example: 'POST /projects' }) apiOperationId!: string;
  @IntegerField({ nullable: true, example: 201, description: "The host's." }) status!: number | null;
}

export class StepStatusDto extends WriteDto {
  @IntegerField() step!: number;
  @ChoiceField(OUTCOMES) outcome!: Receipt['outcome'];
}

/** Of a call with steps: the one that is pending or unknown, or else the last. */
export class CallStatusDto extends WriteDto {
  @IdField({ example: 'call_api-1' }) callId!: string;
  @IdField({ example: 'call_api' }) tool!: string;
  @ChoiceField([...OUTCOMES, 'incomplete']) outcome!: Receipt['outcome'] | 'incomplete';

  @ListField(StepStatusDto, { optional: true, description: 'Only for a call that has made several writes.' })
  steps?: StepStatusDto[];
}

export class UnknownWriteDto extends WriteDto {
  @IdField({ example: 'run-1' }) runId!: string;
  @IdField({ example: 'call_api-1' }) callId!: string;
  @IntegerField() step!: number;
  @IdField({ example: 'acme' }) companyId!: string;
  @IdField({ example: 'agent-1' }) agentId!: string;
  @IdField({ example: 'task-1' }) taskId!: string;
  @IdField({ example: 'call_api' }) tool!: string;
  @IdField({ nullable: true, example: 'tracker' }) host!: string | null;
  @TextField({ optional: true, nullable: true, example: 'POST http://127.0.0.1:4000/projects' }) target?:
    string | null;
  @TextField({ example: 'unknown' }) outcome!: string;
  @TimeField({ nullable: true }) unknownAt!: Date | null;
  @TimeField({ nullable: true }) resolvedAt!: Date | null;
  @TimeField() createdAt!: Date;
}
