import { resolve } from 'node:path';
import { DEFAULT_LIMITS } from '../../config/index.js';
import { loadHostCatalog } from '../../src/catalog/index.js';
import { encodeBody, planRequest } from '../../src/dispatch/request/index.js';
import { atOnce } from '../../src/platform/index.js';

export const ORIGIN = 'http://host.test';
export const DATA = resolve('../shared/data');

export function hostWith(settings) {
  const defaults = { auth: { type: 'none' }, headers: {}, synonyms: [], rules: [], bindCompany: true };
  return { name: 'api', adapter: { name: 'generic' }, ...defaults, ...settings };
}

/** Loads a document of one operation, and gives a function from a call's arguments to its request. */
export async function planner(
  id,
  definition = {},
  { root = { openapi: '3.2.0' }, limits, ...settings } = {},
) {
  const [method, path] = id.split(/ (.*)/);
  const document = {
    ...root,
    info: { title: 'Test', version: '1' },
    paths: { [path]: { [method.toLowerCase()]: definition } },
  };
  const host = hostWith({ openapi: () => document, baseUrl: ORIGIN, ...settings });
  const context = { host, companyId: 'acme', limits: { ...DEFAULT_LIMITS, ...limits } };
  const operation = (await loadHostCatalog(host, DEFAULT_LIMITS)).byId.get(id);
  return Object.assign((args = {}) => requestFor(operation, args, context), { operation });
}

export function requestFor(operation, args, context) {
  const { body, ...request } = atOnce(planRequest(operation, args, context));
  const encoded = encodeBody(body, args.files ?? [], context.limits);
  const target = request.url.slice(operation.baseUrl.length);
  return { ...request, ...encoded, target, text: encoded?.bytes.toString() };
}

/** The problem that `attempt` throws. */
export function refusal(attempt) {
  try {
    attempt();
  } catch (error) {
    if (error.name !== 'Problem') throw error;
    return { status: error.status, code: error.code, detail: error.detail };
  }
  throw new Error('It was not refused.');
}

export const invalid = (detail) => ({
  status: 400,
  code: 'invalid_arguments',
  detail: expect.stringMatching(detail),
});

export function file(text, more = {}) {
  return { name: 'notes.txt', contentType: 'text/plain', bytes: Buffer.from(text), ...more };
}

/** The parts of a multipart body, as Node's own parser reads them. */
export async function partsOf({ bytes, contentType }) {
  const form = await new Response(bytes, { headers: { 'content-type': contentType } }).formData();
  const read = async (value) =>
    typeof value === 'string' ? value : { name: value.name, type: value.type, text: await value.text() };
  return Promise.all([...form].map(async ([name, value]) => [name, await read(value)]));
}
