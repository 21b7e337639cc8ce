import { describeApproval } from '../../src/approvals/index.js';
import { questionAbout } from '../../src/mcp/approval-question.js';
import { command } from '../cli/command.js';
import { openTracker, useTracker } from './rig.js';

const rig = useTracker({ approve: ['writes'] }, { limits: { requestsPerMinute: 1_000_000 } });
const headingsIn = (text: string) => text.match(/^\d+ × .*/gm);

test("a plan of 2,000 writes is grouped, with its deletions first and named, in the client's question and the command", async () => {
  rig.tracker = openTracker(rig.host, 2000);
  const { approvalId } = await rig.run(`
    for (let id = 1; id <= 2000; id++)
      await (id % 50 ? api.patch('/issues/' + id, { state: 'closed' }) : api.delete('/issues/' + id));`);
  const headings = ['40 × Delete an issue, at api', '1960 × Edit an issue, at api'];

  const { stdout } = await command(rig.hatchway, ['approvals', 'show', approvalId]);
  expect([headingsIn(stdout), stdout.match(/^ {2}\d+\. /gm)!.length]).toEqual([headings, 2000]);
  expect(stdout).toContain('2000. DELETE /issues/2000  "Issue 2000"');

  const approval = await rig.approval(approvalId);
  const { message } = questionAbout(approval).params as { message: string };
  expect(headingsIn(message)).toEqual(headings);
  expect(message).toMatch(/approvals show .*and 10 more.*state: open → closed.*and 1930 more/s);
  expect(message.length).toBeLessThan(6000);

  const [edit, ...others] = approval.plan.items;
  const items = [{ ...edit, host: 'other' }, ...others];
  const lines = describeApproval(
    { ...approval, plan: { ...approval.plan, items } },
    { bodyLength: 1000, maxItems: 9 },
  );
  expect(headingsIn(lines.join('\n'))).toEqual([
    headings[0],
    '1 × Edit an issue, at other',
    '1959 × Edit an issue, at api',
  ]);
});
