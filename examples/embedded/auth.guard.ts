import {
  type CanActivate,
  createParamDecorator,
  type ExecutionContext,
  ForbiddenException,
  Injectable,
  UnauthorizedException,
} from '@nestjs/common';
import { Reflector } from '@nestjs/core';
import { JwtService } from '@nestjs/jwt';
import type { FastifyRequest } from 'fastify';
import { isHatchwayRoute } from 'hatchway';

/** The claims of a person's token, or of the one that Hatchway signs for an agent's run. */
export interface Actor {
  sub: string;
  company_id: string;
  run_id?: string;
  scope?: string;
}

type SignedRequest = FastifyRequest & { actor: Actor };

export const PeopleOnly = Reflector.createDecorator<void, boolean>({ transform: () => true });

export const CurrentActor = createParamDecorator(
  (_data: unknown, context: ExecutionContext) => context.switchToHttp().getRequest<SignedRequest>().actor,
);

/** The application's one guard, for people and agents alike. */
@Injectable()
export class AuthGuard implements CanActivate {
  constructor(
    private readonly jwt: JwtService,
    private readonly reflector: Reflector,
  ) {}

  async canActivate(context: ExecutionContext): Promise<boolean> {
    // Nest runs a global guard on Hatchway's routes too, and those check tokens of their own.
    if (isHatchwayRoute(context)) return true;

    const request = context.switchToHttp().getRequest<SignedRequest>();
    const token = request.headers.authorization?.replace(/^Bearer /i, '') ?? '';
    const actor = await this.jwt.verifyAsync<Actor>(token, { algorithms: ['HS256'] }).catch(() => {
      throw new UnauthorizedException();
    });
    if (actor.run_id && this.reflector.get(PeopleOnly, context.getHandler())) {
      throw new ForbiddenException('Only a person may do this.');
    }
    if (actor.scope === 'skill_test') throw new ForbiddenException('Notes belong to no task.');
    request.actor = actor;
    return true;
  }
}
