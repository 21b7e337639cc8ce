import type { LoggerService } from '@nestjs/common';
import { destination, type Level, type Logger, pino, stdTimeFunctions } from 'pino';
import { StartError } from '../../config/index.js';

// Nest announces each module and route under these names.
const NEST_START_UP = /^(InstanceLoader|RoutesResolver|RouterExplorer|NestFactory|NestApplication)$/;

export interface ErrorDescription {
  error: { name: string; code?: string; stack: string[] };
}

/** What may be logged of an error. Its message and fields may quote a body or a header, so they are left out. */
export function describeError(error: unknown): ErrorDescription {
  const {
    name = typeof error,
    code,
    stack = '',
    message = '',
  } = (error ?? {}) as Partial<NodeJS.ErrnoException>;
  const frames = stack.replace(message, '').match(/(?<=^ {4}at ).*/gm) ?? [];
  return { error: { name, code, stack: frames } };
}

/** Nest's logger as JSON lines on standard error; standard output is for the user, or for MCP. */
export class JsonLogger implements LoggerService {
  private readonly lines: Logger;

  constructor(level: string) {
    this.lines = pino(
      {
        level,
        base: { pid: process.pid },
        timestamp: stdTimeFunctions.isoTime,
        formatters: { level: (label) => ({ level: label }) },
      },
      destination({ fd: 2, sync: true }),
    );
  }

  log(message: unknown, ...rest: unknown[]): void {
    this.write(NEST_START_UP.test(String(rest.at(-1))) ? 'debug' : 'info', message, rest);
  }

  debug(message: unknown, ...rest: unknown[]): void {
    this.write('debug', message, rest);
  }

  warn(message: unknown, ...rest: unknown[]): void {
    this.write('warn', message, rest);
  }

  error(message: unknown, ...rest: unknown[]): void {
    // The command line reports these itself, in one line.
    if (!(message instanceof StartError)) this.write('error', message, rest);
  }

  private write(level: Level, message: unknown, rest: unknown[]): void {
    if (!this.lines.isLevelEnabled(level)) return;
    const fields =
      message instanceof Error ? describeError(message) : typeof message === 'object' ? message : { message };
    this.lines[level]({ context: rest.at(-1), ...fields });
  }
}
