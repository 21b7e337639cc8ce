const MAX_DEPTH = 3;
const NESTED_FIELDS = 4;

/** Makes values that fit an operation's schemas. Every scalar is unique, and every string needs encoding. */
export function sampler(operation) {
  let count = 0;

  function sample(given, depth = 0) {
    const schema = merged(given);
    const type = [schema.type].flat().find((name) => name !== 'null');
    const isDeep = depth >= MAX_DEPTH;
    if (!isDeep && (type === 'array' || (!type && schema.items))) {
      return [sample(schema.items, depth + 1), sample(schema.items, depth + 1)];
    }
    if (!isDeep && (type === 'object' || (!type && schema.properties))) {
      const fields = Object.entries(schema.properties ?? {}).slice(
        0,
        depth === 0 ? undefined : NESTED_FIELDS,
      );
      if (fields.length === 0) fields.push(['key', schema.additionalProperties]);
      return Object.fromEntries(fields.map(([name, field]) => [name, sample(field, depth + 1)]));
    }
    if (type === 'integer' || type === 'number') return 1000 + count++;
    return type === 'boolean' ? true : `v${count++}é&=+/?#%"`;
  }

  /** All of `allOf`, and the first alternative. */
  function merged(given, depth = 0) {
    if (typeof given !== 'object' || given === null || depth > 8) return {};
    const { allOf = [], oneOf, anyOf, ...own } = operation.resolve(given);
    const parts = [...allOf, (oneOf ?? anyOf)?.[0]].map((part) => merged(part, depth + 1));
    const all = [...parts, own];
    const properties = Object.assign({}, ...all.map((part) => part.properties));
    return Object.assign({}, ...all, Object.keys(properties).length > 0 && { properties });
  }

  return sample;
}

/** Each scalar in a value, as text, with the keys that lead to it. */
export function leavesOf(value, keys = []) {
  if (typeof value !== 'object') return [{ keys, text: String(value) }];
  return Object.entries(value).flatMap(([key, member]) =>
    leavesOf(member, Array.isArray(value) ? keys : [...keys, key]),
  );
}
