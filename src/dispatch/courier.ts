import { Injectable } from '@nestjs/common';
import { ResponseReader } from '../capture/index.js';
import type { Operation } from '../catalog/index.js';
import {
  Credentials,
  type Host,
  type HostCredential,
  type HostResponse,
  HttpClient,
  type Pagination,
  TransportError,
} from '../hosts/index.js';
import { Problem, Sealer } from '../platform/index.js';
import type { ToolCall, ToolResult } from '../tools/index.js';
import type { CallApiArguments } from './call-api.dto.js';
import type { EncodedBody, RequestPlan } from './request/index.js';
import { maskedPagination, shownHeaders, standardPagination } from './response-headers.js';
import { judgeResponse, judgeTransportFailure } from './verdict.js';

/** A request that has passed every check. */
export interface Delivery {
  host: Host;
  operation: Operation;
  args: CallApiArguments;
  plan: RequestPlan;
  body?: EncodedBody;
  credential: HostCredential;
  /** The response stays in memory and inline. */
  sensitive: boolean;
  remoteAssetId?: string;
}

/** Sends one request, reads its answer, and says what came of it. */
@Injectable()
export class Courier {
  constructor(
    private readonly credentials: Credentials,
    private readonly http: HttpClient,
    private readonly reader: ResponseReader,
    private readonly sealer: Sealer,
  ) {}

  async deliver(call: ToolCall, delivery: Delivery): Promise<ToolResult> {
    const { id: apiOperationId, isWrite } = delivery.operation;
    let response: HostResponse;
    try {
      response = await this.send(call, delivery);
    } catch (error) {
      if (!(error instanceof TransportError)) throw error;
      const { ok, ...verdict } = judgeTransportFailure(error, isWrite);
      return { ok, status: null, apiOperationId, ...verdict, contentType: null, data: null };
    }
    try {
      return await this.receive(call, delivery, response);
    } catch (error) {
      response.cancel();
      throw error instanceof Problem ? error.with({ outcome: isWrite ? 'unknown' : 'read_failed' }) : error;
    }
  }

  private send(call: ToolCall, { host, operation, plan, body, credential }: Delivery): Promise<HostResponse> {
    const headers = { ...plan.headers, ...credential.headers };
    if (body) headers['content-type'] = body.contentType;
    if (operation.isWrite && host.idempotencyHeader) {
      headers[host.idempotencyHeader.toLowerCase()] = this.sealer.digest(call.callId!, [
        'idempotency',
        call.run.runId,
      ]);
    }
    const query = credential.query && new URLSearchParams(credential.query).toString();
    return this.http.send({
      method: operation.method,
      url: query ? `${plan.url}${plan.url.includes('?') ? '&' : '?'}${query}` : plan.url,
      headers,
      body: body?.bytes,
      via: host,
      // A write goes on when its caller hangs up.
      signal: operation.isWrite ? undefined : call.signal,
    });
  }

  private async receive(call: ToolCall, delivery: Delivery, response: HostResponse): Promise<ToolResult> {
    const { host, args, sensitive, remoteAssetId } = delivery;
    const { id: apiOperationId, isWrite } = delivery.operation;
    const { status } = response;
    if (status === 401) this.credentials.wasRefused(host);

    const mask = this.credentials.maskOf(delivery.credential);
    const { fields, failure } = await this.reader.read(response, {
      call,
      mask,
      host: host.name,
      apiOperationId,
      isWrite,
      sensitive,
      save: args.saveResponse,
      window: args.responseText,
      remoteAssetId,
    });
    const { ok, outcome, error, guidance } = judgeResponse(status, failure, isWrite);
    const result: ToolResult = {
      ok,
      status,
      apiOperationId,
      outcome,
      contentType: null,
      data: null,
      ...fields,
    };
    if (!ok) Object.assign(result, { error, guidance });

    const headers = shownHeaders(response.headers, mask);
    if (headers) result.headers = headers;
    const pagination = ok && paginationOf(delivery, response);
    if (pagination) result.pagination = maskedPagination(pagination, mask);
    return result;
  }
}

function paginationOf(
  { host, operation, args, credential }: Delivery,
  { headers }: HostResponse,
): Pagination | undefined {
  const fixedQuery = operation.path.includes('?')
    ? new URLSearchParams(operation.path.split('?')[1]).keys()
    : [];
  const standard = standardPagination(headers, [...Object.keys(credential.query ?? {}), ...fixedQuery]);
  const particular = host.adapter.pagination?.(headers, args.query ?? {});
  return (standard ?? particular) && { ...standard, ...particular };
}
