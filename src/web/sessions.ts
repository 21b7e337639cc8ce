import { randomUUID } from 'node:crypto';
import { Inject, Injectable } from '@nestjs/common';
import { parse, serialize } from 'cookie';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { SETTINGS, type Settings } from '../../config/index.js';
import { Clock, Sealer } from '../platform/index.js';
import { PublicAddress } from './public-address.js';

/** Someone who has signed in to the pages. */
export interface Visitor {
  /** What the audit log calls them. */
  name: string;
  /** Whether they may see and decide for everybody. */
  isAdmin: boolean;
  /** Whose runs are their own. Absent for someone who signed in with the admin token. */
  person?: { companyId: string; userId: string };
}

/** Whoever has the admin token. */
export const ADMIN: Visitor = { name: 'admin', isAdmin: true };

export interface Session extends Visitor {
  /** Each form carries it, which a page of another site cannot. */
  formToken: string;
  expiresAt: number;
}

const COOKIE = 'hatchway_session';
const LIFETIME_SECONDS = 12 * 3600;

/** A session is a sealed cookie, so every process knows it. Changing the admin token ends them all. */
@Injectable()
export class Sessions {
  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly address: PublicAddress,
    private readonly clock: Clock,
    private readonly sealer: Sealer,
  ) {}

  begin(reply: FastifyReply, visitor: Visitor): void {
    const session = {
      ...visitor,
      formToken: randomUUID(),
      expiresAt: this.clock.now() + LIFETIME_SECONDS * 1000,
    };
    this.setCookie(
      reply,
      this.sealer.seal(JSON.stringify(session), this.context).toString('base64url'),
      LIFETIME_SECONDS,
    );
  }

  end(reply: FastifyReply): void {
    this.setCookie(reply, '', 0);
  }

  find(request: FastifyRequest): Session | undefined {
    const sealed = parse(request.raw.headers.cookie ?? '')[COOKIE];
    if (!sealed) return undefined;
    try {
      const session = JSON.parse(this.sealer.open(Buffer.from(sealed, 'base64url'), this.context)) as Session;
      return session.expiresAt > this.clock.now() ? session : undefined;
    } catch {
      return undefined;
    }
  }

  private get context(): string[] {
    return ['session', this.settings.adminToken];
  }

  /** `lax`, so that a link from a chat opens the page signed in. No GET changes anything. */
  private setCookie(reply: FastifyReply, value: string, maxAge: number): void {
    const secure = this.address.url().startsWith('https:');
    const options = {
      path: this.address.path('/'),
      httpOnly: true,
      sameSite: 'lax',
      secure,
      maxAge,
    } as const;
    void reply.header('set-cookie', serialize(COOKIE, value, options));
  }
}
