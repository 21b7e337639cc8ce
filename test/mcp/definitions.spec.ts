import { KIB } from '../../config/index.js';
import { mcpDefinitionOf } from '../../src/mcp/definitions.js';
import { progressReporter } from '../../src/mcp/progress.js';
import { definitionFor, type Tool, ToolRegistry } from '../../src/tools/index.js';
import { type Hatchway, startHatchway } from '../support/index.js';

let hatchway: Hatchway;
let tools: Tool[];

beforeAll(async () => {
  hatchway = await startHatchway();
  tools = hatchway.app.get(ToolRegistry).all();
});
afterAll(() => hatchway.close());

/** Every schema in a schema, itself included. */
function schemasIn(schema): Record<string, unknown>[] {
  const inner = [
    ...Object.values(schema.properties ?? {}),
    ...(schema.anyOf ?? []),
    schema.items ?? [],
  ].flat();
  return [schema, ...inner.flatMap(schemasIn)];
}

describe.each([
  ['REST', definitionFor],
  ['MCP', mcpDefinitionOf],
])('the definitions over %s', (_name, defineFor) => {
  const define = (tool: Tool) => defineFor(tool, { hosts: [] } as never);
  const bytesOf = (some: Tool[]) => Buffer.byteLength(JSON.stringify({ tools: some.map(define) }));

  it('take at most 4 KiB for search_api and call_api, with 400 bytes of host names', () => {
    const pair = tools.slice(0, 2);
    expect(pair.map(({ name }) => name)).toEqual(['search_api', 'call_api']);
    expect(bytesOf(pair)).toBeLessThanOrEqual(4 * KIB - 400);
    for (const { description } of pair) expect(description).toMatch(/dedicated tool comes first/);
  });

  it('take at most 14 KiB for all tools, also those that few runs are offered', () => {
    expect(bytesOf(tools)).toBeLessThanOrEqual(14 * KIB);
  });

  it('are plain objects at the root, give every node a type, and say where any key is allowed', () => {
    for (const { inputSchema } of tools.map(define)) {
      const { type, properties: _properties, required: _required, ...rest } = inputSchema;
      expect([type, rest]).toEqual(['object', { additionalProperties: false }]);
      expect(JSON.stringify(inputSchema)).not.toMatch(/\$ref|"nullable"/);
      for (const schema of schemasIn(inputSchema)) {
        expect(schema.type ?? schema.anyOf).toBeDefined();
        if (schema.type === 'object') expect(schema.additionalProperties).toBe(!schema.properties);
        if (schema.type === 'array') expect(schema.items).toBeDefined();
      }
    }
  });
});

it('sends progress a few times a second, only as it rises, and only when asked', () => {
  const sent: number[] = [];
  const notify = async ({ params }) => void sent.push(params.progress);
  let now = 0;
  const reporterFor = (_meta?: object) =>
    progressReporter({ mcpReq: { _meta, notify } } as never, { now: () => now });

  const report = reporterFor({ progressToken: 0 })!;
  for (const [at, progress] of [
    [0, 10],
    [249, 20],
    [250, 30],
    [600, 30],
    [900, 5],
    [901, 40],
  ]) {
    now = at;
    report(progress);
  }
  expect(sent).toEqual([10, 30, 40]);
  expect(reporterFor()).toBeUndefined();
});
