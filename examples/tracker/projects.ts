import { Body, Controller, Delete, Get, HttpCode, Post } from '@nestjs/common';
import { ApiCreatedResponse, ApiOkResponse, ApiOperation } from '@nestjs/swagger';
import { z } from 'zod';
import { type Actor, BoardOnly, Caller } from './auth.js';
import { Id, row, text } from './fields.js';
import { Store } from './store.js';

const NewProject = z.strictObject({
  name: text(200).meta({ example: 'Apollo' }),
  description: text(10_000).optional(),
});
const Project = z.object({ ...row, name: z.string(), description: z.string().nullable() });
type Project = z.infer<typeof Project>;

@Controller('projects')
export class ProjectsController {
  constructor(private readonly store: Store) {}

  @Post()
  @ApiOperation({ summary: 'Create a project' })
  @ApiCreatedResponse({ description: 'The new project', standardSchema: Project })
  createProject(
    @Caller() actor: Actor,
    @Body({ schema: NewProject }) project: z.infer<typeof NewProject>,
  ): Promise<Project> {
    return this.store.one(
      'project',
      'INSERT INTO tracker.projects ("companyId", "createdBy", name, description) VALUES ($1, $2, $3, $4) RETURNING *',
      [actor.companyId, actor.id, project.name, project.description],
    );
  }

  @Get()
  @ApiOperation({ summary: 'List projects' })
  @ApiOkResponse({ description: 'The projects, oldest first', standardSchema: z.array(Project) })
  listProjects(@Caller() actor: Actor): Promise<Project[]> {
    const sql = 'SELECT * FROM tracker.projects WHERE "companyId" = $1 ORDER BY "createdAt", id';
    return this.store.all(sql, [actor.companyId]);
  }

  @Get(':projectId')
  @ApiOperation({ summary: 'Get a project' })
  @ApiOkResponse({ description: 'The project', standardSchema: Project })
  getProject(@Caller() actor: Actor, @Id('projectId') id: string): Promise<Project> {
    const sql = 'SELECT * FROM tracker.projects WHERE "companyId" = $1 AND id = $2';
    return this.store.one('project', sql, [actor.companyId, id]);
  }

  @Delete(':projectId')
  @BoardOnly()
  @HttpCode(204)
  @ApiOperation({
    summary: 'Delete a project and all that is in it',
    description: 'Only the board may do this.',
  })
  async deleteProject(@Caller() actor: Actor, @Id('projectId') id: string): Promise<void> {
    const sql = 'DELETE FROM tracker.projects WHERE "companyId" = $1 AND id = $2 RETURNING id';
    await this.store.one('project', sql, [actor.companyId, id]);
  }
}
