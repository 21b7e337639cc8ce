import { type Content, formTokenField, type Html, html, type Session, untrusted } from '../../web/index.js';
import { type ApprovalDto, type ApprovalStatus, MAX_REASON_LENGTH, MAX_USES } from '../approval.dto.js';
import { bodyText, type HeldRequest } from '../held-request.js';

export interface ViewContext {
  session: Session;
  /** Of the list of approvals. */
  path: string;
  /** How many characters of a body are shown. */
  bodyLength: number;
}

const STATUSES: Record<ApprovalStatus, [text: string, style: string]> = {
  pending: ['Waiting', 'muted'],
  approved: ['Approved, not yet used up', 'good'],
  used: ['Approved and sent', 'good'],
  denied: ['Denied', 'bad'],
  expired: ['Expired', 'muted'],
};

/** Everything that a person needs for one decision. Each value that an agent or a host chose is `untrusted`. */
export function approvalCard(approval: ApprovalDto, context: ViewContext): Html {
  const { approvalId, agentId, responsibleUserId, companyId, taskId, request, status } = approval;
  const { summary, operationId, host, method, url, code } = request;
  const address = `${context.path}/${approvalId}`;
  return html`<article class="card" aria-labelledby="title-${approvalId}">
    <h2 id="title-${approvalId}">${untrusted(summary || operationId)}</h2>
    <p>
      The agent
      <strong>${untrusted(agentId)}</strong>
      ${responsibleUserId !== null && html`working for <strong>${untrusted(responsibleUserId)}</strong>`}
      wants to send this to <strong>${host}</strong>:
    </p>
    ${block(html`<strong class="${method === 'DELETE' && 'bad'}">${method}</strong> ${untrusted(url)}`)}
    ${queryView(url)} ${headersView(request)} ${bodyView(request, address, context.bodyLength)}
    ${filesView(request)}
    ${code !== undefined && section('The script that makes this call', block(untrusted(code)))}
    <dl>
      ${fact('Operation', untrusted(operationId))}
      ${fact('Task', html`${untrusted(taskId)} at ${untrusted(companyId)}`)}
      ${fact('Asked', time(approval.createdAt))}
      ${status === 'pending' ? fact('Lapses', time(approval.expiresAt)) : fact('Status', statusView(approval))}
      ${approval.reason !== undefined && fact('Reason', untrusted(approval.reason))}
    </dl>
    ${status === 'pending' && decisionForms(request, address, context.session)}
  </article>`;
}

export function approvalRow(approval: ApprovalDto, { path }: ViewContext): Html {
  const { method, url } = approval.request;
  return html`<li>
    <a href="${path}/${approval.approvalId}"
      ><code>${method} ${untrusted(url.length > 200 ? `${url.slice(0, 200)}…` : url)}</code></a
    >
    <br />${statusView(approval)}
  </li>`;
}

function statusView({ status, decidedBy, decidedAt, uses, used }: ApprovalDto): Html {
  const [text, style] = STATUSES[status];
  return html`<span class="${style}">${text}</span>${uses > 1 && ` (${used} of ${uses} calls made)`}
    ${decidedBy !== null && html`<span class="muted">· ${untrusted(decidedBy)}, ${time(decidedAt!)}</span>`}`;
}

function decisionForms({ code }: HeldRequest, address: string, session: Session): Html {
  const uses = html`<label>
    Calls of this operation to allow
    <input name="uses" type="number" value="1" min="1" max="${MAX_USES}" required />
  </label>`;
  return html`<div class="actions">
    <form method="post" action="${address}/approve">
      ${formTokenField(session)} ${code !== undefined && uses}
      <button class="primary">Approve</button>
    </form>
    <form method="post" action="${address}/deny">
      ${formTokenField(session)}
      <label>Reason, if you deny <input name="reason" maxlength="${MAX_REASON_LENGTH}" /></label>
      <button class="bad">Deny</button>
    </form>
  </div>`;
}

/** Escapes in a query can hide what it says. */
function queryView(url: string): Content {
  const { search, searchParams } = new URL(url);
  return search.includes('%') && section('The query, decoded', pairs([...searchParams], ' = '));
}

function headersView({ headers }: HeldRequest): Content {
  const entries = Object.entries(headers) as [string, string][];
  return entries.length > 0 && section('Headers', pairs(entries, ': '));
}

function bodyView(request: HeldRequest, address: string, maxLength: number): Content {
  if (request.body === undefined) return undefined;
  const { text, isWhole } = bodyText(request, maxLength);
  const rest = html`<p class="notice">
    This is only the start of the body. <a href="${address}/body" download>Download all of it</a> before you
    decide.
  </p>`;
  return section(html`Body (${untrusted(request.contentType ?? '')})`, [
    block(untrusted(text)),
    !isWhole && rest,
  ]);
}

function filesView({ files = [] }: HeldRequest): Content {
  const lines = files.map(({ field, name, byteSize, sha256 }) => [
    untrusted(field === undefined ? name : `${field}: ${name}`),
    `, ${byteSize.toLocaleString('en')} bytes\nSHA-256 ${sha256}\n`,
  ]);
  return files.length > 0 && section('Files', block(lines));
}

function pairs(entries: [string, string][], separator: string): Html {
  return block(entries.map(([name, value]) => [untrusted(name), separator, untrusted(value), '\n']));
}

function section(title: Content, content: Content): Html {
  return html`<h3>${title}</h3>
    ${content}`;
}

function block(content: Content): Html {
  return html`<pre>${content}</pre>`;
}

function fact(name: string, value: Content): Html {
  return html`<dt>${name}</dt>
    <dd>${value}</dd>`;
}

function time(date: Date): Html {
  const iso = date.toISOString();
  return html`<time datetime="${iso}">${iso.slice(0, 16).replace('T', ' ')} UTC</time>`;
}
