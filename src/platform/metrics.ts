import { Injectable } from '@nestjs/common';
import { Counter, Histogram, Registry } from 'prom-client';

/** Labels take only values that the code fixes, never an id or anything that a caller sent. */
@Injectable()
export class Metrics {
  readonly registry = new Registry();

  readonly calls = new Counter({
    name: 'hatchway_tool_calls_total',
    help: 'Tool calls, by tool and outcome.',
    labelNames: ['tool', 'outcome'] as const,
    registers: [this.registry],
  });

  readonly errors = new Counter({
    name: 'hatchway_tool_errors_total',
    help: 'Tool results that are not ok, by tool and error code.',
    labelNames: ['tool', 'error'] as const,
    registers: [this.registry],
  });

  readonly callSeconds = new Histogram({
    name: 'hatchway_tool_call_duration_seconds',
    help: 'Time from accepting a tool call to its answer.',
    labelNames: ['tool'] as const,
    buckets: [0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10, 60, 600],
    registers: [this.registry],
  });

  readonly capturedBytes = new Counter({
    name: 'hatchway_captured_bytes_total',
    help: 'Bytes of host responses stored as snapshots.',
    registers: [this.registry],
  });

  readonly refusals = new Counter({
    name: 'hatchway_refusals_total',
    help: 'Requests refused, by problem code.',
    labelNames: ['code'] as const,
    registers: [this.registry],
  });
}
