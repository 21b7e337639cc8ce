import { Inject, Injectable, type OnApplicationShutdown } from '@nestjs/common';
import { KIB, SETTINGS, type Settings } from '../../../config/index.js';
import type { SandboxLimits } from './protocol.js';
import { Sandbox } from './sandbox.js';

const MAX_IDLE = 2;
const MAX_LOG_BYTES = 8 * KIB;

/** Starts a thread when a script first needs one, and keeps a few warm. */
@Injectable()
export class Sandboxes implements OnApplicationShutdown {
  private readonly idle: Sandbox[] = [];
  private readonly limits: SandboxLimits;

  constructor(@Inject(SETTINGS) { limits }: Settings) {
    this.limits = {
      memoryBytes: limits.scriptMemoryBytes,
      cpuMs: limits.scriptCpuMs,
      calls: limits.scriptCalls,
      argumentBytes: limits.requestBytes,
      logBytes: Math.min(MAX_LOG_BYTES, limits.inlineBytes / 3),
    };
  }

  async use<Result>(work: (sandbox: Sandbox) => Promise<Result>): Promise<Result> {
    const sandbox = this.idle.shift() ?? (await Sandbox.open(this.limits));
    try {
      return await work(sandbox);
    } finally {
      if (this.idle.length < MAX_IDLE && sandbox.reset()) this.idle.push(sandbox);
      else await sandbox.close();
    }
  }

  async onApplicationShutdown(): Promise<void> {
    await Promise.all(this.idle.splice(0).map((sandbox) => sandbox.close()));
  }
}
