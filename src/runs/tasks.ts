import { Injectable } from '@nestjs/common';
import { WORK_MODES, type WorkMode } from '../../config/index.js';
import {
  AuditLog,
  BooleanField,
  ChoiceField,
  Database,
  IdField,
  Problem,
  type Queryable,
} from '../platform/index.js';
import type { TaskMode } from './run.js';

export interface Task extends TaskMode {
  companyId: string;
  taskId: string;
  assigneeAgentId: string | null;
}

export class TaskChanges {
  @IdField({
    optional: true,
    nullable: true,
    description: "Another agent's runs lose their authority at once.",
  })
  assigneeAgentId?: string | null;

  @ChoiceField(WORK_MODES, { optional: true })
  workMode?: WorkMode;

  @BooleanField({ optional: true, description: 'Entering `planning` resets it.' })
  planAccepted?: boolean;
}

@Injectable()
export class Tasks {
  constructor(
    private readonly database: Database,
    private readonly audit: AuditLog,
  ) {}

  /** Throws 404 `task_not_found`. */
  async find(companyId: string, taskId: string, transaction: Queryable = this.database): Promise<Task> {
    const [task] = await transaction.query<Task>(
      `SELECT company_id AS "companyId", id AS "taskId", assignee_agent_id AS "assigneeAgentId",
         work_mode AS "workMode", plan_accepted AS "planAccepted"
       FROM runner_tasks WHERE company_id = $1 AND id = $2`,
      [companyId, taskId],
    );
    if (task) return task;
    throw Problem.of('task_not_found', 'This company has no such task. Admitting a run records one.');
  }

  change(companyId: string, taskId: string, changes: TaskChanges): Promise<Task> {
    const { assigneeAgentId, workMode, planAccepted } = changes;
    return this.database.transaction(async (transaction) => {
      await this.find(companyId, taskId, transaction);
      if (assigneeAgentId) {
        const sql = 'INSERT INTO runner_agents (company_id, id) VALUES ($1, $2) ON CONFLICT DO NOTHING';
        await transaction.query(sql, [companyId, assigneeAgentId]);
      }
      await transaction.query(
        `UPDATE runner_tasks SET
           assignee_agent_id = CASE WHEN $3 THEN $4 ELSE assignee_agent_id END,
           work_mode = coalesce($5, work_mode),
           plan_accepted = coalesce($6, CASE WHEN $5 = 'planning' AND work_mode <> $5 THEN false ELSE plan_accepted END)
         WHERE company_id = $1 AND id = $2`,
        [companyId, taskId, assigneeAgentId !== undefined, assigneeAgentId, workMode, planAccepted],
      );
      await this.audit.record('admin.task_changed', { companyId }, { taskId, ...changes }, transaction);
      return this.find(companyId, taskId, transaction);
    });
  }
}
