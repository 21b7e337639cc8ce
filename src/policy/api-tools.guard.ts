import { type CanActivate, type ExecutionContext, Injectable } from '@nestjs/common';
import { requestOf } from '../platform/index.js';
import { claimsOf } from '../runs/index.js';
import { Policy } from './policy.service.js';

/** Applies the flag and the company allowlist to a route with a tool's `:name`, from the run token alone. */
@Injectable()
export class ApiToolsGuard implements CanActivate {
  constructor(private readonly policy: Policy) {}

  canActivate(context: ExecutionContext): boolean {
    const request = requestOf(context);
    this.policy.assertAllows((request.params as { name: string }).name, claimsOf(request));
    return true;
  }
}
