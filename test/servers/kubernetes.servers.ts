import { kubernetes } from './kubernetes.js';

it('starts with room for a namespace', async () => {
  const server = kubernetes();
  const namespace = await server.createNamespace();
  expect((await server.api('GET', `/api/v1/namespaces/${namespace}`)).status).toBe(200);
});
