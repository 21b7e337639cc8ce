import type { Operation } from '../../catalog/index.js';
import type { Sliced } from '../../platform/index.js';
import { planBody } from './body.js';
import { buildHeaders } from './headers.js';
import { urlBudget } from './limits.js';
import { refuseMethodField } from './method-field.js';
import { buildPath } from './path.js';
import { buildQuery } from './query.js';
import type { RequestArguments, RequestContext, RequestPlan } from './request-plan.js';
import { checkUndeclaredBody } from './undeclared-body.js';

/** Turns a call's arguments into a request, or throws every refusal that needs no file to be read. */
export function* planRequest(
  operation: Operation,
  args: RequestArguments,
  context: RequestContext,
): Sliced<RequestPlan> {
  const budget = urlBudget(context.limits);
  budget.spend(operation.baseUrl.length);
  const { path, fixedQuery, pathValues } = buildPath(operation, args, context, budget);
  const warnings = operationWarnings(operation);
  const query = buildQuery(operation, args.query ?? {}, { host: context.host, fixedQuery, budget, warnings });
  const body = yield* planBody(operation, args, context.limits, warnings);
  yield* refuseMethodField(operation, body);
  checkUndeclaredBody(operation, args, body, warnings);
  return {
    url: operation.baseUrl + path + query,
    pathValues,
    body,
    headers: buildHeaders(operation, args.headerParams ?? {}, context),
    warnings,
  };
}

function operationWarnings({ id, host, ownServer, isUndocumented }: Operation): string[] {
  if (isUndocumented) return [`The document of "${host}" lacks this path, so it was sent as you wrote it.`];
  if (ownServer === undefined) return [];
  return [
    `The document gives ${id} a server of its own, but the settings sent it to the host's usual address. ` +
      'If it fails there, ask the operator for a rule with "baseUrl".',
  ];
}
