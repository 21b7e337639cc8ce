// Prints, as JSON, what a program written against the release would miss today: node check-types.js RELEASE_FOLDER
import { readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import ts from 'typescript';

const ENTRIES = { hatchway: 'src/index.ts', 'hatchway/client': 'src/client/index.ts' };

const [release, today] = [process.argv[2], process.cwd()];
const { compilerOptions } = JSON.parse(readFileSync(join(release, 'tsconfig.json'), 'utf8'));
const paths = Object.fromEntries(Object.entries(ENTRIES).map(([name, file]) => [name, [join(today, file)]]));
const { options } = ts.convertCompilerOptionsFromJson(
  { ...compilerOptions, paths, rootDir: '/', noEmit: true },
  today,
);
const examples = ts.sys.readDirectory(join(release, 'examples'), ['.ts']);
const entries = [release, today].flatMap((root) => Object.values(ENTRIES).map((file) => join(root, file)));
const program = ts.createProgram([...examples, ...entries], options);
const checker = program.getTypeChecker();

function isPublic({ name, declarations = [] }: ts.Symbol) {
  const isHidden = (node: ts.Declaration) =>
    ts.getCombinedModifierFlags(node) & ts.ModifierFlags.NonPublicAccessibilityModifier ||
    ts.getJSDocTags(node).some(({ tagName }) => tagName.text === 'internal');
  return !name.startsWith('__@') && !declarations.some(isHidden);
}

/** Such as `value Problem`, `type Run` and `type Run.agentId`. */
function namesIn(file: string): string[] {
  const exported = checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(file)!)!);
  return exported.flatMap((alias) => {
    const symbol = alias.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(alias) : alias;
    const withMembers = (kind: string, type: ts.Type) => [
      `${kind} ${alias.name}`,
      ...checker
        .getPropertiesOfType(type)
        .filter(isPublic)
        .map(({ name }) => `${kind} ${alias.name}.${name}`),
    ];
    const isValue =
      symbol.flags & ts.SymbolFlags.Value && !alias.declarations?.some(ts.isTypeOnlyExportDeclaration);
    return [
      ...(isValue ? withMembers('value', checker.getTypeOfSymbol(symbol)) : []),
      ...(symbol.flags & ts.SymbolFlags.Type
        ? withMembers('type', checker.getDeclaredTypeOfSymbol(symbol))
        : []),
    ];
  });
}

const namesOf = (root: string) =>
  Object.entries(ENTRIES).flatMap(([entry, file]) =>
    namesIn(join(root, file)).map((name) => `${entry}: ${name}`),
  );
const [released, kept] = [namesOf(release), new Set(namesOf(today))];
const errors = examples
  .flatMap((file) => program.getSemanticDiagnostics(program.getSourceFile(file)))
  .map(
    ({ file, messageText }) =>
      `${relative(release, file!.fileName)}: ${ts.flattenDiagnosticMessageText(messageText, '\n')}`,
  );

console.log(
  JSON.stringify({
    released,
    missing: released.filter((name) => !kept.has(name)),
    checked: examples.map((file) => relative(release, file)),
    errors,
  }),
);
