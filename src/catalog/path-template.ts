export const PLACEHOLDER = /\{([^{}]+)\}/g;

/** What stands between one pair of braces in a path. */
export interface Placeholder {
  name: string;
  /** Whether its value may take several segments. */
  multiSegment: boolean;
  /** The segments that its value must have, such as `shelves/*`. */
  valueShape?: string;
}

// RFC 6570 writes `{+name}`, AWS `{name+}`, and routers `{*name}`, `{name*}`, `{name:path}` or `{name:.*}`.
const REST_OF_PATH = /^(?:\+|\*\*?)([\w.-]+)$|^([\w.-]+)(?:[+*]|: ?(?:path|\.[*+]))$/;
// Google's HTTP annotations write `{name=shelves/*}`.
const WITH_SHAPE = /^([\w.-]+)=(.*[*/].*)$/;

export function readPlaceholder(written: string): Placeholder {
  const rest = REST_OF_PATH.exec(written);
  if (rest) return { name: rest[1] ?? rest[2]!, multiSegment: true };
  const [, name, valueShape] = WITH_SHAPE.exec(written) ?? [];
  if (name === undefined || valueShape === '*') return { name: name ?? written, multiSegment: false };
  return { name, multiSegment: true, valueShape };
}

/** The path with every placeholder as a bare `{name}`. */
export function plainPath(path: string): string {
  return path.replace(PLACEHOLDER, (_whole, written: string) => `{${readPlaceholder(written).name}}`);
}

/** The `?fixed=query` or `#fragment` that a path key ends in. */
export function suffixOf(path: string): string {
  return /[?#].*/s.exec(path)?.[0] ?? '';
}

/** What a schema's `pattern` says of the slashes in a path value. The pattern is only read, never run. */
export function slashesIn(pattern: string): Omit<Placeholder, 'name'> {
  const text = pattern.replaceAll('\\/', '/').replace(/^\/(\^.*)\/[a-z]*$/, '$1');
  const withoutExclusions = text.replace(/\[\^[^\]]*\]|\(\?<?![^)]*\)/g, '');
  // The slashes of an ARN or a URL belong to the value, and hosts want them encoded.
  if (!withoutExclusions.includes('/') || /\barn\b|:\/\//.test(text)) return { multiSegment: false };
  const shape = text
    .replace(/^\^?\/?|\$$/g, '')
    .replace(/\[\^\/\][+*]/g, '\0')
    .replace(/\.[+*]/g, '\0\0');
  const isPlain = shape.split('/').every((segment) => /^([\w-]+|\0\0?)$/.test(segment));
  return { multiSegment: true, valueShape: isPlain ? shape.replaceAll('\0', '*') : undefined };
}
