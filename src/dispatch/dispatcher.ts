import { Inject, Injectable } from '@nestjs/common';
import { SETTINGS, type Settings, type WorkMode } from '../../config/index.js';
import { assetNotFound } from '../assets/index.js';
import { AssetReader } from '../capture/index.js';
import {
  ASSET_CONTENT_OPERATION,
  ASSET_CONTENT_OPERATION_ID,
  Catalog,
  type Operation,
} from '../catalog/index.js';
import { Credentials, Hosts } from '../hosts/index.js';
import { ExactNumber, invalidArguments } from '../platform/index.js';
import { Policy } from '../policy/index.js';
import type { Effect, ToolCall, ToolResult } from '../tools/index.js';
import type { CallApiArguments } from './call-api.dto.js';
import { assertCallable, assertReadOptionsFit, rulesForCall } from './call-rules.js';
import { Courier, type Delivery } from './courier.js';
import { encodeBody, planRequest } from './request/index.js';
import { Uploads } from './uploads.js';
import { judgeResponse } from './verdict.js';

export interface SendOptions {
  /** Makes a dedicated tool's own result from the host's. For a write, this is what is recorded and replayed. */
  shape?: (result: ToolResult) => ToolResult;
  /** Keeps the response in memory and inline up to 10 MiB, so that the tool can read all of `data`. */
  whole?: boolean;
  /** For a read that the model will not see, and that so counts as no inspection of an unknown write. */
  unseen?: boolean;
}

// If preparing a read took longer than this, the run's authority is read again before the request leaves.
const NOTICEABLE_WAIT_MS = 5;

/** Calls an operation of the catalog on behalf of a tool call. A write goes under that call's receipt. */
@Injectable()
export class Dispatcher {
  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly assetReader: AssetReader,
    private readonly catalog: Catalog,
    private readonly courier: Courier,
    private readonly credentials: Credentials,
    private readonly hosts: Hosts,
    private readonly policy: Policy,
    private readonly uploads: Uploads,
  ) {}

  async send(call: ToolCall, args: CallApiArguments, options: SendOptions = {}): Promise<ToolResult> {
    const { shape = (result) => result } = options;
    const operation = this.catalog.find(call.run.hosts, args.operationId, args.host);
    assertCallable(operation);
    assertReadOptionsFit(operation, args);
    this.policy.assertModeAllows(call.run, operation.rules.allowedModes);

    const assetId = operation.id === ASSET_CONTENT_OPERATION_ID ? assetIdOf(args) : undefined;
    const page = assetId !== undefined && (await this.readAsset(call, operation, assetId, args));
    if (page) return shape(page);

    const { delivery, allowedModes } = await this.prepare(call, operation, args);
    delivery.sensitive ||= options.whole ?? false;
    delivery.remoteAssetId = assetId;
    if (operation.isWrite) {
      return call.once(effectOf(delivery, allowedModes), () =>
        this.courier.deliver(call, delivery).then(shape),
      );
    }

    const result = await this.courier.deliver(call, delivery);
    // An asset never changes, so a page of one says nothing of what a write did.
    if (result.ok && !options.unseen && assetId === undefined) await call.inspected(operation.host);
    return shape(result);
  }

  private async prepare(
    call: ToolCall,
    operation: Operation,
    args: CallApiArguments,
  ): Promise<{ delivery: Delivery; allowedModes: readonly WorkMode[] }> {
    const { run } = call;
    const { limits } = this.settings;
    const host = this.hosts.find(operation.host)!;
    const plan = planRequest(operation, args, { host, companyId: run.companyId, limits });
    const { pathValues } = plan;
    const shadowed = this.catalog.shadowedBy(operation, pathValues);
    const { sensitive, allowedModes } = rulesForCall({ operation, shadowed, pathValues }, args, run);
    this.policy.assertModeAllows(run, allowedModes);

    const startedAt = performance.now();
    const files = args.files?.length ? await this.uploads.read(run, args.files) : [];
    const body = encodeBody(plan.body, files, limits);
    const credential = await this.credentials.for(host, run);

    // A write is checked again as its receipt is reserved. A read was checked a moment ago, unless it has waited.
    const hasWaited = files.length > 0 || performance.now() - startedAt > NOTICEABLE_WAIT_MS;
    if (!operation.isWrite && (sensitive || hasWaited)) await call.recheck({ recent: !sensitive });
    return { delivery: { host, operation, args, plan, body, credential, sensitive }, allowedModes };
  }

  /** Gives nothing for an id that is not Hatchway's but may be a host's. */
  private async readAsset(
    call: ToolCall,
    operation: Operation,
    assetId: string,
    args: CallApiArguments,
  ): Promise<ToolResult | undefined> {
    const isOnlyOurs = operation === ASSET_CONTENT_OPERATION;
    const hosts = isOnlyOurs ? [] : [operation.host];
    const page = await this.assetReader.read(call, assetId, {
      window: args.responseText,
      save: args.saveResponse,
      hosts,
    });
    if (!page && isOnlyOurs) throw assetNotFound();
    if (!page) return undefined;
    const { ok, ...verdict } = judgeResponse(200, page.failure, false);
    return {
      ok,
      status: 200,
      apiOperationId: operation.id,
      ...verdict,
      contentType: null,
      data: null,
      ...page.fields,
    };
  }
}

function assetIdOf({ pathParams, body, files }: CallApiArguments): string {
  const id = pathParams?.assetId;
  const isGiven =
    (typeof id === 'string' && id !== '') || typeof id === 'number' || id instanceof ExactNumber;
  if (!isGiven) throw invalidArguments('Give the artifactId as "pathParams": {"assetId": "…"}.');
  if (body !== undefined || files?.length)
    throw invalidArguments('A GET takes no "body" or "files". Leave them out.');
  return String(id);
}

function effectOf({ operation, plan, body }: Delivery, allowedModes: readonly WorkMode[]): Effect {
  const target = `${operation.method} ${plan.url}`;
  // Without the origin: processes may reach one host at different addresses.
  const { pathname, searchParams } = new URL(plan.url);
  searchParams.sort();
  const fingerprint = JSON.stringify([operation.method, pathname, String(searchParams), body?.fingerprint]);
  return {
    apiOperationId: operation.id,
    auditAction: 'runner.api_called',
    allowedModes,
    write: { host: operation.host, target, fingerprint },
  };
}
