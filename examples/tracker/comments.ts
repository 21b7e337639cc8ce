import { Body, Controller, Get, Post } from '@nestjs/common';
import { ApiCreatedResponse, ApiOkResponse, ApiOperation } from '@nestjs/swagger';
import { z } from 'zod';
import { type Actor, Caller } from './auth.js';
import { Id, row, text } from './fields.js';
import { Store } from './store.js';
import { findTask } from './tasks.js';

const NewComment = z.strictObject({ text: text(10_000).meta({ example: 'Ready for review.' }) });
const Comment = z.object({ ...row, taskId: z.string(), text: z.string() });
type Comment = z.infer<typeof Comment>;

@Controller('tasks/:taskId/comments')
export class CommentsController {
  constructor(private readonly store: Store) {}

  @Post()
  @ApiOperation({ summary: 'Add a comment to a task' })
  @ApiCreatedResponse({ description: 'The new comment', standardSchema: Comment })
  addComment(
    @Caller() actor: Actor,
    @Id('taskId') taskId: string,
    @Body({ schema: NewComment }) comment: z.infer<typeof NewComment>,
  ): Promise<Comment> {
    return this.store.one(
      'task',
      `INSERT INTO tracker.comments ("companyId", "taskId", "createdBy", text)
       SELECT "companyId", id, $3, $4 FROM tracker.tasks WHERE "companyId" = $1 AND id = $2 RETURNING *`,
      [actor.companyId, taskId, actor.id, comment.text],
    );
  }

  @Get()
  @ApiOperation({ summary: 'List the comments on a task' })
  @ApiOkResponse({ description: 'The comments, oldest first', standardSchema: z.array(Comment) })
  async listComments(@Caller() actor: Actor, @Id('taskId') taskId: string): Promise<Comment[]> {
    await findTask(this.store, actor, taskId);
    return this.store.all('SELECT * FROM tracker.comments WHERE "taskId" = $1 ORDER BY "createdAt", id', [
      taskId,
    ]);
  }
}
