import { Injectable } from '@nestjs/common';
import { type Host, type HostResponse, TransportError } from '../../hosts/index.js';

export interface Health {
  lastSuccessAt?: Date;
  lastFailureAt?: Date;
  lastFailure?: string;
}

const UNAUTHORIZED = 401;

/** How each host last answered this process. It is memory only, so a call pays no query for it. */
@Injectable()
export class HostHealth {
  /** Grows with each note, so that a reader can tell that there is news. */
  notes = 0;
  private readonly byAddress = new Map<string, Health>();

  /** Any other 4xx shows a host that works, and a call that was wrong. */
  note(host: Host, answer: Pick<HostResponse, 'status'> | TransportError): void {
    if (answer instanceof TransportError) this.noteFailure(host, answer.message);
    else if (answer.status >= 500 || answer.status === UNAUTHORIZED)
      this.noteFailure(host, `It answered ${answer.status}.`);
    else this.update(host, { lastSuccessAt: new Date() });
  }

  noteFailure(host: Host, reason: string): void {
    this.update(host, { lastFailureAt: new Date(), lastFailure: reason });
  }

  of({ name, baseUrl }: Host): Health {
    const address = `${name} ${baseUrl}`;
    if (!this.byAddress.has(address)) this.byAddress.set(address, {});
    return this.byAddress.get(address)!;
  }

  private update(host: Host, news: Health): void {
    Object.assign(this.of(host), news);
    this.notes++;
  }
}
