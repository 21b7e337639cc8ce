import { Injectable } from '@nestjs/common';
import { apiKeyNames, Catalog, isHarmlessHeader } from '../../catalog/index.js';
import {
  Credentials,
  type HostCredential,
  type HostResponse,
  isListedOrigin,
  redirectTarget,
  TransportError,
} from '../../hosts/index.js';
import { Problem } from '../../platform/index.js';
import type { ToolCall } from '../../tools/index.js';
import type { HostRequest } from '../host-request.js';
import { signaturesIn, withoutParameters } from '../redirect-address.js';
import { AdmitStage } from './admit.stage.js';
import { PrepareStage } from './prepare.stage.js';
import type { Exchange } from './read.stage.js';
import { ReserveStage } from './reserve.stage.js';
import { SendStage } from './send.stage.js';

const MAX_REDIRECTS = 5;
/** These refusals are about a redirect's target. Any other, such as for a run that has ended, is the call's own. */
const TARGET_REFUSALS = new Set([
  'operation_denied',
  'protocol_operation',
  'company_mismatch',
  'work_mode_denied',
  'sensitive_response',
  'invalid_arguments',
  'body_required',
  'request_too_large',
]);

/** A redirect that may not be followed. The message tells the model why. */
class NotFollowed extends Error {}

/** Follows the redirects of a read, as far as the host's `followRedirects` allows. */
@Injectable()
export class RedirectStage {
  constructor(
    private readonly catalog: Catalog,
    private readonly credentials: Credentials,
    private readonly preparing: PrepareStage,
    private readonly admitting: AdmitStage,
    private readonly reserving: ReserveStage,
    private readonly sending: SendStage,
  ) {}

  /** Gives the last exchange. It still has the operation and arguments of the first, under the stricter rules of all. */
  async follow(call: ToolCall, first: Exchange, signal?: AbortSignal): Promise<Exchange> {
    let [exchange, sent] = [first, first.request];
    for (let redirects = 0; !first.request.operation.isWrite; redirects++) {
      const { request, credential, response } = exchange;
      const target = !(response instanceof TransportError) && redirectTarget(response, sent.url);
      if (!target) break;
      try {
        if (redirects === MAX_REDIRECTS) throw new NotFollowed(`A read follows at most ${MAX_REDIRECTS}.`);
        sent = await this.admitHop(call, { request, credential: first.credential, response }, sent, target);
      } catch (error) {
        const notFollowed = reasonOf(error);
        if (notFollowed) return { ...exchange, notFollowed };
        response.cancel();
        throw error instanceof Problem ? error.with({ outcome: 'read_failed' }) : error;
      }
      response.cancel();
      const { url, isForeign } = sent;
      const answer = await this.sending.send(sent, isForeign ? { headers: {}, secrets: [] } : credential, {
        signal,
      });
      exchange = {
        request: { ...request, ...stricterRules(request, sent), isForeign },
        credential: isForeign ? alsoMasking(credential, signaturesIn(target, answer)) : credential,
        response: answer,
        redirectedTo: url,
      };
    }
    return exchange;
  }

  /** The request for a redirect's target, once it has passed every check. */
  private async admitHop(
    call: ToolCall,
    { request, credential, response }: Exchange & { response: HostResponse },
    sent: HostRequest,
    target: URL,
  ): Promise<HostRequest> {
    const { host } = request;
    const origins = host.followRedirects ?? [];
    const isOwn = this.catalog.isOwnOrigin(host, target);
    if (!isListedOrigin(origins, target) && !(isOwn && origins.some((one) => /^self$/i.test(one)))) {
      const entry = isOwn ? 'self' : 'the origin of headers.location';
      throw new NotFollowed(`To follow it, an admin can add ${entry} to the host's followRedirects.`);
    }
    const url = withoutParameters(target, apiKeyNames(host, 'query'));
    const { method } = sent.operation;
    // A 302 or 303 after a POST points to its result. Any other redirect repeats the request.
    const becomesGet = method !== 'HEAD' && (response.status === 302 || response.status === 303);
    const next = becomesGet ? { method: 'GET', body: undefined } : { method, body: sent.body };

    if (!isOwn && this.credentials.maskOf(credential).mask(url.href) !== url.href) {
      throw new NotFollowed('Its address holds a credential, which no other origin may see.');
    }
    const hop = isOwn ? await this.toOwnOrigin(call, request, url, next) : toOtherOrigin(request, url, next);
    if (!isOwn) await call.countRequest();
    if (hop.approval)
      throw new NotFollowed('Its target needs a person\'s approval. Call it as "location" gives it.');
    await this.reserving.reserveRead(call, hop);
    return hop;
  }

  /** It is prepared like a call of the target's operation, but goes to the exact address, which may be signed. */
  private async toOwnOrigin(
    call: ToolCall,
    first: HostRequest,
    url: URL,
    { method, body }: Next,
  ): Promise<HostRequest> {
    const located = this.catalog.locate(first.host, method, url);
    if (!located || located.operation.isWrite) {
      throw new NotFollowed(
        'Its target is no read operation of this API. An admin can add one with a rule that has declare.',
      );
    }
    if (body && first.args.files) throw new NotFollowed('A request with files is not sent twice.');
    const { operation, pathParams, query } = located;
    const { responseText, saveResponse, headerParams = {} } = first.args;
    const args = {
      operationId: operation.id,
      pathParams,
      query,
      headerParams: Object.fromEntries(
        Object.entries(headerParams).filter(([name]) => !isHarmlessHeader(name)),
      ),
      responseText,
      saveResponse,
      ...(body && { body: first.args.body, contentType: first.args.contentType }),
    };
    this.admitting.admitOperation(call, operation, args);
    const hop = await this.preparing.prepare(call, operation, args);
    const headers = { ...hop.headers, ...agentsHeaders(first) };
    return this.admitting.admit(call, { ...hop, url: url.href, headers, body });
  }
}

type Next = Pick<HostRequest, 'body'> & { method: string };

function toOtherOrigin(first: HostRequest, url: URL, { method, body }: Next): HostRequest {
  const headers = { accept: '*/*', ...agentsHeaders(first) };
  return {
    ...first,
    operation: { ...first.operation, method },
    url: url.href,
    headers,
    body,
    approval: undefined,
    isForeign: true,
  };
}

/** The headers that the agent set to choose a form or a part of the answer. They hold for any server. */
function agentsHeaders({ args: { headerParams = {} }, headers }: HostRequest): Record<string, string> {
  const names = Object.entries(headerParams)
    .filter(
      ([name, value]) => value !== null && value !== '' && (isHarmlessHeader(name) || /^range$/i.test(name)),
    )
    .map(([name]) => name.toLowerCase());
  return Object.fromEntries(Object.entries(headers).filter(([name]) => names.includes(name)));
}

/** Every rule that bears on what becomes of a response belongs here. */
function stricterRules(
  first: HostRequest,
  hop: HostRequest,
): Pick<HostRequest, 'sensitive' | 'redact' | 'allowedModes'> {
  return {
    sensitive: first.sensitive || hop.sensitive,
    redact: [...first.redact, ...hop.redact],
    allowedModes: first.allowedModes.filter((mode) => hop.allowedModes.includes(mode)),
  };
}

function alsoMasking(credential: HostCredential, secrets: string[]): HostCredential {
  return { ...credential, secrets: [...credential.secrets, ...secrets] };
}

function reasonOf(error: unknown): string | undefined {
  if (error instanceof NotFollowed) return error.message;
  if (!(error instanceof Problem) || !TARGET_REFUSALS.has(error.code)) return undefined;
  return `This run may not call its target (${error.code}). Find another way, or report it.`;
}
