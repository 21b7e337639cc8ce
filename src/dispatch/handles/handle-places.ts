import { ExactNumber, isJsonObject, parseJson } from '../../json/index.js';
import { HANDLE, HANDLE_PREFIX } from '../../secrets/index.js';
import type { CallApiArguments } from '../call-api.dto.js';
import type { PreparedRequest } from '../host-request.js';
import { kindOf, percentEncode } from '../request/index.js';
import type { HandlePlace } from './secret-moves.js';

/** Gives what is to stand for a handle. A number stays one only where the handle is the whole value. */
export type Fill = (handle: string, place: HandlePlace) => { text: string; isNumber?: boolean };

const XML_ESCAPES: Record<string, string> = { '<': 'lt', '>': 'gt', '&': 'amp', '"': 'quot', "'": 'apos' };

/** It looks at the request as it is encoded, so that no way of giving an argument gets past. */
export function textsOf({ url, headers, body }: PreparedRequest): string[] {
  const { plan } = body ?? {};
  const texts = plan?.kind === 'text' ? [plan.text] : plan?.kind === 'multipart' ? plan.fields : [];
  return [url, ...Object.values(headers), ...texts];
}

/** A copy of the request's arguments with each handle filled in. */
export function withHandlesFilled({ args, body }: PreparedRequest, fill: Fill): CallApiArguments {
  const inText = (text: string, place: HandlePlace, escape = (value: string): string => value): string =>
    text.replace(HANDLE, (handle) => escape(fill(handle, place).text));

  function inValue(value: unknown, place: HandlePlace): unknown {
    if (Array.isArray(value)) return value.map((item) => inValue(item, place));
    if (isJsonObject(value)) {
      const entries = Object.entries(value).map(([key, member]) => [
        inText(key, place),
        inValue(member, { ...place, field: fieldOf(key, value) }),
      ]);
      return Object.fromEntries(entries);
    }
    if (typeof value !== 'string' || !value.includes(HANDLE_PREFIX)) return value;
    const whole = value.match(HANDLE)?.[0] === value ? fill(value, place) : undefined;
    return whole?.isNumber ? new ExactNumber(whole.text) : (whole?.text ?? inText(value, place));
  }

  function inBody(given: unknown): unknown {
    const place = { in: 'body', field: '' } as const;
    if (typeof given !== 'string' || !body || !('value' in body.plan)) return inValue(given, place);
    if (typeof body.plan.value !== 'string') return inValue(parseJson(given), place);
    if (kindOf(body.contentType) === 'form') {
      return given.replace(/([^&=]*)=[^&]*/g, (pair, name: string) =>
        inText(
          pair,
          { ...place, field: fieldOf(name.replace(/%5b/gi, '[').replace(/%5d/gi, ']')) },
          percentEncode,
        ),
      );
    }
    return inText(given, place, /[/+](xml|html)\b/i.test(body.contentType) ? xmlEscaped : undefined);
  }

  const inParameters = (values: unknown, location: HandlePlace['in']): CallApiArguments['query'] =>
    inValue(values, { in: location, field: '' }) as CallApiArguments['query'];
  return {
    ...args,
    pathParams: inParameters(args.pathParams, 'path'),
    query: inParameters(args.query, 'query'),
    headerParams: inParameters(args.headerParams, 'header'),
    body: inBody(args.body),
  };
}

/** `card[cvc]` is the field `cvc`, and the `value` of a JSON Patch is the field that its `path` names. */
function fieldOf(key: string, { op, path }: Record<string, unknown> = {}): string {
  if (key === 'value' && typeof op === 'string' && typeof path === 'string') {
    const name = path.split('/').findLast((step) => !/^(\d*|-)$/.test(step)) ?? '';
    return name.replaceAll('~1', '/').replaceAll('~0', '~');
  }
  return /\[([^[\]]*[^\d[\]][^[\]]*)\](\[\d*\])*$/.exec(key)?.[1] ?? key.replace(/\[\d*\]$/, '');
}

function xmlEscaped(text: string): string {
  return text.replace(/[<>&"']/g, (character) => `&${XML_ESCAPES[character]};`);
}
