import { Body, Controller, Get, Patch, Post, Query, Res } from '@nestjs/common';
import { ApiCreatedResponse, ApiOkResponse, ApiOperation } from '@nestjs/swagger';
import type { FastifyReply } from 'fastify';
import { z } from 'zod';
import { type Actor, Caller } from './auth.js';
import { Id, row, text } from './fields.js';
import { Store } from './store.js';

const Status = z.enum(['todo', 'in_progress', 'blocked', 'done']);
const fields = {
  title: text(200).meta({ example: 'Write the launch plan' }),
  description: text(10_000).nullable(),
  status: Status,
  assignee: text(200).nullable(),
};
const TaskChange = z.strictObject(fields).partial();
const NewTask = TaskChange.required({ title: true });
const Task = z.object({ ...row, projectId: z.string(), ...fields });
export type Task = z.infer<typeof Task>;

const TaskFilter = z.object({
  projectId: text(200).optional(),
  status: Status.optional(),
  q: text(200).optional().describe('Text to find in the title'),
  limit: z.coerce.number().int().min(1).max(200).default(50),
  offset: z.coerce.number().int().min(0).default(0),
});

export function findTask(store: Store, actor: Actor, id: string): Promise<Task> {
  return store.one('task', 'SELECT * FROM tracker.tasks WHERE "companyId" = $1 AND id = $2', [
    actor.companyId,
    id,
  ]);
}

@Controller()
export class TasksController {
  constructor(private readonly store: Store) {}

  @Post('projects/:projectId/tasks')
  @ApiOperation({ summary: 'Create a task' })
  @ApiCreatedResponse({ description: 'The new task', standardSchema: Task })
  createTask(
    @Caller() actor: Actor,
    @Id('projectId') projectId: string,
    @Body({ schema: NewTask }) task: z.infer<typeof NewTask>,
  ): Promise<Task> {
    return this.store.one(
      'project',
      `INSERT INTO tracker.tasks ("companyId", "projectId", "createdBy", title, description, status, assignee)
       SELECT "companyId", id, $3, $4, $5, $6, $7 FROM tracker.projects WHERE "companyId" = $1 AND id = $2
       RETURNING *`,
      [
        actor.companyId,
        projectId,
        actor.id,
        task.title,
        task.description,
        task.status ?? 'todo',
        task.assignee,
      ],
    );
  }

  @Get('tasks')
  @ApiOperation({ summary: 'List or search tasks' })
  @ApiOkResponse({ description: 'One page; a Link header points to the next', standardSchema: z.array(Task) })
  async listTasks(
    @Caller() actor: Actor,
    @Query({ schema: TaskFilter }) { limit, offset, ...filter }: z.infer<typeof TaskFilter>,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<Task[]> {
    const tasks = await this.store.all<Task>(
      `SELECT * FROM tracker.tasks
       WHERE "companyId" = $1 AND "projectId" = coalesce($2, "projectId") AND status = coalesce($3, status)
         AND strpos(lower(title), lower($4)) > 0
       ORDER BY "createdAt", id LIMIT $5 OFFSET $6`,
      [actor.companyId, filter.projectId, filter.status, filter.q ?? '', limit + 1, offset],
    );
    if (tasks.length > limit) {
      const next = new URLSearchParams({ ...filter, limit: `${limit}`, offset: `${offset + limit}` });
      void reply.header('link', `</tasks?${next}>; rel="next"`);
    }
    return tasks.slice(0, limit);
  }

  @Get('tasks/:taskId')
  @ApiOperation({ summary: 'Get a task' })
  @ApiOkResponse({ description: 'The task', standardSchema: Task })
  getTask(@Caller() actor: Actor, @Id('taskId') id: string): Promise<Task> {
    return findTask(this.store, actor, id);
  }

  @Patch('tasks/:taskId')
  @ApiOperation({ summary: 'Update a task', description: 'Rename, assign, start, block or finish it.' })
  @ApiOkResponse({ description: 'The task as it is now', standardSchema: Task })
  updateTask(
    @Caller() actor: Actor,
    @Id('taskId') id: string,
    @Body({ schema: TaskChange }) change: z.infer<typeof TaskChange>,
  ): Promise<Task> {
    return this.store.one(
      'task',
      `UPDATE tracker.tasks task SET (title, description, status, assignee) =
         (SELECT title, description, status, assignee FROM jsonb_populate_record(task, $3))
       WHERE "companyId" = $1 AND id = $2 RETURNING *`,
      [actor.companyId, id, change],
    );
  }
}
