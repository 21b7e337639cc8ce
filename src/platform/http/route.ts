import {
  applyDecorators,
  type CanActivate,
  type ExceptionFilter,
  type ExecutionContext,
  HttpCode,
  SetMetadata,
  type Type,
  UseFilters,
  UseGuards,
} from '@nestjs/common';
import { RouteConfig } from '@nestjs/platform-fastify';
import { ApiBearerAuth, ApiOperation, ApiResponse } from '@nestjs/swagger';
import { AdminTokenGuard } from './admin-token.js';
import { ProblemFilter } from './problem.filter.js';

export const AUDIENCE = 'hatchway:audience';

/** Who may use a route: the tokens that open it, or none for a public one. */
export type Audience = readonly ('admin' | 'runner')[];

export interface RouteOptions {
  summary: string;
  description?: string;
  /** Of success; default 200. */
  status?: number;
  /** An example of the successful answer. */
  returns?: unknown;
  /** Of the successful answer; default JSON. */
  mediaType?: string;
  /** Run after the audience's own guards. */
  guards?: Type<CanActivate>[];
  filter?: Type<ExceptionFilter>;
}

const PROBLEM_EXAMPLE = {
  type: 'about:blank',
  title: 'Bad Request',
  status: 400,
  code: 'invalid_arguments',
  detail: 'What is wrong, and what to send instead.',
};

/** What every route of Hatchway declares. Nothing is global, so an embedding application's routes are untouched. */
export function Route(
  audience: Audience,
  audienceGuards: Type<CanActivate>[],
  options: RouteOptions,
): MethodDecorator {
  const { summary, description, status = 200, returns, mediaType = 'application/json' } = options;
  return applyDecorators(
    SetMetadata(AUDIENCE, audience),
    RouteConfig({ [AUDIENCE]: audience }),
    UseGuards(...audienceGuards, ...(options.guards ?? [])),
    UseFilters(options.filter ?? ProblemFilter),
    HttpCode(status),
    ApiOperation({ summary, description }),
    ...audience.map((token) => ApiBearerAuth(token)),
    ApiResponse({
      status,
      description: 'Success.',
      content: returns === undefined ? undefined : { [mediaType]: { example: returns } },
    }),
    ApiResponse({
      status: 'default',
      description: 'A refusal, as an RFC 9457 problem.',
      content: { 'application/problem+json': { example: PROBLEM_EXAMPLE } },
    }),
  );
}

export function PublicRoute(options: RouteOptions): MethodDecorator {
  return Route([], [], options);
}

export function AdminRoute(options: RouteOptions): MethodDecorator {
  return Route(['admin'], [AdminTokenGuard], options);
}

/** Lets an embedding application's global guard or interceptor pass over Hatchway's routes, which guard themselves. */
export function isHatchwayRoute(context: ExecutionContext): boolean {
  return Reflect.hasMetadata(AUDIENCE, context.getHandler());
}
