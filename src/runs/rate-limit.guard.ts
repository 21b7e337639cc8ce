import { type ExecutionContext, Inject, Injectable } from '@nestjs/common';
import { Reflector } from '@nestjs/core';
import { ThrottlerGuard, type ThrottlerLimitDetail, type ThrottlerOptions } from '@nestjs/throttler';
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
  private readonly throttler: ThrottlerOptions & { ttl: number; limit: number };

  constructor(
    @Inject(SETTINGS) settings: Settings,
    @Inject(RequestCounter) private readonly counter: RequestCounter,
    reflector: Reflector,
  ) {
    const throttler = { ttl: RATE_WINDOW_MS, limit: settings.limits.requestsPerMinute, setHeaders: false };
    super({ throttlers: [throttler] }, counter, reflector);
    this.throttler = throttler;
  }

  /** No route has a limit of its own, so the stock search of its decorators is left out. */
  override canActivate(context: ExecutionContext): Promise<boolean> {
    const { throttler } = this;
    const { ttl, limit } = throttler;
    const request = requestOf(context);
    const { runId } = claimsOf(request);
    const ofRun = (): string => runId;
    meterBody(request, runId, (bytes) => this.counter.charge(runId, Math.floor(bytes / BYTES_PER_HIT)));
    return this.handleRequest({
      context,
      throttler,
      ttl,
      limit,
      blockDuration: ttl,
      getTracker: ofRun,
      generateKey: ofRun,
    });
  }

  protected override throwThrottlingException(
    _context: ExecutionContext,
    detail: ThrottlerLimitDetail,
  ): never {
    throw rateLimited(detail.limit, detail.timeToExpire);
  }
}
