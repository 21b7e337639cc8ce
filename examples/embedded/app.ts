import { type LoggerService, Module, StandardSchemaValidationPipe } from '@nestjs/common';
import { APP_GUARD, APP_PIPE, NestFactory } from '@nestjs/core';
import { JwtModule } from '@nestjs/jwt';
import { FastifyAdapter, type NestFastifyApplication } from '@nestjs/platform-fastify';
import { DocumentBuilder, SwaggerModule } from '@nestjs/swagger';
import { TypeOrmModule } from '@nestjs/typeorm';
import { HatchwayModule } from 'hatchway';
import { AddNoteTool } from './add-note.tool.js';
import { AssistantController } from './assistant.controller.js';
import { AuthGuard } from './auth.guard.js';
import { Note } from './note.entity.js';
import { NotesController } from './notes.controller.js';

@Module({
  imports: [
    TypeOrmModule.forRootAsync({
      useFactory: () => ({
        type: 'postgres',
        url: process.env.NOTES_DATABASE_URL,
        autoLoadEntities: true,
        synchronize: true,
      }),
    }),
    TypeOrmModule.forFeature([Note]),
    JwtModule.registerAsync({ useFactory: () => ({ secret: process.env.NOTES_JWT_SECRET }) }),
    HatchwayModule.forRoot({
      routePrefix: 'hatchway',
      self: { auth: { type: 'run-jwt', secretEnv: 'NOTES_JWT_SECRET' }, undocumented: ['/assistant'] },
    }),
  ],
  controllers: [AssistantController, NotesController],
  providers: [
    AddNoteTool,
    { provide: APP_GUARD, useClass: AuthGuard },
    { provide: APP_PIPE, useValue: new StandardSchemaValidationPipe() },
  ],
})
class AppModule {}

export async function createApp(logger?: LoggerService): Promise<NestFastifyApplication> {
  const app = await NestFactory.create<NestFastifyApplication>(AppModule, new FastifyAdapter(), { logger });
  const outline = new DocumentBuilder().setTitle('Notes').build();
  HatchwayModule.useDocument(app, () => SwaggerModule.createDocument(app, outline));
  return app;
}
