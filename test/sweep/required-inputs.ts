const MAX_DEPTH = 4;

/** The arguments of an agent that sends only what it must, and leaves out what the document already fixes. */
export function requiredInputs(operation) {
  const args = { pathParams: {}, query: {}, headerParams: {} };
  const open = operation.rules.headerParams.map((name) => name.toLowerCase());
  const fixed = new URLSearchParams(/\?([^#]*)/.exec(operation.path)?.[1]);
  const isFixed = (name) => /^[^{]+$/.test(fixed.get(name) ?? '');
  for (const parameter of operation.parameters.filter(({ required }) => required)) {
    const { name, in: place, schema = {}, valueShape } = parameter;
    const { enum: choices, const: only, default: fallback } = operation.resolve(schema);
    if (place === 'path') {
      args.pathParams[name] = valueShape?.replace(/\*+/g, 'x7') ?? pathValue(sample(operation, schema));
    } else if (choices?.length === 1 || isFixed(name) || (only ?? fallback ?? null) !== null) {
      continue;
    } else if (place === 'query' && !parameter.preset) {
      args.query[name] = flat(sample(operation, schema));
    } else if (place === 'header' && open.includes(name.toLowerCase())) {
      args.headerParams[name] = 'x7';
    }
  }
  return { ...args, ...bodyOf(operation) };
}

function bodyOf(operation) {
  const { method, requestBody } = operation;
  if (!requestBody || method === 'HEAD') return {};
  const { content } = requestBody;
  const { mediaType = 'json', schema = {} } =
    [/json|\*\/\*/, /x-www-form/, /multipart/, /./]
      .map((kind) => content.find((variant) => kind.test(variant.mediaType.toLowerCase())))
      .find(Boolean) ?? {};
  const value = sample(operation, schema);
  if (/json|\*\/\*/i.test(mediaType)) return { body: JSON.stringify(value) };
  if (!/x-www-form|multipart/i.test(mediaType)) return { body: 'x7' };
  const fields = typeof value === 'object' && !Array.isArray(value) ? value : {};
  return { body: Object.fromEntries(Object.entries(fields).map(([name, field]) => [name, flat(field)])) };
}

/** The least value that a schema takes. */
function sample(operation, given, depth = 0) {
  const schema = operation.resolve(given ?? {});
  if (depth > MAX_DEPTH) return 'x7';
  const type = [schema.type].flat()[0];
  if (type === 'array') return [sample(operation, schema.items, depth + 1)];
  if (type === 'integer' || type === 'number') return 7;
  if (type !== 'object' && !schema.properties && !schema.allOf) return type === 'boolean' ? true : 'x7';
  const required = Array.isArray(schema.required) ? schema.required : [];
  return Object.fromEntries(
    required.map((name) => [name, sample(operation, schema.properties?.[name], depth + 1)]),
  );
}

/** A URL has no room for nested values, nor any way to write an empty one. */
function flat(value) {
  if (typeof value !== 'object') return value;
  return Array.isArray(value) && typeof value[0] !== 'object' ? value : 'x7';
}

function pathValue(value) {
  return typeof value === 'object' ? 'x7' : value;
}
