import { createParamDecorator, type ExecutionContext, type Type } from '@nestjs/common';
import { ApiBody, ApiParam, ApiQuery } from '@nestjs/swagger';
import type { FastifyRequest } from 'fastify';
import { MIB } from '../../../config/index.js';
import { PageQuery } from '../database/paging.js';
import type { RefusalCode } from '../errors/catalog.js';
import { invalidArguments } from '../problem.js';
import { isId, MAX_ID_LENGTH } from '../validation/fields.js';
import { parseDto } from '../validation/parse-dto.js';
import { readJsonBody } from './request-body.js';
import { addProblems, BODY_PROBLEMS } from './route-problems.js';

// These validate and document in one step. Being custom decorators, they pass an embedding application's ValidationPipe.

export function requestOf(context: ExecutionContext): FastifyRequest {
  return context.switchToHttp().getRequest<FastifyRequest>();
}

/** The JSON body as a validated DTO. `example` fills Swagger UI's form, so it should work as it is. */
export function JsonBody(
  dto: Type<object>,
  options: { example: object; maxBytes?: number },
): ParameterDecorator {
  const { example, maxBytes = MIB } = options;
  return documented(
    ApiBody({ type: dto, examples: { example: { value: example } } }),
    BODY_PROBLEMS,
    async (request) => parseDto(dto, await readJsonBody(request, maxBytes)),
  );
}

/** The query string as a validated DTO. */
export function QueryDto(dto: Type<object>): ParameterDecorator {
  const problems: RefusalCode[] =
    dto === PageQuery || dto.prototype instanceof PageQuery ? ['invalid_cursor'] : [];
  return documented(ApiQuery({ type: dto }), ['invalid_arguments', ...problems], (request) =>
    parseDto(dto, request.query, { repair: true }),
  );
}

export function IdParam(name: string, example: string): ParameterDecorator {
  return documented(ApiParam({ name, type: String, example }), ['invalid_arguments'], (request) => {
    const value = (request.params as Record<string, string>)[name];
    if (isId(value)) return value;
    throw invalidArguments(`${name} in the path must be 1 to ${MAX_ID_LENGTH} characters, with no NUL.`);
  });
}

function documented(
  documentation: MethodDecorator,
  problems: readonly RefusalCode[],
  read: (request: FastifyRequest) => unknown,
): ParameterDecorator {
  const document: ParameterDecorator = (target, key) => {
    addProblems(target, key!, problems);
    documentation(target, key!, Object.getOwnPropertyDescriptor(target, key!)!);
  };
  return createParamDecorator((_data: unknown, context) => read(requestOf(context)), [document])();
}
