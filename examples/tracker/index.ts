import 'reflect-metadata';
import { ConsoleLogger, Module, StandardSchemaValidationPipe } from '@nestjs/common';
import { APP_GUARD, NestFactory } from '@nestjs/core';
import { FastifyAdapter, type NestFastifyApplication } from '@nestjs/platform-fastify';
import { DocumentBuilder, SwaggerModule } from '@nestjs/swagger';
import { AttachmentsController } from './attachments.js';
import { AuthGuard } from './auth.js';
import { CommentsController } from './comments.js';
import { ExportController } from './export.js';
import { KeysController } from './keys.js';
import { OPTIONS, type TrackerOptions } from './options.js';
import { ProjectsController } from './projects.js';
import { Store } from './store.js';
import { TasksController } from './tasks.js';

export type { TrackerOptions };

export interface Tracker {
  url: string;
  openapiUrl: string;
  close(): Promise<void>;
}

const UPLOAD_BYTES = 11 * 1024 * 1024;

@Module({
  controllers: [
    ProjectsController,
    TasksController,
    CommentsController,
    AttachmentsController,
    KeysController,
    ExportController,
  ],
  providers: [Store, { provide: APP_GUARD, useClass: AuthGuard }],
})
class TrackerModule {}

/** Starts the tracker on loopback. */
export async function startTracker(options: TrackerOptions): Promise<Tracker> {
  const app = await NestFactory.create<NestFastifyApplication>(
    { module: TrackerModule, providers: [{ provide: OPTIONS, useValue: options }] },
    new FastifyAdapter({ routerOptions: { maxParamLength: 1000 }, forceCloseConnections: true }),
    { logger: new ConsoleLogger({ logLevels: ['error'] }), abortOnError: false, bodyParser: false },
  );
  app.useGlobalPipes(new StandardSchemaValidationPipe());
  // Fastify parses JSON and plain text itself. Any other body reaches its route as bytes.
  app
    .getHttpAdapter()
    .getInstance()
    .addContentTypeParser('*', { parseAs: 'buffer', bodyLimit: UPLOAD_BYTES }, (_request, bytes, done) =>
      done(null, bytes),
    );

  const info = new DocumentBuilder()
    .setTitle('Tracker')
    .setDescription('Projects, tasks, comments and attachments, kept apart by company.')
    .addBearerAuth()
    .addSecurityRequirements('bearer')
    .addServer('/')
    .build();
  const document = SwaggerModule.createDocument(app, info, {
    operationIdFactory: (_controller, method) => method,
  });
  SwaggerModule.setup('docs', app, document, { ui: false, raw: ['json'], jsonDocumentUrl: 'openapi.json' });

  try {
    await app.listen(options.port ?? 0, '127.0.0.1');
  } catch (error) {
    await app.close();
    throw error;
  }
  const url = await app.getUrl();
  return { url, openapiUrl: `${url}/openapi.json`, close: () => app.close() };
}
