import { TextWindow } from '../capture/index.js';
import {
  BooleanField,
  ChoiceField,
  IntegerField,
  JsonField,
  type JsonObject,
  NestedField,
  NestedListField,
  ObjectField,
  TextField,
  TextListField,
} from '../platform/index.js';
import { FILE_ENCODINGS } from './request/index.js';

const MAX_PAGES = 1000;

export class FileSource {
  @TextField({ optional: true }) artifactId?: string;

  @TextField({ optional: true, description: 'Or a relative path in the workspace.' })
  path?: string;

  @TextField({
    optional: true,
    maxLength: 200,
    description: 'Multipart field, or dotted field of a JSON body.',
  })
  field?: string;

  @ChoiceField(FILE_ENCODINGS, { optional: true, description: 'Needed in a JSON body.' })
  encoding?: (typeof FILE_ENCODINGS)[number];
}

export class ReadArguments {
  @TextField({ description: 'From search_api, e.g. "GET /tasks/{id}".' })
  operationId!: string;

  @TextField({ optional: true, description: 'Only if two hosts share the id.' })
  host?: string;

  @ObjectField({ optional: true }) pathParams?: JsonObject;

  @ObjectField({ optional: true }) query?: JsonObject;
}

export class CallApiArguments extends ReadArguments {
  @JsonField({ optional: true, description: 'The request fields, or raw text.' })
  body?: unknown;

  @TextField({ optional: true, maxLength: 200 }) contentType?: string;

  @ObjectField({ optional: true, description: 'Only those that search_api lists.' })
  headerParams?: JsonObject;

  @NestedListField(FileSource, { optional: true, maxItems: 10 }) files?: FileSource[];

  @NestedField(TextWindow, {
    optional: true,
    description: 'GET only: read a window of the response as text.',
  })
  responseText?: TextWindow;

  @TextListField({
    optional: true,
    maxItems: 100,
    description: 'Dotted fields to keep, such as "labels.name".',
  })
  select?: string[];

  @IntegerField({
    optional: true,
    maximum: MAX_PAGES,
    description: 'Reads only: fetch up to this many pages, and give all their items as one array.',
  })
  pages?: number;

  @BooleanField({ optional: true }) saveResponse?: boolean;
}
