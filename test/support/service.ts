import { Clock } from '../../src/platform/index.js';
import {
  eventually,
  type Hatchway,
  type InProcessOptions,
  type Reply,
  startHatchway,
  startHost,
  type TestHost,
} from './index.js';

export const OPERATIONS = [
  'GET /items',
  'POST /items',
  'GET /items/{id}',
  'PUT /items/{id}',
  'DELETE /items/{id}',
  'GET /companies/{companyId}/items',
  'POST /companies/{companyId}/items',
];

export const LIST = { operationId: 'GET /items' };
export const create = (body: unknown = { name: 'one' }) => ({ operationId: 'POST /items', body });

/** A clock that runs, and that a test can put forward. */
export class TestClock extends Clock {
  aheadMs = 0;

  override now() {
    return Date.now() + this.aheadMs;
  }
}

/** One host and one service for a whole spec file. The host forgets its requests before each test. */
export function useService(
  optionsFor: (host: TestHost) => InProcessOptions = () => ({}),
  paths: object | string[] = OPERATIONS,
) {
  const service = { clock: new TestClock() } as { host: TestHost; hatchway: Hatchway; clock: TestClock };
  beforeAll(async () => {
    service.host = await startHost(paths);
    service.hatchway = await startHatchway({
      hosts: [service.host.settings],
      override: (builder) => builder.overrideProvider(Clock).useValue(service.clock),
      ...optionsFor(service.host),
    });
  });
  beforeEach(() => forget(service.host));
  afterAll(async () => {
    await service.host.close();
    await service.hatchway.close();
  });
  return service;
}

export function forget(host: TestHost) {
  host.requests.length = 0;
  host.handler = () => ({ done: true });
}

export const writesAt = (host: TestHost) => host.requests.filter(({ method }) => method !== 'GET');

/** Makes the host keep its answers to writes, or to `method`, until they are released. */
export function holdAnswers(host: TestHost, method = 'POST') {
  let release!: () => void;
  const released = new Promise<void>((resolve) => (release = resolve));
  let held = 0;
  host.handler = async (request) => {
    if (request.method === method && ++held) await released;
    return { done: true };
  };
  return { release, arrived: () => eventually(() => held > 0) };
}

export const refusal = ({ status, body }: Reply) => `${status} ${body?.code}`;

export const claimsIn = (authorization: string | undefined) =>
  JSON.parse(Buffer.from(authorization!.split('.')[1], 'base64url').toString());
