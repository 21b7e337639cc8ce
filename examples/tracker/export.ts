import { Readable } from 'node:stream';
import { Controller, Get, Query, StreamableFile } from '@nestjs/common';
import { ApiOkResponse, ApiOperation } from '@nestjs/swagger';
import { z } from 'zod';
import { type Actor, Caller } from './auth.js';
import { Store } from './store.js';
import type { Task } from './tasks.js';

const ExportOptions = z.object({
  days: z.coerce.number().int().min(1).max(3660).default(90).describe('How far back the activity goes'),
});

@Controller('export')
export class ExportController {
  constructor(private readonly store: Store) {}

  @Get()
  @ApiOperation({ summary: 'Export every task, and the activity of each hour' })
  @ApiOkResponse({ description: 'A large document with `activity` and `tasks`', schema: { type: 'object' } })
  async exportCompany(
    @Caller() actor: Actor,
    @Query({ schema: ExportOptions }) { days }: z.infer<typeof ExportOptions>,
  ): Promise<StreamableFile> {
    const activity = await this.store.all(
      `SELECT hour, count(task.id)::int AS "tasksCreated"
       FROM generate_series(date_trunc('hour', now()) - make_interval(days => $2), now(), '1 hour') hour
       LEFT JOIN tracker.tasks task ON "companyId" = $1 AND date_trunc('hour', "createdAt") = hour
       GROUP BY hour ORDER BY hour`,
      [actor.companyId, days],
    );
    const json = Readable.from(this.chunks(actor, activity), { objectMode: false });
    return new StreamableFile(json, { type: 'application/json' });
  }

  /** Tasks are read in batches, so that the export takes little memory however many there are. */
  private async *chunks(actor: Actor, activity: object[]): AsyncGenerator<string> {
    yield `{"activity":${JSON.stringify(activity)},"tasks":[`;
    const sql = 'SELECT * FROM tracker.tasks WHERE "companyId" = $1 AND id > $2 ORDER BY id LIMIT 1000';
    for (let after = ''; ;) {
      const tasks = await this.store.all<Task>(sql, [actor.companyId, after]);
      if (tasks.length === 0) break;
      yield (after && ',') + tasks.map((task) => JSON.stringify(task)).join(',');
      after = tasks.at(-1)!.id;
    }
    yield ']}';
  }
}
