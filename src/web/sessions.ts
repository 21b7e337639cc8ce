import { randomUUID } from 'node:crypto';
import { Inject, Injectable } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { SETTINGS, type Settings } from '../../config/index.js';
import { SealedCookies } from './sealed-cookies.js';

/** A responsible user. */
export interface Person {
  companyId: string;
  userId: string;
}

/** Someone who has signed in to the pages. */
export interface Visitor {
  /** What the audit log calls them. */
  name: string;
  /** Whether they may see and decide for everybody. */
  isAdmin: boolean;
  /** Whose runs are their own. Absent for someone who signed in with the admin token. */
  person?: Person;
}

/** Whoever has the admin token. */
export const ADMIN: Visitor = { name: 'admin', isAdmin: true };

export interface Session extends Visitor {
  /** What the pages call them, if the provider gave a name that is easier to read. */
  shownName?: string;
  /** Each form carries it, which a page of another site cannot. */
  formToken: string;
}

const COOKIE = 'hatchway_session';
const LIFETIME_SECONDS = 12 * 3600;

@Injectable()
export class Sessions {
  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly cookies: SealedCookies,
  ) {}

  begin(reply: FastifyReply, visitor: Omit<Session, 'formToken'>): void {
    this.cookies.set(reply, COOKIE, { ...visitor, formToken: randomUUID() }, LIFETIME_SECONDS);
  }

  end(reply: FastifyReply): void {
    this.cookies.clear(reply, COOKIE);
  }

  /** Whether a person is an admin is for today's settings to say, so taking them off the list holds at once. */
  find(request: FastifyRequest): Session | undefined {
    const session = this.cookies.find<Session>(request, COOKIE);
    if (!session?.person) return session;
    return { ...session, isAdmin: this.settings.identity?.admins.includes(session.person.userId) ?? false };
  }
}
