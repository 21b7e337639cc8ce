import { YAMLException } from 'js-yaml';
import { StartError } from './start-error.js';

// What pasting leaves behind. The parser trips over these later, and its reason does not name them.
const PASTED: [RegExp, string][] = [
  [/^```/, 'starts with a Markdown code fence. Remove the ``` lines'],
  [/^[ \t]*\/[/*]/, 'is a comment of a kind that neither JSON nor YAML has. Remove it'],
  [/(^[ -]*|:)\u00a0/, 'has a no-break space. Type an ordinary space there'],
];

/** Why `text` does not parse. The parser's own message is left out: it quotes lines, which may hold a secret. */
export function yamlFault(name: string, text: string, error: unknown): StartError {
  const { reason = 'cannot be parsed', mark } = error instanceof YAMLException ? error : {};
  if (!mark) return new StartError(`${name}: ${reason}. Correct the YAML or JSON.`);
  // Only near the fault: elsewhere these may be part of a description.
  const first = Math.max(0, mark.line - 2);
  const nearby = text.split(/\r\n?|\n/, mark.line + 1).slice(first);
  for (const [pattern, advice] of PASTED) {
    const at = nearby.findIndex((line) => pattern.test(line));
    if (at !== -1) return new StartError(`${name}: line ${first + at + 1} ${advice}.`);
  }
  return new StartError(`${name}: line ${mark.line + 1}: ${reason}. Correct the YAML or JSON there.`);
}
