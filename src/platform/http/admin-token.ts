import { createHash, timingSafeEqual } from 'node:crypto';
import { type CanActivate, type ExecutionContext, Inject, Injectable } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { SETTINGS, type Settings } from '../../../config/index.js';
import { Problem } from '../problem.js';
import { requestOf } from './parameters.js';

export function bearerToken(request: FastifyRequest): string | undefined {
  return /^Bearer +(\S+)$/i.exec(request.raw.headers.authorization ?? '')?.[1];
}

export function unauthorized(detail: string): Problem {
  return Problem.of('unauthorized', detail);
}

@Injectable()
export class AdminTokenGuard implements CanActivate {
  private readonly expected: Buffer;

  constructor(@Inject(SETTINGS) settings: Settings) {
    this.expected = sha256(settings.adminToken);
  }

  isAdmin(request: FastifyRequest): boolean {
    return this.isToken(bearerToken(request) ?? '');
  }

  isToken(text: string): boolean {
    return timingSafeEqual(sha256(text), this.expected);
  }

  canActivate(context: ExecutionContext): boolean {
    if (this.isAdmin(requestOf(context))) return true;
    throw unauthorized(
      'Send the admin token as "Authorization: Bearer <token>". A run token does not open this route.',
    );
  }
}

function sha256(text: string): Buffer {
  return createHash('sha256').update(text).digest();
}
