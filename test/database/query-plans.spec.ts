import { Database } from '../../src/database/index.js';
import { RESERVE, SETTLE } from '../../src/receipts/transitions.js';
import { useService } from '../support/service.js';

const service = useService();

test.each([
  ['reserves', RESERVE],
  ['settles', SETTLE],
])(
  'the plan that %s writes uses indexes, even if it is made while the tables are empty',
  async (_, { text }) => {
    const database = service.hatchway.app.get(Database);
    await database.query('ANALYZE runner_receipts, runner_runs');
    const plan = JSON.stringify(await database.query(`EXPLAIN (GENERIC_PLAN) ${text}`));
    expect(plan).toContain('Index Scan');
    expect(plan).not.toContain('Seq Scan');
  },
);
