import {
  BadRequestException,
  Controller,
  Get,
  Header,
  Post,
  Query,
  Req,
  StreamableFile,
} from '@nestjs/common';
import {
  ApiBody,
  ApiConsumes,
  ApiCreatedResponse,
  ApiOkResponse,
  ApiOperation,
  ApiProduces,
} from '@nestjs/swagger';
import type { FastifyRequest } from 'fastify';
import { z } from 'zod';
import { type Actor, Caller } from './auth.js';
import { Id, row, text } from './fields.js';
import { Store } from './store.js';
import { findTask } from './tasks.js';

const BINARY = 'application/octet-stream';
const BYTES = { type: 'string', format: 'binary' };
const COLUMNS =
  'id, "companyId", "createdBy", "createdAt", "taskId", name, "contentType", length(content) AS "byteSize"';

const Name = text(255);
const Attachment = z.object({
  ...row,
  taskId: z.string(),
  name: z.string(),
  contentType: z.string(),
  byteSize: z.int(),
});
type Attachment = z.infer<typeof Attachment>;

interface Upload {
  name: string;
  contentType: string;
  content: Buffer;
}

@Controller('tasks/:taskId/attachments')
export class AttachmentsController {
  constructor(private readonly store: Store) {}

  @Post()
  @ApiOperation({ summary: 'Upload a file as an attachment of a task' })
  @ApiConsumes('multipart/form-data')
  @ApiBody({ schema: { type: 'object', required: ['file'], properties: { file: BYTES } } })
  @ApiCreatedResponse({ description: 'The new attachment', standardSchema: Attachment })
  async uploadAttachment(
    @Caller() actor: Actor,
    @Id('taskId') taskId: string,
    @Req() request: FastifyRequest<{ Body: Buffer }>,
  ): Promise<Attachment> {
    const headers = { 'content-type': request.headers['content-type'] ?? '' };
    const form = await new Response(request.body, { headers }).formData().catch(() => undefined);
    const file = form?.get('file');
    if (!file || typeof file === 'string' || !Name.safeParse(file.name).success) {
      throw new BadRequestException('Send multipart/form-data with a named file in the field "file".');
    }
    const content = Buffer.from(await file.arrayBuffer());
    return this.insert(actor, taskId, { name: file.name, contentType: file.type || BINARY, content });
  }

  @Post('raw')
  @ApiOperation({ summary: 'Upload raw bytes as an attachment of a task' })
  @ApiConsumes(BINARY)
  @ApiBody({ schema: BYTES })
  @ApiCreatedResponse({ description: 'The new attachment', standardSchema: Attachment })
  uploadRawAttachment(
    @Caller() actor: Actor,
    @Id('taskId') taskId: string,
    @Query('name', { schema: Name }) name: string,
    @Req() { body, headers }: FastifyRequest,
  ): Promise<Attachment> {
    if (!Buffer.isBuffer(body)) throw new BadRequestException(`Send the file's bytes as ${BINARY}.`);
    return this.insert(actor, taskId, {
      name,
      contentType: headers['content-type'] ?? BINARY,
      content: body,
    });
  }

  @Get()
  @ApiOperation({ summary: 'List the attachments of a task' })
  @ApiOkResponse({ description: 'The attachments, oldest first', standardSchema: z.array(Attachment) })
  async listAttachments(@Caller() actor: Actor, @Id('taskId') taskId: string): Promise<Attachment[]> {
    await findTask(this.store, actor, taskId);
    const sql = `SELECT ${COLUMNS} FROM tracker.attachments WHERE "taskId" = $1 ORDER BY "createdAt", id`;
    return this.store.all(sql, [taskId]);
  }

  @Get(':attachmentId/content')
  @Header('x-content-type-options', 'nosniff')
  @ApiOperation({ summary: 'Download an attachment' })
  @ApiProduces('*/*')
  @ApiOkResponse({ description: 'The bytes, with the type that they were uploaded with', schema: BYTES })
  async downloadAttachment(
    @Caller() actor: Actor,
    @Id('taskId') taskId: string,
    @Id('attachmentId') id: string,
  ): Promise<StreamableFile> {
    const { content, contentType } = await this.store.one<Upload>(
      'attachment',
      'SELECT * FROM tracker.attachments WHERE "companyId" = $1 AND "taskId" = $2 AND id = $3',
      [actor.companyId, taskId, id],
    );
    return new StreamableFile(content, { type: contentType, disposition: 'attachment' });
  }

  private insert(actor: Actor, taskId: string, { name, contentType, content }: Upload): Promise<Attachment> {
    return this.store.one(
      'task',
      `INSERT INTO tracker.attachments ("companyId", "taskId", "createdBy", name, "contentType", content)
       SELECT "companyId", id, $3, $4, $5, $6 FROM tracker.tasks WHERE "companyId" = $1 AND id = $2
       RETURNING ${COLUMNS}`,
      [actor.companyId, taskId, actor.id, name, contentType, content],
    );
  }
}
