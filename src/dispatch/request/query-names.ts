import { fullyDecoded } from './text.js';

/**
 * Whether some server could read the query name `given` as `reserved`, or as a part of it. Servers
 * ignore case, nest by brackets or dots, and (PHP) end a name at a NUL and turn punctuation into `_`.
 */
export function couldMean(given: string, reserved: string): boolean {
  const decoded = fullyDecoded(given);
  if (decoded === undefined) return true;
  const [name, target] = [folded(decoded), folded(reserved)];
  return (
    nested(name).startsWith(nested(target)) ||
    flattened(name) === flattened(target) ||
    flattened(name.split('[', 1)[0]!) === flattened(target)
  );
}

function folded(name: string): string {
  // Through upper case, so that letters such as "ſ" and "ı" meet their ASCII kin.
  return name.split('\0', 1)[0]!.trim().toUpperCase().toLowerCase();
}

function nested(name: string): string {
  return `.${name}.`.replace(/[[\].]+/g, '.');
}

function flattened(name: string): string {
  return name.replace(/[ .+[]/g, '_');
}
