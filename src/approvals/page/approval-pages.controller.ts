import { Controller, Get, type OnModuleInit, Post, Req, Res } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { IdParam, PageQuery, parseDto, QueryDto, stringifyJson } from '../../platform/index.js';
import {
  Forms,
  html,
  PAGE_HEADERS,
  PageRoute,
  Pages,
  PublicAddress,
  type Session,
  Sessions,
} from '../../web/index.js';
import { Approval, APPROVAL_STATUSES, Denial } from '../approval.dto.js';
import { Approvals } from '../approvals.service.js';
import { approvalCard, approvalRow, type ViewContext } from './approval-views.js';

const PATH = '/approvals';
const ID = { listedBy: PATH };
const PENDING_PER_PAGE = 20;
const DECIDED_SHOWN = 10;
const BODY_LENGTH = { inList: 4000, alone: 20_000 };
const DECIDED = APPROVAL_STATUSES.filter((status) => status !== 'pending');

@Controller(PATH)
export class ApprovalPagesController implements OnModuleInit {
  constructor(
    private readonly address: PublicAddress,
    private readonly approvals: Approvals,
    private readonly forms: Forms,
    private readonly pages: Pages,
    private readonly sessions: Sessions,
  ) {}

  onModuleInit(): void {
    this.pages.links.set('Approvals', PATH);
  }

  @Get()
  @PageRoute('The calls that wait for a person')
  async list(
    @Req() request: FastifyRequest,
    @QueryDto(PageQuery) { cursor }: PageQuery,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    const session = this.sessions.find(request);
    if (!session) return this.pages.askToSignIn(reply, PATH);
    const context = this.contextOf(session, BODY_LENGTH.inList);
    const pending = await this.approvals.list(
      { status: 'pending', limit: PENDING_PER_PAGE, cursor },
      session,
    );
    const decided = await this.approvals.list({ status: DECIDED, limit: DECIDED_SHOWN }, session);
    const body = [
      pending.items.length === 0 && html`<p class="card muted">No call is waiting for you.</p>`,
      pending.items.map((approval) => approvalCard(approval, context)),
      pending.nextCursor &&
        html`<p><a href="${context.path}?cursor=${pending.nextCursor}">Older calls that are waiting</a></p>`,
      decided.items.length > 0 &&
        html`<h2>Earlier</h2>
          <ul class="rows">
            ${decided.items.map((approval) => approvalRow(approval, context))}
          </ul>`,
    ];
    this.pages.send(reply, { title: 'Approvals', body, session });
  }

  @Get(':approvalId')
  @PageRoute('One held call')
  async show(
    @Req() request: FastifyRequest,
    @IdParam('approvalId', ID) id: string,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    const session = this.sessions.find(request);
    if (!session) return this.pages.askToSignIn(reply, `${PATH}/${id}`);
    const card = approvalCard(
      await this.approvals.find(id, session),
      this.contextOf(session, BODY_LENGTH.alone),
    );
    this.pages.send(reply, { title: 'Approval', body: card, session });
  }

  @Get(':approvalId/body')
  @PageRoute("A held call's whole body")
  async download(
    @Req() request: FastifyRequest,
    @IdParam('approvalId', ID) id: string,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    const session = this.sessions.find(request);
    if (!session) return this.pages.askToSignIn(reply, `${PATH}/${id}`);
    const { body = '' } = (await this.approvals.find(id, session)).request;
    const [extension, text] = typeof body === 'string' ? ['txt', body] : ['json', stringifyJson(body)];
    void reply
      .headers({ ...PAGE_HEADERS, 'content-disposition': `attachment; filename="body.${extension}"` })
      .type('application/octet-stream')
      .send(Buffer.from(text));
  }

  @Post(':approvalId/approve')
  @PageRoute('Allow a held call')
  async approve(
    @Req() request: FastifyRequest,
    @IdParam('approvalId', ID) id: string,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    const { session, form } = await this.forms.readSignedIn(request);
    const { uses } = parseDto(Approval, { uses: form.get('uses') }, { repair: true });
    await this.approvals.approve(id, session, uses);
    this.pages.redirect(reply, PATH);
  }

  @Post(':approvalId/deny')
  @PageRoute('Refuse a held call')
  async deny(
    @Req() request: FastifyRequest,
    @IdParam('approvalId', ID) id: string,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    const { session, form } = await this.forms.readSignedIn(request);
    const { reason } = parseDto(Denial, { reason: form.get('reason')?.trim() }, { repair: true });
    await this.approvals.deny(id, session, reason);
    this.pages.redirect(reply, PATH);
  }

  private contextOf(session: Session, bodyLength: number): ViewContext {
    return { session, bodyLength, path: this.address.path(PATH) };
  }
}
