import type { INestApplication } from '@nestjs/common';
import { DocumentBuilder, type OpenAPIObject, SwaggerModule } from '@nestjs/swagger';
import { VERSION } from '../platform/index.js';
import { ToolRegistry, withToolPaths } from '../tools/index.js';

const INTRODUCTION = `Safe use of any REST API for AI agents.

1. Press **Authorize** and enter the admin token under **admin**.
2. Send **POST /admin/v1/runs**, and enter the \`runToken\` of its answer under **runner**.
3. Find an operation with **search_api**, and send it with **call_api**.
4. See what was written in **GET /admin/v1/audit**.`;

/** Swagger UI at `/docs`, and the document at `/openapi.json`. It is built when first asked for. */
export function serveApiDocs(app: INestApplication): void {
  SwaggerModule.setup('docs', app, () => describe(app), {
    jsonDocumentUrl: 'openapi.json',
    raw: ['json'],
    customSiteTitle: 'Hatchway',
    customCss: '.swagger-ui .topbar { display: none }',
    swaggerOptions: { tryItOutEnabled: true, defaultModelsExpandDepth: -1, validatorUrl: null },
  });
}

function describe(app: INestApplication): OpenAPIObject {
  const outline = new DocumentBuilder()
    .setTitle('Hatchway')
    .setVersion(VERSION)
    .setDescription(INTRODUCTION)
    .addSecurity('admin', { type: 'http', scheme: 'bearer', description: 'The admin token.' })
    .addSecurity('runner', {
      type: 'http',
      scheme: 'bearer',
      description: 'The `runToken` of an admitted run.',
    })
    .addTag('Runs', 'One agent working on one task.')
    .addTag('Tools', 'What a runner relays for its model.')
    .addTag('Audit')
    .build();
  return withToolPaths(SwaggerModule.createDocument(app, outline), app.get(ToolRegistry).all());
}
