import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  All,
  Controller,
  type DynamicModule,
  Get,
  type INestApplicationContext,
  Module,
  Post,
  Req,
  Res,
  VersioningType,
} from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { FastifyAdapter, type NestFastifyApplication } from '@nestjs/platform-fastify';
import { ApiExcludeEndpoint, DocumentBuilder, SwaggerModule } from '@nestjs/swagger';
import { Test } from '@nestjs/testing';
import { resolveOptions } from '../../src/app/module-options.js';
import { Hosts } from '../../src/hosts/index.js';
import * as exported from '../../src/index.js';
import { Admission, HatchwayModule } from '../../src/index.js';
import { adminOf, eventually, startHost, temporaryFolder } from '../support/index.js';
import { hatchwayEnv, keepingWarnings } from './embedding-fixtures.js';

let env: Awaited<ReturnType<typeof hatchwayEnv>>;
let payments: number;
let answerSlowly: (() => void) | undefined;
const running = new Set<INestApplicationContext>();

@Controller()
class ShopController {
  @Get('headers') headers(@Req() request) {
    return { names: Object.keys(request.headers), raw: request.raw.rawHeaders };
  }
  @Post('payments') pay(@Res() reply) {
    payments++;
    reply.status(500).send();
  }
  @Post('slow') slow() {
    return new Promise((resolve) => (answerSlowly = () => resolve({ done: true })));
  }
  @Get('files/*') file() {}
  @All('anything/:id') anything() {}
  @ApiExcludeEndpoint() @Post('hidden/:id') hidden() {}
  @ApiExcludeEndpoint() @Get('docs-export') docsExport() {}
}

@Module({})
class ShopModule {}

async function create(hatchway: DynamicModule) {
  const logger = keepingWarnings();
  const module = await Test.createTestingModule({
    imports: [hatchway],
    controllers: [ShopController],
  }).compile();
  const app = module.createNestApplication<NestFastifyApplication>(new FastifyAdapter(), { logger });
  running.add(app);
  const document = () => SwaggerModule.createDocument(app, new DocumentBuilder().build());
  return { app, document, warnings: logger.warnings };
}

async function startAsOwnHost() {
  const { app, document } = await create(HatchwayModule.forRoot({ env, self: {} }));
  HatchwayModule.useDocument(app, document);
  await app.listen(0, '127.0.0.1');
  return { app, ...adminOf(await app.getUrl()) };
}

beforeAll(async () => {
  env = await hatchwayEnv();
});
afterEach(async () => {
  for (const app of running) await app.close().catch(() => undefined);
  running.clear();
});

it('takes its options from other modules with forRootAsync, for a host elsewhere', async () => {
  const host = await startHost(['GET /projects']);
  const config = {
    module: ShopModule,
    providers: [{ provide: 'token', useValue: 'abc' }],
    exports: ['token'],
  };
  const { app } = await create(
    HatchwayModule.forRootAsync({
      imports: [config],
      inject: ['token'],
      useFactory: async (API_TOKEN: string) => ({
        env: { ...env, API_TOKEN },
        hosts: [{ ...host.settings, auth: { type: 'bearer', tokenEnv: 'API_TOKEN' } }],
      }),
    }),
  );
  await app.listen(0, '127.0.0.1');
  const runner = await adminOf(await app.getUrl()).admit();
  await runner.result('call_api', { operationId: 'GET /projects' }).finally(host.close);
  expect(host.requests).toMatchObject([{ headers: { authorization: 'Bearer abc' } }]);
});

describe('an application as its own host', () => {
  it('works without listening, under a global prefix and versions, and reports what its document lacks', async () => {
    const { app, document, warnings } = await create(
      HatchwayModule.forRoot({ env, self: { undocumented: ['/docs', '/docs-json', '/docs-yaml'] } }),
    );
    app
      .setGlobalPrefix('shop')
      .enableVersioning({ type: VersioningType.URI, defaultVersion: '2' })
      .enableCors();
    SwaggerModule.setup('docs', app, document);
    HatchwayModule.useDocument(app, document());
    await (await app.init()).getHttpAdapter().getInstance().ready();

    const { runToken } = await app.get(Admission).admit({ companyId: 'c', agentId: 'a', taskId: 't' });
    const reply = await app.inject({
      method: 'POST',
      url: '/shop/v2/runner/v1/tools/call_api',
      headers: { authorization: `Bearer ${runToken}` },
      payload: { arguments: { operationId: 'GET /shop/v2/headers' } },
    });
    expect(reply.json().result).toMatchObject({
      ok: true,
      data: { names: expect.arrayContaining(['accept']) },
    });
    expect(warnings.filter((warning) => warning.includes('mounted'))).toEqual([
      expect.stringContaining('them: POST /shop/v2/hidden/:id, GET /shop/v2/docs-export. '),
    ]);
  });

  it('lets only Hatchway through its private port, and shows the pass to no route', async () => {
    const { app, admit } = await startAsOwnHost();
    const { baseUrl, headers } = app.get(Hosts).find('app')!;
    const [[name, pass]] = Object.entries(headers);
    for (const given of [{}, { [name]: 'a'.repeat(pass.length) }]) {
      expect((await fetch(`${baseUrl}/headers`, { headers: given })).status).toBe(403);
    }
    const { text, body } = await (await admit()).call('call_api', { operationId: 'GET /headers' });
    expect(body.result.data.raw).toHaveLength(2 * body.result.data.names.length);
    expect(text).not.toMatch(new RegExp(`${name}|${pass}`));
  });

  it('catches a blind retry that goes through another process', async () => {
    payments = 0;
    const [one, other] = [await startAsOwnHost(), await startAsOwnHost()];
    const runner = await one.admit();
    const pay = { operationId: 'POST /payments', body: { cents: 100 } };

    expect((await runner.result('call_api', pay)).outcome).toBe('unknown');
    expect((await runner.at(other).call('call_api', pay)).body.code).toBe('inspection_required');
    expect(payments).toBe(1);
  });

  it('finishes a write before it shuts down, and then closes its port', async () => {
    const { app, admit } = await startAsOwnHost();
    const { baseUrl } = app.get(Hosts).find('app')!;
    const runner = await admit();
    const writing = runner.result('call_api', { operationId: 'POST /slow' });
    await eventually(() => answerSlowly);
    const closing = app.close();
    await eventually(async () => (await runner.request('GET', '/readyz')).status === 503);
    answerSlowly!();

    expect(await writing).toMatchObject({ outcome: 'completed', data: { done: true } });
    app.getHttpServer().closeAllConnections();
    await closing;
    await expect(fetch(baseUrl!)).rejects.toThrow();
  });

  it('says how to give it a document', async () => {
    const { app } = await create(HatchwayModule.forRoot({ env, self: {} }));
    await expect(app.init()).rejects.toThrow(
      /host "app": openapi: is missing\. Call HatchwayModule\.useDocument/,
    );
  });

  it('can still be loaded by a script, with no HTTP server', async () => {
    const imports = [HatchwayModule.forRoot({ env, self: {} })];
    const script = await NestFactory.createApplicationContext(
      { module: ShopModule, imports },
      { logger: false },
    );
    running.add(script);
    const admitted = await script.get(Admission).admit({ companyId: 'c', agentId: 'a', taskId: 't' });
    expect(admitted.runToken).toBeDefined();
  });
});

describe('the options', () => {
  const config = () => {
    const file = join(temporaryFolder(), 'hatchway.yaml');
    writeFileSync(file, 'hosts: [{ name: billing, openapi: billing.yaml }]');
    return file;
  };

  it('may name a settings file, as may the environment, and ignore PORT', () => {
    const named = resolveOptions({ env: { ...env, PORT: '/run/app.sock' }, config: config(), self: {} });
    expect(named).toMatchObject({ settings: { hosts: [{ name: 'billing' }] }, ownHost: { name: 'app' } });
    const withVariable = { ...env, HATCHWAY_CONFIG: config() };
    expect(resolveOptions({ env: withVariable }).settings.hosts).toHaveLength(1);
    expect(resolveOptions({ env: withVariable, hosts: [] }).settings.hosts).toEqual([]);
  });

  it.each([
    [() => ({ limits: { inlineBytes: 1e6 } }), 'HatchwayModule: limits.inlineBytes must be'],
    [() => ({ host: [] }), 'unknown or repeated key "host"'],
    [() => ({ config: config(), hosts: [] }), 'both "config" and "hosts"'],
    [() => ({ config: config(), self: { name: 'billing' } }), 'self.name "billing" is used twice'],
    [
      () => ({ self: { auth: { type: 'run-jwt', secretEnv: 'NO_SECRET' } } }),
      'self.auth.secretEnv names NO_SECRET',
    ],
    [() => ({ self: { rules: [{ match: 'notes' }] } }), 'HatchwayModule: self.rules[0].match must be'],
    [() => ({ self: { baseUrl: 'http://127.0.0.1:1' } }), 'self.baseUrl'],
    [() => ({ self: { undocumented: '/docs' } }), 'self.undocumented must be a list'],
  ])('are refused by name: %#', (options, message) => {
    expect(() => resolveOptions({ env, ...(options() as object) })).toThrow(message);
  });
});

it('exports what it has promised, and nothing by accident', () => {
  // The test's compiler adds `default` to every namespace.
  const names = Object.keys(exported).filter((name) => name !== 'default');
  expect(names.sort().join(' ')).toBe(
    'Admission AssetStoreProvider BooleanField ChoiceField Dispatcher ExactNumber HatchwayClient HatchwayError ' +
      'HatchwayModule HostAdapterProvider IntegerField NestedField NestedListField NumberField ObjectField Problem RequestCheckProvider ' +
      'TextField TextListField ToolProvider WorkspaceFault WorkspaceTypeProvider isHatchwayRoute',
  );
});
