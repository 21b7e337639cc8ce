import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

const manual = readdirSync('docs')
  .filter((name) => name.endsWith('.md'))
  .map((name) => `docs/${name}`);
const examples = readdirSync('examples')
  .map((name) => `examples/${name}/README.md`)
  .filter(existsSync);

function proseOf(page: string): string {
  return readFileSync(page, 'utf8').replace(/^ *(`{3,})[^]*?^ *\1$/gm, '');
}

/** As GitHub makes them from headings. */
function anchorsOf(page: string): string[] {
  return [...proseOf(page).matchAll(/^#+ (.+)$/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N}_ -]/gu, '')
      .replaceAll(' ', '-'),
  );
}

function relativeLinksOf(page: string) {
  return [...proseOf(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)].map(([, path, anchor]) => ({
    page,
    file: path ? join(dirname(page), path) : page,
    anchor,
  }));
}

test('every relative link leads to a file, and to a heading if it names one', () => {
  const links = ['README.md', ...manual, ...examples].flatMap(relativeLinksOf);
  const broken = links.filter(
    ({ file, anchor }) => !existsSync(file) || (anchor !== undefined && !anchorsOf(file).includes(anchor)),
  );
  expect(links.length).toBeGreaterThan(manual.length);
  expect(broken).toEqual([]);
});

test('the README links to every page of the manual', () => {
  const linked = relativeLinksOf('README.md').map(({ file }) => file);
  expect(manual.filter((page) => !linked.includes(page))).toEqual([]);
});
