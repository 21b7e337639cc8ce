import { compactJson, isJsonObject, stringifyJson } from '../platform/index.js';
import type { HeldRequestDto } from './approval.dto.js';

/** A call that a rule holds, as a person is shown it. It has no credential. */
export type HeldRequest = HeldRequestDto;

const INDENT = '  ';
const JSON_TOKEN = /"(?:[^"\\]+|\\.)*(?:"|$)|\{\}|\[\]|[{}[\],:]/gs;

/** The start of a body as a person reads it best, and whether that is all of it. */
export function bodyText({ body }: HeldRequest, maxLength: number): { text: string; isWhole: boolean } {
  const isStructured = Array.isArray(body) || isJsonObject(body);
  const whole = typeof body === 'string' ? body : compactJson(stringifyJson(body));
  const start = whole.slice(0, maxLength);
  const text = isStructured ? indented(start) : start;
  // Deep nesting makes indentation many times longer than the text itself.
  return { text: text.length > 4 * maxLength ? start : text, isWhole: start.length === whole.length };
}

/** It works on the text, so that every number keeps its digits. */
function indented(json: string): string {
  let depth = 0;
  return json.replace(JSON_TOKEN, (token) => {
    if (token === '{' || token === '[') return `${token}\n${INDENT.repeat(++depth)}`;
    if (token === '}' || token === ']') return `\n${INDENT.repeat(--depth)}${token}`;
    if (token === ',') return `,\n${INDENT.repeat(depth)}`;
    return token === ':' ? ': ' : token;
  });
}

/** For a terminal or a dialog. What is cut short says so. */
export function describeRequest(request: HeldRequest, maxLength: number): string[] {
  const { method, url, headers, contentType, body, files = [], code } = request;
  const shown = body === undefined ? undefined : bodyText(request, maxLength);
  return [
    `${method} ${url}`,
    ...Object.entries(headers).map(([name, value]) => `${name}: ${String(value)}`),
    ...(contentType ? [`content-type: ${contentType}`] : []),
    ...files.map(
      ({ name, byteSize, sha256 }) => `File ${JSON.stringify(name)}, ${byteSize} bytes, SHA-256 ${sha256}`,
    ),
    ...(shown
      ? ['', shown.text, ...(shown.isWhole ? [] : ['[The body goes on, and is too long to show here.]'])]
      : []),
    ...(code === undefined ? [] : ['', 'The script that makes this call:', code]),
  ];
}
