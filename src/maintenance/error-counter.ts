import { Injectable, type OnModuleInit } from '@nestjs/common';
import { Metrics } from '../platform/index.js';
import { ToolRunner } from '../tools/index.js';

const CODE = /^[a-z][a-z_]{0,63}$/;
const MAX_CODES = 64;

/** Counts the failures that are results rather than refusals, such as a full quota or a host's 500. */
@Injectable()
export class ErrorCounter implements OnModuleInit {
  private readonly codes = new Set<string>();

  constructor(
    private readonly metrics: Metrics,
    private readonly runner: ToolRunner,
  ) {}

  onModuleInit(): void {
    this.runner.listen(({ reply }) => {
      if (reply?.result.ok !== false || reply.replayed) return;
      this.metrics.errors.inc({ tool: reply.operationId, error: this.labelFor(reply.result.error) });
    });
  }

  /** An embedding application's tool may put anything in `error`, and labels must stay few. */
  private labelFor(error: unknown): string {
    if (typeof error !== 'string' || !CODE.test(error)) return 'other';
    if (this.codes.size < MAX_CODES) this.codes.add(error);
    return this.codes.has(error) ? error : 'other';
  }
}
