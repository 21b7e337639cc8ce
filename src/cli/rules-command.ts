import { type Command, Option } from 'commander';
import { StartError, WORK_MODES, type WorkMode } from '../../config/index.js';
import {
  type BoundRule,
  type HostCatalog,
  type Judgement,
  Locator,
  type Operation,
  splitId,
} from '../catalog/index.js';
import { explainRules } from '../dispatch/index.js';
import { type JsonObject, Problem } from '../platform/index.js';
import { restrictingModes } from '../runs/index.js';
import { addHostOptions, type HostOptions } from './host-options.js';
import { loadCatalogs } from './load-catalogs.js';
import { print } from './terminal.js';

interface ExplainOptions extends HostOptions {
  host?: string;
  body?: string;
  contentType?: string;
  company: string;
  agent: string;
  user?: string;
  task: string;
  mode: WorkMode;
}

const EXAMPLE = `
Nothing is sent, and no database or credential is needed. The exit code is 0 whatever the answer.

Example:
  hatchway rules explain --config hatchway.yaml 'PATCH /repos/acme/prod?sudo=root' --body '{"private": false}'`;

export function addRulesCommand(program: Command): void {
  const rules = program.command('rules').description("try the hosts' rules");
  addHostOptions(rules.command('explain'))
    .description('say what would happen to a call, and which rule decides it')
    .argument('<request...>', "a method, and a path with its values and query, below the host's base URL")
    .option('--host <name>', 'only this host')
    .option('--body <text>', "the request's body")
    .option('--content-type <type>', "the body's media type (default: as the operation declares)")
    .option('--company <id>', "the run's company", 'company')
    .option('--agent <id>', "the run's agent", 'agent')
    .option('--user <id>', "the run's responsible user (default: none)")
    .option('--task <id>', "the run's task", 'task')
    .addOption(new Option('--mode <mode>', "the task's work mode").choices(WORK_MODES).default('standard'))
    .addHelpText('after', EXAMPLE)
    .action(explain);
}

async function explain(words: string[], options: ExplainOptions): Promise<void> {
  const [method, path] = splitId(words.join(' '));
  const { catalogs, limits } = await loadCatalogs(options);
  const found = catalogs.flatMap((catalog) => locate(catalog, method, path) ?? []);
  if (found.length === 0) {
    throw new StartError(
      `No operation answers ${method} ${path}. Give a method and a path, such as "DELETE /projects/7".`,
    );
  }
  const {
    company: companyId,
    agent: agentId,
    user: responsibleUserId,
    task: taskId,
    body,
    contentType,
  } = options;
  const run = { companyId, agentId, responsibleUserId, taskId };
  for (const { catalog, operation, pathParams, query } of found) {
    const args = { operationId: operation.id, pathParams, query, body, contentType };
    const lines = await explainRules(catalog, operation, args, run, limits).then(
      (rules) => verdictOf(operation, rules, options.mode),
      (error: unknown) => {
        if (error instanceof Problem) return [`Refused as ${error.code}: ${error.detail}`];
        throw error;
      },
    );
    print([`${operation.id} on ${catalog.host.name}`, ...lines.map((line) => `  ${line}`)]);
  }
}

function locate(
  catalog: HostCatalog,
  method: string,
  path: string,
): { catalog: HostCatalog; operation: Operation; pathParams: JsonObject; query: JsonObject } | undefined {
  const locator = new Locator(catalog.operations, catalog.routes);
  for (const baseUrl of new Set(catalog.operations.map((operation) => operation.baseUrl))) {
    const address = /^https?:/.test(path) ? path : baseUrl + path;
    const located = URL.canParse(address) ? locator.locate(method, new URL(address)) : undefined;
    if (located) return { catalog, ...located };
  }
  return undefined;
}

function verdictOf({ rules: { protocol } }: Operation, rules: Judgement, workMode: WorkMode): string[] {
  const { deny, approval, allowedModes, sensitive, redact, decidedBy } = rules;
  const by = (bound: BoundRule | undefined, otherwise = ''): string =>
    bound ? ` by ${bound.label}: ${JSON.stringify(bound.rule)}` : otherwise;
  if (deny) return [`Denied${by(decidedBy.deny)}`];
  if (protocol) return [`Refused as protocol_operation. It needs: ${protocol}`];
  if (
    restrictingModes({ modes: [{ workMode, planAccepted: false }] }).some(
      (mode) => !allowedModes.includes(mode),
    )
  ) {
    return [`Refused in ${workMode} mode${by(decidedBy.modes, ', since it is a write')}`];
  }
  return [
    approval ? `Held for approval${by(decidedBy.approval)}` : 'Sent',
    ...(decidedBy.deny ? [`Allowed${by(decidedBy.deny)}`] : []),
    ...(decidedBy.approval && !approval ? [`Freed from approval${by(decidedBy.approval)}`] : []),
    ...(sensitive
      ? [`Its response is sensitive${by(decidedBy.sensitive, ", by the document's schema")}`]
      : []),
    ...(redact.length > 0 ? [`${redact.join(', ')} redacted${by(decidedBy.redact)}`] : []),
  ];
}
