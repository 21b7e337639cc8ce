import { createHash, createSecretKey, timingSafeEqual } from 'node:crypto';
import {
  BadRequestException,
  type CanActivate,
  createParamDecorator,
  type ExecutionContext,
  ForbiddenException,
  Inject,
  Injectable,
  UnauthorizedException,
} from '@nestjs/common';
import { Reflector } from '@nestjs/core';
import { JwtService } from '@nestjs/jwt';
import type { FastifyRequest } from 'fastify';
import { z } from 'zod';
import { text } from './fields.js';
import { OPTIONS, type TrackerOptions } from './options.js';
import { Store } from './store.js';

export const KEY_PREFIX = 'trk_';

export interface Actor {
  id: string;
  companyId: string;
  isBoard?: boolean;
  /** The one task that a `skill_test` credential may touch. */
  confinedTo?: string;
}

type TrackerRequest = FastifyRequest<{ Params: { taskId?: string } }> & { actor: Actor };

const RunClaims = z.object({
  sub: text(200),
  company_id: text(200),
  task_id: text(200),
  scope: z.enum(['standard', 'skill_test']),
  exp: z.number(),
});

export const BoardOnly = Reflector.createDecorator<void, boolean>({ transform: () => true });

export const Caller = createParamDecorator(
  (_data: unknown, context: ExecutionContext): Actor =>
    context.switchToHttp().getRequest<TrackerRequest>().actor,
);

export function digest(token: string): Buffer {
  return createHash('sha256').update(token).digest();
}

/** The host stays the judge of what an agent may do. Hatchway only tells it, truthfully, who is asking. */
@Injectable()
export class AuthGuard implements CanActivate {
  private readonly jwt: JwtService;

  constructor(
    @Inject(OPTIONS) private readonly options: TrackerOptions,
    private readonly reflector: Reflector,
    private readonly store: Store,
  ) {
    const secret = createSecretKey(Buffer.from(options.jwtSecret));
    this.jwt = new JwtService({ secret, verifyOptions: { algorithms: ['HS256'] } });
  }

  async canActivate(context: ExecutionContext): Promise<boolean> {
    const request = context.switchToHttp().getRequest<TrackerRequest>();
    const token = /^Bearer (.+)$/i.exec(request.headers.authorization ?? '')?.[1] ?? '';
    const actor = this.board(token, request) ?? (await this.keyHolder(token)) ?? this.run(token);
    if (!actor) throw new UnauthorizedException('Send a valid run JWT or API key as a Bearer token.');
    if (this.reflector.get(BoardOnly, context.getHandler()) && !actor.isBoard) {
      throw new ForbiddenException('Only the board may do this.');
    }
    // Closed by default: a route without a taskId is out of a confined run's reach.
    if (actor.confinedTo !== undefined && request.params.taskId !== actor.confinedTo) {
      throw new ForbiddenException(`This run may only use the routes under /tasks/${actor.confinedTo}.`);
    }
    request.actor = actor;
    return true;
  }

  private run(token: string): Actor | undefined {
    try {
      const { sub, company_id, task_id, scope } = RunClaims.parse(this.jwt.verify(token));
      return { id: sub, companyId: company_id, confinedTo: scope === 'skill_test' ? task_id : undefined };
    } catch {
      return undefined;
    }
  }

  private async keyHolder(token: string): Promise<Actor | undefined> {
    if (!token.startsWith(KEY_PREFIX)) return undefined;
    const sql = 'SELECT "createdBy" AS id, "companyId" FROM tracker.keys WHERE digest = $1';
    return (await this.store.all<Actor>(sql, [digest(token)]))[0];
  }

  private board(token: string, request: TrackerRequest): Actor | undefined {
    const { boardToken } = this.options;
    if (!boardToken || !timingSafeEqual(digest(token), digest(boardToken))) return undefined;
    const companyId = request.headers['x-company-id'];
    if (typeof companyId !== 'string') throw new BadRequestException('Name the company in X-Company-Id.');
    return { id: 'board', companyId, isBoard: true };
  }
}
