import { ValidateIf } from 'class-validator';
import { CursorField, PageLimitField, TextField } from '../platform/index.js';

export class SearchApiArguments {
  @TextField({
    description: 'What to do, e.g. "create project"; an operationId, for its full schema; or "*".',
  })
  @ValidateIf(({ query, group }: SearchApiArguments) => query !== undefined || typeof group !== 'string')
  query?: string;

  @PageLimitField('Default 5, at most 10.')
  limit?: number;

  @CursorField('The nextCursor of the same query.')
  cursor?: unknown;

  @TextField({ optional: true, description: 'Opens a cut that a result marks so; query is its operationId.' })
  schemaPath?: string;

  @TextField({ optional: true, description: 'Lists a group of the overview.' })
  group?: string;

  @TextField({ optional: true, description: 'Only this host.' })
  host?: string;
}
