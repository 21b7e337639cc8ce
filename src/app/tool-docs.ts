import type { Type } from '@nestjs/common';
import { getSchemaPath, type OpenAPIObject } from '@nestjs/swagger';
import {
  BooleanField,
  ChoiceField,
  IdField,
  IntegerField,
  JsonField,
  ListField,
  NestedField,
  ObjectField,
  OpenEnded,
  TextField,
  TextListField,
} from '../platform/index.js';

// What the OpenAPI document says of Hatchway's own tools, beyond what a model is told.

const OUTCOMES = ['completed', 'rejected', 'read_failed', 'unknown', 'not_sent'];

@OpenEnded()
class ArtifactDto {
  @IdField() artifactId!: string;
  @IntegerField() byteSize!: number;
  @TextField() sha256!: string;
  @TextField({ example: 'application/json' }) contentType!: string;
}

@OpenEnded()
class ApiResultDto {
  @BooleanField() ok!: boolean;
  @IntegerField({ nullable: true, example: 201, description: "The host's; `null` if it gave none." })
  status!: number | null;
  @TextField({ example: 'POST /projects' }) apiOperationId!: string;
  @ChoiceField(OUTCOMES) outcome!: string;
  @JsonField({ optional: true, nullable: true, description: 'The body, if it fits inline.' }) data?: unknown;
  @NestedField(ArtifactDto, { optional: true, description: 'The body, if it was stored.' })
  artifact?: ArtifactDto;
  @ObjectField({ optional: true }) headers?: object;
  @ObjectField({ optional: true }) pagination?: object;
  @TextField({ optional: true, description: 'The code, if the result is not `ok`.' }) error?: string;
  @TextField({ optional: true, description: 'What to do next.' }) guidance?: string;
  @TextListField({ optional: true }) warnings?: string[];
}

@OpenEnded()
class FoundOperationDto {
  @TextField({ example: 'POST /projects' }) operationId!: string;
  @IdField({ example: 'tracker' }) host!: string;
  @TextField({ optional: true, example: 'Create a project' }) summary?: string;
}

class NextOperationDto {
  @TextField({ example: 'GET /projects' }) operationId!: string;
  @IdField({ optional: true, description: 'When several hosts have the id.' }) host?: string;
  @TextField({ example: 'List projects' }) summary!: string;
}

class GroupDto {
  @TextField({ example: 'projects' }) name!: string;
  @IntegerField({ example: 5 }) operations!: number;
}

class HostOverviewDto {
  @IdField({ example: 'tracker' }) host!: string;
  @TextField({ example: 'Tracker API' }) title!: string;
  @ListField(GroupDto) groups!: GroupDto[];
}

@OpenEnded()
class SearchResultDto {
  @ListField(FoundOperationDto, { optional: true, description: 'The best first.' })
  results?: FoundOperationDto[];
  @ListField(NextOperationDto, { optional: true, description: 'The next results, down to rank 20.' })
  more?: NextOperationDto[];
  @ListField(HostOverviewDto, { optional: true, description: 'For the query `*`.' })
  overview?: HostOverviewDto[];
  @BooleanField({ optional: true, description: 'Nothing matches well.' }) weak?: boolean;
  @TextField({ optional: true }) hint?: string;
  @IntegerField({ optional: true, example: 1 }) total?: number;
  @TextField({ optional: true, nullable: true, example: null }) nextCursor?: string | null;
}

const SUMMARIES: Record<string, string> = {
  search_api: 'Find an operation of a host',
  call_api: 'Call an operation; a write is sent at most once',
  save_api_response: 'Store one response as an artifact',
  query_artifact: 'Filter or search an artifact; needs the id of one',
  download_artifact: 'Install an artifact; needs the id of one, and a workspace',
  generate_image: 'Buy an image; needs a connection and a workspace',
  hire_agent: 'Hire an agent; needs a Paperclip host',
  set_task_monitor: 'Schedule a check of the task; needs a Paperclip host',
};

const RESULTS: Record<string, Type> = {
  search_api: SearchResultDto,
  call_api: ApiResultDto,
  save_api_response: ApiResultDto,
};

export const TOOL_RESULT_DTOS = Object.values(RESULTS);

/** Gives each tool's route its summary, and the schema of its result. */
export function describeTools({ paths, components }: OpenAPIObject): void {
  const reply = components!.schemas!.ToolReplyDto as { properties: object };
  for (const { post } of Object.values(paths)) {
    if (!post?.operationId) continue;
    post.summary = SUMMARIES[post.operationId] ?? post.summary;
    const result = RESULTS[post.operationId];
    if (!result) continue;
    const schema = { ...reply, properties: { ...reply.properties, result: { $ref: getSchemaPath(result) } } };
    post.responses = {
      ...post.responses,
      200: { description: 'Success.', content: { 'application/json': { schema } } },
    };
  }
}
