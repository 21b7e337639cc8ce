import { Route, type RouteOptions } from '../platform/index.js';
import { RateLimitGuard } from './rate-limit.guard.js';
import { RunTokenGuard } from './run-token.guard.js';

/** A route for a run token. The handler still asks `Authority` whether the run may act. */
export function RunnerRoute(options: RouteOptions): MethodDecorator {
  return Route(['runner'], [RunTokenGuard, RateLimitGuard], options);
}
