import { Readable } from 'node:stream';
import { Inject, Injectable } from '@nestjs/common';
import { SETTINGS, type Settings } from '../../../config/index.js';
import { type BodyUse, ResponseReader } from '../../capture/index.js';
import { Credentials, type HostCredential, type HostResponse, TransportError } from '../../hosts/index.js';
import { Problem } from '../../platform/index.js';
import type { ToolCall } from '../../tools/index.js';
import { assetIdOf } from '../asset-pages.js';
import type { HostRequest } from '../host-request.js';
import { type HostResult, judgeResponse, judgeTransportFailure } from '../host-result.js';
import { addPagination } from '../lists/page-of-response.js';
import { redacted, type Redaction, withhold } from '../redaction.js';
import { ShownHeaders } from '../shown-headers.js';

/** What was sent, and what came back. */
export interface Exchange {
  request: HostRequest;
  credential: HostCredential;
  response: HostResponse | TransportError;
  /** The address that answered, if a redirect was followed. It may be signed, so it is never shown. */
  redirectedTo?: string;
  /** Why a redirect was not followed. */
  notFollowed?: string;
}

/** A response in, a result out, with the credential masked and a large body stored. */
@Injectable()
export class ReadStage {
  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly credentials: Credentials,
    private readonly reader: ResponseReader,
    private readonly shownHeaders: ShownHeaders,
  ) {}

  async read(call: ToolCall, exchange: Exchange, use: BodyUse): Promise<HostResult> {
    const { request, response } = exchange;
    const { operation, warnings } = request;
    let result: HostResult;
    if (response instanceof TransportError) {
      result = judgeTransportFailure(operation, response);
    } else {
      result = await this.readResponse(call, exchange, response, use).catch((error: unknown) => {
        response.cancel();
        throw error instanceof Problem && !operation.isWrite ? error.with({ outcome: 'read_failed' }) : error;
      });
    }
    if (warnings.length > 0) result.warnings = [...warnings, ...(result.warnings ?? [])];
    return result;
  }

  private async readResponse(
    call: ToolCall,
    { request, credential, redirectedTo, notFollowed }: Exchange,
    response: HostResponse,
    use: BodyUse,
  ): Promise<HostResult> {
    const { host, operation, args, sensitive, redact, url, isForeign } = request;
    const { status, headers } = response;
    const isTokenRenewed = status === 401 && !isForeign && credential.renew !== undefined;
    if (isTokenRenewed) await credential.renew!();
    const mask = this.credentials.maskOf(credential);
    const answered = { run: call.run, host, operation, url: redirectedTo ?? url, mask };
    // The page of a redirect repeats its address, in any escaping.
    const hidesLocation = status >= 300 && status < 400 && this.shownHeaders.hidesLocation(headers, answered);
    const received = hidesLocation ? withoutBody(response) : response;
    const redaction: Redaction =
      redact.length > 0
        ? await redacted(received, redact, this.settings.limits.sensitiveResponseBytes)
        : { response: received };
    const body = await this.reader.read(redaction.response, {
      call,
      mask,
      host: host.name,
      apiOperationId: operation.id,
      isWrite: operation.isWrite,
      sensitive,
      use,
      remoteAssetId: assetIdOf(operation, args),
    });
    if (redaction.withheld) withhold(body, redaction.withheld, operation.isWrite || status >= 300);
    const result = judgeResponse(operation, status, body, {
      headers,
      isTokenRenewed,
      isForeign,
      notFollowed,
    });
    Object.assign(result, this.shownHeaders.of(headers, answered));
    if (result.ok) addPagination(result, request, { response, body, credential, mask }, use);
    return result;
  }
}

function withoutBody(response: HostResponse): HostResponse {
  response.cancel();
  return { ...response, declaredBytes: 0, body: Readable.from([]) };
}
