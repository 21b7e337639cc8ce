import { AppendLog } from './append-log.js';

const ENTRY_CHARACTERS = 8 * 1024;
export const TRACE_BYTES = 256 * 1024;
const CUT = { truncated: true };

/** What one attempt sent to the provider and got back, within a bound. */
export class Trace {
  private readonly log: AppendLog<object>;
  private bytes = lineBytes(CUT);

  constructor(path: string) {
    this.log = new AppendLog(path);
  }

  add(direction: 'sent' | 'received', text: string): void {
    if (this.bytes > TRACE_BYTES) return;
    const entry = { direction, characters: text.length, text: text.slice(0, ENTRY_CHARACTERS) };
    this.bytes += lineBytes(entry);
    this.log.append(this.bytes > TRACE_BYTES ? CUT : entry);
  }
}

function lineBytes(entry: object): number {
  return Buffer.byteLength(JSON.stringify(entry)) + 1;
}
