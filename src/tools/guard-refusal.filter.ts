import { type ArgumentsHost, Catch, Inject } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { SETTINGS, type Settings } from '../../config/index.js';
import { Metrics, Problem, ProblemFilter } from '../platform/index.js';
import { claimsOf } from '../runs/index.js';
import { readEnvelope } from './envelope.js';
import { ToolRunner } from './tool-runner.js';

/** The policy's guard refuses before the call id has been read. This reads it, to say whether anything was sent. */
@Catch()
export class GuardRefusalFilter extends ProblemFilter {
  constructor(
    metrics: Metrics,
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly runner: ToolRunner,
  ) {
    super(metrics);
  }

  override async catch(error: unknown, host: ArgumentsHost): Promise<void> {
    if (!(error instanceof Problem) || error.code !== 'tools_disabled') return super.catch(error, host);
    const request = host.switchToHttp().getRequest<FastifyRequest>();
    const explained = await readEnvelope(request, this.settings.limits).then(
      ({ callId }) => this.runner.explain(error, claimsOf(request), callId),
      () => error,
    );
    return super.catch(explained, host);
  }
}
