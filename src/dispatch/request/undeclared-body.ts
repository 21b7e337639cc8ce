import type { Operation } from '../../catalog/index.js';
import { invalidArguments, quoted } from '../../errors/index.js';
import { isJsonObject } from '../../json/index.js';
import type { PlannedBody, RequestArguments } from './request-plan.js';

/** What other HTTP clients call the query, in the options that they take after a URL. */
const OPTIONS = ['query', 'params', 'searchParams'];

/** A filter in a body that the host ignores would leave a write reaching more than was meant. */
export function checkUndeclaredBody(
  { id, method, parameters, requestBody }: Operation,
  { query = {} }: RequestArguments,
  body: PlannedBody,
  warnings: string[],
): void {
  if (requestBody || !('value' in body) || !isJsonObject(body.value)) return;
  const fields = body.value;
  const inQuery = parameters.filter((one) => one.in === 'query').map(({ name }) => name);
  const misplaced = [...inQuery, ...(method === 'DELETE' ? OPTIONS : [])].find(
    (name) => Object.hasOwn(fields, name) && !Object.hasOwn(query, name),
  );
  if (misplaced !== undefined) {
    const fault = `${id} declares no body, so the host may ignore ${quoted(misplaced)} there. Put its parameters in "query", or after a "?" in the path.`;
    if (method === 'DELETE') throw invalidArguments(fault);
    warnings.push(fault);
  } else if (method === 'DELETE' && Object.keys(fields).length > 0) {
    warnings.push(`${id} declares no body, so the host may have ignored the one that was sent.`);
  }
}
