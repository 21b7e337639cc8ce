import type { Rule } from '../../../config/index.js';

export const COMPANY = '/api/companies/{companyId}';

/** One rule for each pattern, all saying the same. */
export function each(patterns: string[], fields: Omit<Rule, 'match'>): Rule[] {
  return patterns.map((match) => ({ match, ...fields }));
}
