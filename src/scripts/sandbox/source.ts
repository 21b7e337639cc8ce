const FENCED = /^(\s*)(`{3,}|~{3,})(?:[ \t]*[\w+-]*[ \t]*(?=\r?\n)|(?:javascript|js)\b)?/i;
const STARTS_AS_FUNCTION = /^\s*(?:async\s*)?(?:\([\w\s,]*\)\s*=>|function\b)/;
const STARTS_AS_CALL = /^\s*(?:await\s*)?\(\s*async\b/;

/** The code without a Markdown fence around it. Every line keeps its number. */
export function unfenced(code: string): string {
  const [opening, before, fence] = FENCED.exec(code) ?? [];
  if (opening === undefined) return code;
  const inside = code.slice(opening.length).trimEnd();
  return before + (inside.endsWith(fence!) ? inside.slice(0, -fence!.length) : inside);
}

/**
 * The programs that the code may stand for, each of which evaluates to an async function. The first that compiles
 * is meant. Models also send a whole function, or the call of one, which as a body would give nothing.
 */
export function readingsOf(code: string): string[] {
  const trimmed = code.trimEnd();
  const expression = trimmed.endsWith(';') ? trimmed.slice(0, -1) : trimmed;
  const isFunction =
    STARTS_AS_FUNCTION.test(code) && (expression.endsWith('}') || !/^\s*(async\s+)?function/.test(code));
  const bodies = [
    ...(isFunction ? [`return (${expression}\n)(api)`] : []),
    ...(STARTS_AS_CALL.test(code) ? [`return (${expression}\n)`] : []),
    code,
  ];
  return bodies.map((body) => `(async function () {${body}\n})`);
}
