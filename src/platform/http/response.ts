import type { Type } from '@nestjs/common';
import { ApiProperty, type ApiPropertyOptions, type ApiResponseOptions, ApiSchema } from '@nestjs/swagger';
import type { Page } from '../database/paging.js';
import { type FieldOptions, TextField } from '../validation/fields.js';

// A response DTO is a class whose fields have the same decorators as a request's, or the two below.

/** A successful answer that no DTO describes, such as a file or a page. */
export interface RawContent {
  mediaType: string;
  schema: Record<string, unknown>;
}

/** A `Date` in the code, and ISO 8601 text in the answer. */
export function TimeField({ optional = false, ...rest }: FieldOptions = {}): PropertyDecorator {
  return ApiProperty({
    type: String,
    format: 'date-time',
    required: !optional,
    ...rest,
  } as ApiPropertyOptions);
}

/** An array of DTOs, of any length. */
export function ListField(dto: Type, { optional = false, ...rest }: FieldOptions = {}): PropertyDecorator {
  return ApiProperty({ type: [dto], required: !optional, ...rest } as ApiPropertyOptions);
}

/** The DTO of one page of a list. */
export function pageOf<Item>(item: Type<Item>): Type<Page<Item>> {
  @ApiSchema({ name: `${item.name.replace(/Dto$/, '')}PageDto` })
  class ItemPage implements Page<Item> {
    @ListField(item) items!: Item[];

    @TextField({ nullable: true, example: null, description: 'Send it as `cursor` for the next page.' })
    nextCursor!: string | null;
  }
  return ItemPage;
}

export function describeSuccess(status: number, response?: Type | RawContent): ApiResponseOptions {
  const success = { status, description: 'Success.' };
  if (!response) return success;
  if (typeof response === 'function') return { ...success, type: response };
  return { ...success, content: { [response.mediaType]: { schema: response.schema } } };
}
