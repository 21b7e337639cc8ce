import { STATUS_CODES } from 'node:http';
import { applyDecorators, type ArgumentsHost, Catch, type ExceptionFilter } from '@nestjs/common';
import { ApiExcludeEndpoint } from '@nestjs/swagger';
import type { FastifyReply } from 'fastify';
import { PublicRoute, toProblem } from '../platform/index.js';
import { html } from './html.js';
import { Pages } from './pages.js';
import { PublicAddress } from './public-address.js';
import { Sessions } from './sessions.js';

/** Shows a refusal as a page, since a person is reading it. */
@Catch()
export class PageFilter implements ExceptionFilter {
  constructor(
    private readonly address: PublicAddress,
    private readonly pages: Pages,
    private readonly sessions: Sessions,
  ) {}

  catch(error: unknown, host: ArgumentsHost): void {
    const { status, detail } = toProblem(error);
    const reply = host.switchToHttp().getResponse<FastifyReply>();
    const { home } = this.pages;
    if (status === 401) return this.pages.askToSignIn(reply, home, detail);
    const body = html`<p class="notice" role="alert">${detail}</p>
      <p><a href="${this.address.path(home)}">Go back</a></p>`;
    this.pages.send(
      reply,
      { title: STATUS_CODES[status]!, body, session: this.sessions.find(reply.request) },
      status,
    );
  }
}

/** A route for a browser. It takes no token, so its handler checks the session itself. It is no part of the API's document. */
export function PageRoute(summary: string): MethodDecorator {
  return applyDecorators(
    PublicRoute({ summary, problems: [], filter: PageFilter }) as MethodDecorator,
    ApiExcludeEndpoint(),
  );
}
