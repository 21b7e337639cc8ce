import { MIB } from '../../config/index.js';
import { create, LIST, refusal, useService } from '../support/service.js';

const service = useService(() => ({ limits: { requestsPerMinute: 200 } }));

test("a run's 201st request in a minute is told when to come back, with the same call id", async () => {
  const [busy, other] = [await service.hatchway.admit(), await service.hatchway.admit()];
  const allowed = await Promise.all(Array.from({ length: 200 }, () => busy.call('call_api', LIST)));
  expect(allowed.filter(({ status }) => status === 200)).toHaveLength(200);

  const reply = await busy.call('call_api', create(), 'id');
  expect([refusal(reply), reply.body.outcome]).toEqual(['429 rate_limited', undefined]);
  expect(reply.body.detail).toContain('same call id');
  expect((await other.call('call_api', LIST)).status).toBe(200);

  const seconds = Number(reply.headers.get('retry-after'));
  expect(seconds).toBeLessThanOrEqual(60);
  service.clock.aheadMs += seconds * 1000;
  expect((await busy.call('call_api', create(), 'id')).body.replayed).toBe(false);
});

test('a run that floods the service with 10 MiB bodies is throttled, and another run is served meanwhile', async () => {
  const [flooder, other] = [await service.hatchway.admit(), await service.hatchway.admit()];
  const padding = 'x'.repeat(10 * MIB - 100);
  const flood = Array.from({ length: 12 }, (_, index) =>
    flooder.call('call_api', create({ index, padding })),
  );
  const served = Array.from({ length: 12 }, () => other.result('call_api', LIST));

  expect((await Promise.all(served)).map(({ outcome }) => outcome)).toEqual(Array(12).fill('completed'));
  // Each body counts as 160 requests, so the second one uses the allowance up.
  const statuses = (await Promise.all(flood)).map(({ status }) => status).sort();
  expect(statuses).toEqual([200, 200, ...Array(10).fill(429)]);
});
