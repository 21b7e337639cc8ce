import { ASSET_CONTENT_OPERATION, type HostCatalog, type Operation, Routes } from '../catalog/index.js';

const ID = /^(?:([a-z-]+)\s+)?(?:https?:\/\/[^/\s]+)?(\/.*)$/is;
/** `createTask` or `tasks/create`, but not a plain word, which is a question. */
const OWN_NAME = /^\S+[\p{Lu}_./-]\S*$/u;
const OWN_ROUTES = new Routes([ASSET_CONTENT_OPERATION]);

/** The operations that a query names by id, by path or by the document's own name, denied ones included. */
export function lookUp(catalogs: HostCatalog[], query: string): Operation[] {
  const text = query.trim().replace(/^(["'`])(.*)\1$/s, '$2');
  const [, written, path] = ID.exec(text) ?? [];
  if (path === undefined) {
    const isNamed = ({ docs }: Operation): boolean => docs.name === text;
    return OWN_NAME.test(text) ? catalogs.flatMap(({ operations }) => operations.filter(isNamed)) : [];
  }
  const method = written?.toUpperCase();
  const exact = catalogs.flatMap(({ byId }) => byId.get(`${method} ${path}`) ?? []);
  const own = OWN_ROUTES.match(method, path);
  const found =
    exact.length > 0 || /\s/.test(path)
      ? exact
      : catalogs.flatMap((catalog) => ofShape(catalog, method, path));
  return own.length > 0 && !exact.some(({ rules }) => !rules.deny) ? own : found;
}

/** A path copied from a log or a browser starts with the base path, which ids lack. */
function ofShape(
  { routes, operations, byId }: HostCatalog,
  method: string | undefined,
  path: string,
): Operation[] {
  const basePath = operations[0]?.baseUrl.replace(/^\w+:\/\/[^/]+/, '') ?? '';
  const found = routes.match(method, path);
  const isPrefixed = found.length === 0 && basePath !== '' && path.startsWith(`${basePath}/`);
  const matched = isPrefixed ? routes.match(method, path.slice(basePath.length)) : found;
  return matched.filter((operation) => byId.get(operation.id) === operation);
}
