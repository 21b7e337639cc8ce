import { Body, Controller, Delete, Get, HttpCode, Param, Post } from '@nestjs/common';
import { ApiOperation } from '@nestjs/swagger';
import { InjectRepository } from '@nestjs/typeorm';
import { Repository } from 'typeorm';
import { z } from 'zod';
import { type Actor, CurrentActor, PeopleOnly } from './auth.guard.js';
import { Note } from './note.entity.js';

const NewNote = z.strictObject({ text: z.string().regex(/^[^\0]{1,2000}$/) });

@Controller('notes')
export class NotesController {
  constructor(@InjectRepository(Note) private readonly notes: Repository<Note>) {}

  @Get()
  @ApiOperation({ summary: 'List notes' })
  list(@CurrentActor() actor: Actor): Promise<Note[]> {
    return this.notes.find({ where: { companyId: actor.company_id }, order: { id: 'ASC' } });
  }

  @Post()
  @ApiOperation({ summary: 'Create a note' })
  create(
    @CurrentActor() actor: Actor,
    @Body({ schema: NewNote }) { text }: z.infer<typeof NewNote>,
  ): Promise<Note> {
    return this.notes.save({ companyId: actor.company_id, author: actor.sub, text });
  }

  @Delete(':id')
  @PeopleOnly()
  @HttpCode(204)
  @ApiOperation({ summary: 'Delete a note' })
  async delete(
    @CurrentActor() actor: Actor,
    @Param('id', { schema: z.coerce.number().pipe(z.int32()) }) id: number,
  ): Promise<void> {
    await this.notes.delete({ companyId: actor.company_id, id });
  }
}
