import { authsOf } from '../../config/index.js';
import type { Host } from '../hosts/index.js';
import type { Operation, Parameter } from './operation.js';

/** These make a request conditional or choose a form of its answer. Any other could choose a tenant or a user. */
const HARMLESS = /^(if-(none-)?match|if-(un)?modified-since|accept(-language)?|prefer|consistencylevel)$/i;
const CREDENTIAL = /^(authorization|cookie2?|proxy-.*)$/;
const ROUTING =
  /^(host|via|forwarded|max-forwards|x-(forwarded|original|rewrite|http-method|method-override|real-ip|host)(-.*)?)$/;
const FRAMING =
  /^(connection|keep-alive|upgrade|expect|te|trailer|(transfer|content|accept)-encoding|content-(length|type))$/;
const TOKEN = /^(x-)?(auth(orization)?|((o?auth|access|api|bearer)-?)?token)$/;

export const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;
export const HEADER_VALUE = /^[\t\x20-\x7e]*$/;

export function isHarmlessHeader(name: string): boolean {
  return HARMLESS.test(name);
}

/** Adds the harmless headers that the operation declares to those that rules have opened. */
export function openHarmlessHeaders({ parameters, responseMediaTypes: types, rules }: Operation): void {
  const declared = parameters.filter((one) => one.in === 'header').map(({ name }) => name);
  // OpenAPI 3 declares `Accept` by offering an answer in several forms.
  if (types.length > 1 && types.some((type) => !/json|\*/i.test(type))) declared.unshift('Accept');
  const names = [...declared.filter(isHarmlessHeader), ...rules.headerParams];
  rules.headerParams = [...new Map(names.map((name) => [name.toLowerCase(), name])).values()];
}

export function isSettableHeader(operation: Operation, host: Host, name: string): boolean {
  const isOpen = operation.rules.headerParams.some((open) => open.toLowerCase() === name.toLowerCase());
  return isOpen && HEADER_NAME.test(name) && !isProtectedHeader(host, name);
}

/** Headers that Hatchway sets itself or never sends, whatever a rule or the document says. */
export function isProtectedHeader(host: Host, header: string): boolean {
  const name = fold(header);
  const own = [...apiKeyNames(host, 'header'), host.idempotencyHeader ?? ''];
  return (
    own.some((one) => fold(one) === name) || [CREDENTIAL, ROUTING, FRAMING].some((kind) => kind.test(name))
  );
}

/** Whether a declared parameter only documents what the host's `auth` already sends. */
export function describesCredential(host: Host, { name }: Parameter): boolean {
  if (apiKeyNames(host).some((key) => fold(key) === fold(name))) return true;
  return TOKEN.test(fold(name)) && authsOf(host.auth).some(({ type }) => type !== 'none');
}

/** The required headers that neither the settings nor the document give a value. */
export function headersWithoutValue(operation: Operation, host: Host): Parameter[] {
  return operation.parameters.filter((parameter) => {
    if (parameter.in !== 'header' || !parameter.required) return false;
    const name = parameter.name.toLowerCase();
    return (
      parameter.preset === undefined &&
      name !== 'accept' &&
      HEADER_NAME.test(name) &&
      !isProtectedHeader(host, name) &&
      !describesCredential(host, parameter) &&
      !Object.keys(host.headers).some((set) => set.toLowerCase() === name)
    );
  });
}

export function apiKeyNames({ auth }: Host, place?: 'header' | 'query'): string[] {
  return authsOf(auth).flatMap((one) =>
    one.type === 'api-key' && one.in === (place ?? one.in) ? one.name : [],
  );
}

/** CGI-style servers read "_" and "-" as the same character. */
function fold(name: string): string {
  return name.toLowerCase().replaceAll('_', '-');
}
