import { Injectable } from '@nestjs/common';
import { Catalog, type Operation, shapeOfOperation } from '../catalog/index.js';
import { type HostRequest, type HostResult, percentEncode, shapeOf } from '../dispatch/index.js';
import { ExactNumber, isJsonObject, type JsonObject } from '../json/index.js';
import {
  type Address,
  alignmentOf,
  envelopesOf,
  isSameValue,
  readPathOf,
  Things,
  valueAt,
  type WrittenField,
} from '../plans/index.js';
import { Clock } from '../platform/index.js';
import type { ToolCall } from '../tools/index.js';
import { creationBy } from './creation-evidence.js';
import type { Created, Reversal } from './kept-write.js';
import { lastParameterOf } from './renaming.js';

const NO_WAY_BACK = 'no request is known that reverses it';
const ID_FIELDS = [
  ['id'],
  ['number'],
  ['metadata', 'name'],
  ['name'],
  ['key'],
  ['slug'],
  ['uid'],
  ['uuid'],
  ['gid'],
  ['sid'],
  ['iid'],
];
const MAX_TRIES = 3;

/** Finds the thing that a write has created. To delete another in its place would be far worse than to find none. */
@Injectable()
export class CreatedThings {
  constructor(
    private readonly catalog: Catalog,
    private readonly clock: Clock,
    private readonly things: Things,
  ) {}

  /** For a write to an address at which nothing was. */
  at(request: HostRequest, read: Address, fields: WrittenField[], after?: JsonObject): Reversal {
    const remove = this.removalOf(request, new URL(request.url));
    return remove ? { kind: 'created', read, remove, fields: setIn(after, fields) } : none(NO_WAY_BACK);
  }

  /** For a POST to a list. */
  async by(
    call: ToolCall,
    request: HostRequest,
    result: HostResult,
    data: unknown,
    fields: WrittenField[],
  ): Promise<Reversal> {
    const made = isJsonObject(data) ? thingIn(data) : undefined;
    const objects = made ? [data as JsonObject, made] : [];
    const creation = creationBy(request.operation, {
      status: result.status,
      objects,
      written: fields,
      now: this.clock.now(),
    });
    if (creation === 'none') return none('it is not known to have created anything');
    // A POST to a team's members may answer with the user, whom it has only added.
    const candidates = this.candidatesFor(request, result, made).filter(
      ({ remove }) => creation === 'shown' || isOfSameKind(request.operation, remove.operation),
    );
    const isAssumed = creation === 'assumed' || undefined;
    for (const { url, remove, isCertain } of candidates.slice(0, MAX_TRIES)) {
      const read = this.things.readerOf(request.host, url, remove.operation);
      if (!read && isCertain) return { kind: 'created', remove: remove.address, fields: [], isAssumed };
      const reading = read && (await this.things.read(call, read));
      if (reading?.state === 'found' && (made ? isSameThing(made, thingIn(reading.data)) : isCertain))
        return {
          kind: 'created',
          read,
          remove: remove.address,
          fields: setIn(reading.data, fields),
          isAssumed,
        };
    }
    return none(candidates.length === 0 ? NO_WAY_BACK : 'what it made could not be found again');
  }

  private candidatesFor(request: HostRequest, { headers }: HostResult, made?: JsonObject): Candidate[] {
    const list = new URL(request.url);
    const route = shapeOfOperation(request.operation).join('/');
    const below = (value: string): Candidate[] => {
      const url = new URL(list);
      url.pathname = `${list.pathname.replace(/\/$/, '')}/${percentEncode(value)}`;
      const remove = this.locateRemoval(request, url);
      const isChild = remove && shapeOfOperation(remove.operation).slice(0, -1).join('/') === route;
      return isChild && /\}\/?$/.test(remove.operation.path) ? [{ url, remove, isCertain: false }] : [];
    };
    const name = lastParameterOf(below('0')[0]?.remove.operation.path ?? '');
    const named = name === undefined ? [] : [[name], ...(/id$/i.test(name) ? [['id']] : [])];
    const byField = [...named, ...ID_FIELDS].flatMap((path, at) => {
      const value = idText(valueAt(made, path));
      return value === undefined ? [] : below(value).map((one) => ({ ...one, isCertain: at < named.length }));
    });
    const location = headers?.location === undefined ? null : URL.parse(headers.location, request.url);
    const remove = location && location.pathname !== list.pathname && this.locateRemoval(request, location);
    const all = [...(remove ? [{ url: location, remove, isCertain: true }] : []), ...byField];
    return all.filter(({ url }, at) => all.findIndex((other) => other.url.pathname === url.pathname) === at);
  }

  private removalOf(request: HostRequest, url: URL): Address | undefined {
    return this.locateRemoval(request, url)?.address;
  }

  /** Of the query, it keeps only what the DELETE cannot do without. One that needs fields in a body is of no use. */
  private locateRemoval({ host }: HostRequest, url: URL): Candidate['remove'] | undefined {
    const located = this.catalog.locate(host, 'DELETE', url);
    if (!located) return undefined;
    const { operation, pathParams } = located;
    if (shapeOf(operation, operation.requestBody?.content[0]?.schema).required.length > 0) return undefined;
    const isRequired = ([name]: [string, unknown]): boolean =>
      operation.parameters.some((one) => one.in === 'query' && one.name === name && one.required);
    const query = Object.fromEntries(Object.entries(located.query).filter(isRequired));
    return { operation, address: { operationId: operation.id, host: host.name, pathParams, query } };
  }
}

interface Candidate {
  url: URL;
  remove: { operation: Operation; address: Address };
  /** The host or its document names this address, so it holds without a read. */
  isCertain: boolean;
}

function none(reason: string): Reversal {
  return { kind: 'none', reason };
}

/** Whether the last word of both paths is the same, as in `/issues/{n}/comments` and `/comments/{id}`. */
function isOfSameKind(list: Operation, removal: Operation): boolean {
  const [one, other] = [list, removal].map(({ path }) =>
    path
      .split(/[/.]/)
      .findLast((part) => /^[^{]/.test(part) && part !== 'json')
      ?.replace(/s$/, ''),
  );
  return one === other;
}

function thingIn(data: JsonObject): JsonObject {
  return valueAt(data, envelopesOf(data).at(-1)!) as JsonObject;
}

function idText(value: unknown): string | undefined {
  const isId =
    (typeof value === 'string' && value !== '') || typeof value === 'number' || value instanceof ExactNumber;
  return isId ? String(value) : undefined;
}

/** An address may take a thing's number and not its id, as at Gitea, so the id may lead to somebody else's thing. */
function isSameThing(made: JsonObject, found: JsonObject): boolean {
  const ids = [...ID_FIELDS, ['metadata', 'uid']].map((path) => [
    idText(valueAt(made, path)),
    idText(valueAt(found, path)),
  ]);
  const shared = ids.filter((pair) => !pair.includes(undefined));
  return shared.length > 0 && shared.every(([first, second]) => first === second);
}

/** The written fields that the thing shows as they were written. */
function setIn(data: JsonObject | undefined, fields: WrittenField[]): Created['fields'] {
  if (!data) return [];
  const alignment = alignmentOf(data, fields);
  return fields
    .map(({ path, value }) => ({ path: readPathOf(path, alignment), after: value }))
    .filter(({ path, after }) => after !== undefined && isSameValue(after, valueAt(data, path)));
}
