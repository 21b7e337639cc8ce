import { randomBytes } from 'node:crypto';
import { Body, Controller, Delete, Get, HttpCode, Post } from '@nestjs/common';
import { ApiCreatedResponse, ApiOkResponse, ApiOperation } from '@nestjs/swagger';
import { z } from 'zod';
import { type Actor, Caller, digest, KEY_PREFIX } from './auth.js';
import { Id, row, text } from './fields.js';
import { Store } from './store.js';

const COLUMNS = 'id, "companyId", "createdBy", "createdAt", name';

const NewKey = z.strictObject({ name: text(200).meta({ example: 'Nightly sync' }) });
const Key = z.object({ ...row, name: z.string() });
type Key = z.infer<typeof Key>;
// A top-level `token` in the response schema is how Hatchway knows that this route is sensitive.
const IssuedKey = Key.extend({ token: z.string() });

@Controller('keys')
export class KeysController {
  constructor(private readonly store: Store) {}

  @Post()
  @ApiOperation({
    summary: 'Issue an API key',
    description: 'The key acts as its creator until it is revoked.',
  })
  @ApiCreatedResponse({ description: 'The key, whose token is shown only here', standardSchema: IssuedKey })
  async issueKey(
    @Caller() actor: Actor,
    @Body({ schema: NewKey }) { name }: z.infer<typeof NewKey>,
  ): Promise<z.infer<typeof IssuedKey>> {
    const token = KEY_PREFIX + randomBytes(24).toString('base64url');
    const key = await this.store.one<Key>(
      'key',
      `INSERT INTO tracker.keys ("companyId", "createdBy", name, digest) VALUES ($1, $2, $3, $4) RETURNING ${COLUMNS}`,
      [actor.companyId, actor.id, name, digest(token)],
    );
    return { ...key, token };
  }

  @Get()
  @ApiOperation({ summary: 'List API keys' })
  @ApiOkResponse({ description: 'The keys, without their tokens', standardSchema: z.array(Key) })
  listKeys(@Caller() actor: Actor): Promise<Key[]> {
    const sql = `SELECT ${COLUMNS} FROM tracker.keys WHERE "companyId" = $1 ORDER BY "createdAt", id`;
    return this.store.all(sql, [actor.companyId]);
  }

  @Delete(':keyId')
  @HttpCode(204)
  @ApiOperation({ summary: 'Revoke an API key' })
  async revokeKey(@Caller() actor: Actor, @Id('keyId') id: string): Promise<void> {
    const sql = 'DELETE FROM tracker.keys WHERE "companyId" = $1 AND id = $2 RETURNING id';
    await this.store.one('key', sql, [actor.companyId, id]);
  }
}
