import { type ExecutionContext, Inject, Injectable } from '@nestjs/common';
import { Reflector } from '@nestjs/core';
import { ThrottlerGuard, type ThrottlerLimitDetail } from '@nestjs/throttler';
import type { FastifyRequest } from 'fastify';
import { KIB, SETTINGS, type Settings } from '../../config/index.js';
import { meterBody, requestOf } from '../platform/index.js';
import { RATE_WINDOW_MS, rateLimited } from './rate-limit.js';
import { RequestCounter } from './request-counter.js';
import { claimsOf } from './run-token.guard.js';

// A large body costs as much to read as many small requests, and so it counts as many.
const BYTES_PER_HIT = 64 * KIB;

/** One allowance for each run, over all routes. It has options of its own, apart from any ThrottlerModule. */
@Injectable()
export class RateLimitGuard extends ThrottlerGuard {
  constructor(
    @Inject(SETTINGS) settings: Settings,
    @Inject(RequestCounter) private readonly counter: RequestCounter,
    reflector: Reflector,
  ) {
    const throttlers = [{ ttl: RATE_WINDOW_MS, limit: settings.limits.requestsPerMinute }];
    super({ throttlers, setHeaders: false }, counter, reflector);
  }

  override canActivate(context: ExecutionContext): Promise<boolean> {
    const request = requestOf(context);
    const { runId } = claimsOf(request);
    meterBody(request, runId, (bytes) => this.counter.charge(runId, Math.floor(bytes / BYTES_PER_HIT)));
    return super.canActivate(context);
  }

  protected override async getTracker(request: object): Promise<string> {
    return claimsOf(request as FastifyRequest).runId;
  }

  protected override generateKey(_context: ExecutionContext, runId: string): string {
    return runId;
  }

  protected override throwThrottlingException(
    _context: ExecutionContext,
    detail: ThrottlerLimitDetail,
  ): never {
    throw rateLimited(detail.limit, detail.timeToExpire);
  }
}
