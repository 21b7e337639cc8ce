import { readFileSync } from 'node:fs';
import { load } from 'js-yaml';
import { DEFAULT_LIMITS, resolveCatalogSettings } from '../../config/index.js';
import { loadHostCatalog } from '../../src/catalog/index.js';
import { planRequest } from '../../src/dispatch/request/index.js';
import { atOnce } from '../../src/platform/index.js';
import { requiredInputs } from './required-inputs.js';
import { rivalsOf, routesOf } from './router.js';

const BASE_URL = 'https://gateway.test/base';

/** Plans a call to each operation of one document. `count` gets each finding, with the operation that it is about. */
export async function sweepDocument(file, count) {
  const routes = routesOf(JSON.parse(readFileSync(file, 'utf8')));
  let plain = await catalogOf(file, {});
  // Sign-in and streaming routes are closed until a rule opens them, and must then be planned like any other.
  const protocols = plain.operations.filter(({ rules }) => rules.protocol);
  const opening = protocols.length > 0 ? [{ match: '* /**', protocol: false }] : [];
  protocols.forEach(() => count('operations that search lists as needing another client'));
  if (protocols.length > 0) plain = await catalogOf(file, { rules: opening });
  const remedies = plain.warnings.flatMap(remediesIn);
  // A header can be mended in two ways, and each must work by itself.
  const mended = [];
  for (const choice of remedies.length > 0 ? [0, -1] : []) {
    const lines = remedies.map((alternatives) => alternatives.at(choice));
    const headers = Object.assign({}, ...lines.map((line) => line.headers));
    mended.push(
      await catalogOf(file, {
        ...Object.assign({}, ...lines),
        headers,
        rules: [...opening, ...lines.flatMap((line) => line.rules ?? [])],
      }),
    );
  }
  if (mended.length > 0) count('documents with a settings line');
  for (const { warnings, errors } of mended) {
    for (const left of [...errors, ...warnings.filter((one) => remediesIn(one).length > 0)])
      count('FAULT: a settings line does not work', left);
  }

  for (const route of routes) {
    const { id } = route;
    count('operations');
    const operation = plain.byId.get(id);
    if (!operation) {
      const path = id.replace(/^\S+ /, '');
      const warning = plain.warnings.find((one) => one.includes(`${path} is left out`));
      count(
        warning ? 'left out, with a warning that names the fault' : 'FAULT: lost in silence',
        warning ?? id,
      );
    } else {
      let catalogs = [plain];
      let calls = [attempt(plain, id)];
      if (mended.length > 0 && (calls[0].refusal || operation.ownServer)) {
        catalogs = mended;
        calls = mended.map((catalog) => attempt(catalog, id));
      }
      const refusal = calls.find((call) => call.refusal)?.refusal;
      if (refusal) count('FAULT: refused', `${id}: ${refusal}`);
      else if (catalogs !== mended) count('planned');
      else count(operation.ownServer ? 'planned once its server is set' : 'planned once its header is set');
      if (!refusal) checkIdentity(route, routes, catalogs[0], calls[0], count);
    }
  }
}

/** The request must be its own operation, and stay so or be refused when any query value is left out. */
function checkIdentity(route, routes, catalog, { args, request }, count) {
  const [rival] = rivalsOf(route, routes, request);
  if (rival) count('FAULT: a request for another operation', `${route.id} is ${rival.id}`);
  if (
    route.needs.some(
      (need) => need.in === 'query' && !(need.name in args.query) && request.query.has(need.name),
    )
  ) {
    count('plans with a query value filled in');
  }
  for (const name of Object.keys(args.query)) {
    const { [name]: _left, ...query } = args.query;
    const call = attempt(catalog, route.id, { ...args, query });
    const [other] = call.refusal ? [] : rivalsOf(route, routes, call.request);
    if (call.refusal) count('calls refused for want of a value');
    if (other)
      count('FAULT: another operation for want of a value', `${route.id} without ${name} is ${other.id}`);
  }
}

function attempt({ host, byId }, id, args = requiredInputs(byId.get(id))) {
  const operation = byId.get(id);
  try {
    const companyId = String(args.pathParams.companyId ?? 'acme');
    const { url, headers, body } = atOnce(
      planRequest(operation, args, { host, companyId, limits: DEFAULT_LIMITS }),
    );
    if (body.contentType) headers['content-type'] = body.contentType;
    const [path, query] = url.slice(operation.baseUrl.length).split(/\?(.*)/s);
    return { args, request: { path: decodeURI(path), query: new URLSearchParams(query), headers } };
  } catch (error) {
    if (error.name !== 'Problem') throw error;
    return { refusal: error.detail };
  }
}

/** The settings lines of a warning, as an operator would paste them, with a value for each server variable. */
function remediesIn(warning) {
  const lines = warning.match(/(?<=: )(headers: \{ .*?" \}|rules: \[.*\]|idempotencyHeader: .*)/g) ?? [];
  const filled = (line) =>
    line.replace(/baseUrl: ".*?"/g, (text) =>
      text.replace(/\{[^}]*\}/g, '1').replace(/"(?!https?:\/\/)(?=.)/, '"https://'),
    );
  return lines.length > 0 ? [lines.map((line) => load(filled(line)))] : [];
}

function catalogOf(openapi, settings) {
  const host = {
    name: 'api',
    openapi,
    baseUrl: BASE_URL,
    auth: { type: 'bearer', tokenEnv: 'TOKEN' },
    ...settings,
  };
  const env = new Proxy({}, { get: () => 'value-from-the-environment' });
  const { hosts, limits } = resolveCatalogSettings(
    { values: { hosts: [host] }, source: 'sweep', directory: '.' },
    env,
  );
  return loadHostCatalog({ ...hosts[0], adapter: { name: 'generic' } }, limits);
}
