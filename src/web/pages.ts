import { Injectable } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { formTokenField } from './forms.js';
import { type Content, type Html, html, untrusted } from './html.js';
import { PublicAddress } from './public-address.js';
import type { Session } from './sessions.js';

/** The pages run no script and load nothing from elsewhere, so an agent's text has nothing to work with. */
export const PAGE_HEADERS = {
  'content-security-policy':
    "default-src 'none'; style-src 'self'; form-action 'self'; frame-ancestors 'none'; base-uri 'none'",
  'x-content-type-options': 'nosniff',
  'referrer-policy': 'same-origin',
  'cache-control': 'no-store',
};

export interface PageContent {
  title: string;
  body: Content;
  session?: Session;
}

/** Sends a page in the one layout that they all share. */
@Injectable()
export class Pages {
  /** What the header links to, by title, and the further ways to sign in. Other modules add to them. */
  readonly links = new Map<string, string>();
  readonly signInLinks = new Map<string, string>();

  constructor(private readonly address: PublicAddress) {}

  /** The first page that the header links to. */
  get home(): string {
    return this.links.values().next().value ?? '/';
  }

  /** A path that a visitor gave, if it can lead only to one of Hatchway's own pages. */
  ownPath(path: string | null | undefined): string {
    return path && /^(\/[\w-]+)+$/.test(path) ? path : this.home;
  }

  send(reply: FastifyReply, page: PageContent, status = 200): void {
    void reply
      .status(status)
      .headers(PAGE_HEADERS)
      .type('text/html; charset=utf-8')
      .send(this.layout(page).text);
  }

  /** After a form, so that reloading the page does not send it again. */
  redirect(reply: FastifyReply, path: string): void {
    void reply.headers(PAGE_HEADERS).redirect(this.address.path(path), 303);
  }

  /** `next` is the path that the visitor wanted. */
  askToSignIn(reply: FastifyReply, next: string, fault?: string): void {
    const query = new URLSearchParams({ next }).toString();
    const otherWays = [...this.signInLinks].map(
      ([title, path]) =>
        html`<p><a class="button primary" href="${this.address.path(path)}?${query}">${title}</a></p>`,
    );
    const body = html`${fault && html`<p class="notice" role="alert">${fault}</p>`} ${otherWays}
      <form class="card" method="post" action="${this.address.path('/sign-in')}">
        <input type="hidden" name="next" value="${next}" />
        <input name="username" value="admin" autocomplete="username" hidden />
        <label for="token">Admin token</label>
        <input id="token" name="token" type="password" autocomplete="current-password" required autofocus />
        <button class="primary">Sign in</button>
      </form>`;
    this.send(reply, { title: 'Sign in', body }, fault ? 401 : 200);
  }

  private layout({ title, body, session }: PageContent): Html {
    const links = [...this.links].map(
      ([text, path]) => html`<a href="${this.address.path(path)}">${text}</a>`,
    );
    const signedIn =
      session &&
      html`<nav>${links}</nav>
        <form method="post" action="${this.address.path('/sign-out')}">
          ${formTokenField(session)}<span>${untrusted(session.shownName ?? session.name)}</span>
          <button class="quiet">Sign out</button>
        </form>`;
    return html`<!doctype html>
      <html lang="en">
        <head>
          <meta charset="utf-8" />
          <meta name="viewport" content="width=device-width, initial-scale=1" />
          <title>${title} · Hatchway</title>
          <link rel="stylesheet" href="${this.address.path('/pages.css')}" />
        </head>
        <body>
          <header><strong>Hatchway</strong>${signedIn}</header>
          <main>
            <h1>${title}</h1>
            ${body}
          </main>
        </body>
      </html>`;
  }
}
