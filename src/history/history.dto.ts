import { ApiProperty } from '@nestjs/swagger';
import { ArrayMaxSize, IsArray } from 'class-validator';
import {
  ChoiceField,
  JsonField,
  type JsonObject,
  MAX_ID_LENGTH,
  ObjectField,
  PageQuery,
} from '../platform/index.js';
import { type Recorder, RECORDERS } from './event-record.entity.js';

const MAX_EVENTS = 10_000;
const COMPLETION_STATUSES = ['succeeded', 'failed', 'yielded'] as const;

export class EventBatch {
  @ApiProperty({
    type: 'array',
    maxItems: MAX_EVENTS,
    items: {
      type: 'object',
      required: ['eventId'],
      properties: { eventId: { type: 'string', maxLength: MAX_ID_LENGTH } },
      additionalProperties: true,
    },
  })
  @ArrayMaxSize(MAX_EVENTS, {
    message: `may hold at most ${MAX_EVENTS} events; send the rest in another request`,
  })
  @IsArray({ message: 'is required, as an array of objects that each have an "eventId"' })
  events!: unknown[];
}

export class Completion {
  @ChoiceField(COMPLETION_STATUSES) status!: (typeof COMPLETION_STATUSES)[number];

  @JsonField({ optional: true }) result?: unknown;

  @ObjectField({ optional: true, description: 'What will take a yielded task up again, by its `kind`.' })
  continuation?: JsonObject;
}

export class EventsQuery extends PageQuery {
  @ChoiceField(RECORDERS, { optional: true }) recordedBy?: Recorder;
}
