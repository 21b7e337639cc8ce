import type { INestApplication } from '@nestjs/common';
import { DocumentBuilder, type OpenAPIObject, SwaggerModule } from '@nestjs/swagger';
import { VERSION } from '../platform/index.js';
import { ToolRegistry, withToolPaths } from '../tools/index.js';

/** Swagger UI, in the browser. */
declare const ui: { preauthorizeApiKey(scheme: string, token: string): void };

const INTRODUCTION = `Safe use of any REST API for AI agents. To try it, open each route below and press **Execute**:

1. Press **Authorize** and enter the **admin** token: \`HATCHWAY_ADMIN_TOKEN\`, or the file \`admin-token\` in the data folder.
2. [Admit a run](#/Runs/RunsController_admit). This page then uses its token for the \`/runner\` routes.
3. Find an operation with [search_api](#/Tools/search_api), and send its \`operationId\` with [call_api](#/Tools/call_api). Sent again, a write is only replayed.
4. See what was written in the [audit log](#/Audit/AuditController_list).

The examples fit \`hatchway demo\` as they are. Calls are real: they reach the configured hosts.`;

// In the order in which a newcomer needs them.
const TAGS = {
  Runs: 'One agent working on one task.',
  Tools: 'What a runner relays for its model.',
  Audit: 'Who did what, without any content.',
  Receipts: 'What became of a write, and the writes that need a look.',
  'Tasks and agents': 'Work modes, assignments, pauses and budgets. A change holds for the very next call.',
  Storage: 'Stored responses, files handed to a company, and the quota.',
  History: 'Events, checkpoints and completions, with bodies reduced to digests.',
  Connections: 'Model keys for generate_image, and what they have cost.',
  MCP: 'The same tools for an MCP client.',
  Health: 'For load balancers and monitoring.',
};

const TOOL_SUMMARIES: Record<string, string> = {
  search_api: 'Find an operation of a host',
  call_api: 'Call an operation; a write is sent at most once',
  save_api_response: 'Store one response as an artifact',
  query_artifact: 'Filter or search an artifact',
  download_artifact: "Install an artifact in the run's workspace",
  generate_image: 'Buy an image; needs a connection and a workspace',
  hire_agent: 'Hire an agent; needs a Paperclip host',
  set_task_monitor: 'Schedule a check of the task; needs a Paperclip host',
};

// Compact, so that a form and its answer fit one screen.
const STYLE = `
  .swagger-ui .topbar, .swagger-ui .request-url { display: none }
  .swagger-ui .info { margin: 24px 0 0 }
  .swagger-ui .scheme-container { padding: 8px 0; margin: 0; box-shadow: none }
  .swagger-ui .opblock-body pre.curl { white-space: pre !important; min-height: 0 }
  .swagger-ui textarea { min-height: 190px }`;

/** Swagger UI at `/docs`, and the document at `/openapi.json`. It is built when first asked for. */
export function serveApiDocs(app: INestApplication): void {
  SwaggerModule.setup('docs', app, () => describe(app), {
    jsonDocumentUrl: 'openapi.json',
    raw: ['json'],
    customSiteTitle: 'Hatchway',
    customCss: STYLE,
    swaggerOptions: {
      tryItOutEnabled: true,
      defaultModelsExpandDepth: -1,
      validatorUrl: null,
      responseInterceptor: adoptRunToken,
    },
  });
}

/** Its source is sent to the browser, so it can use nothing else of this file. */
function adoptRunToken(response: { ok: boolean; url: string; body?: { runToken?: string } }): unknown {
  const token = response.ok && response.url.includes('/admin/v1/runs') && response.body?.runToken;
  if (token) ui.preauthorizeApiKey('runner', token);
  return response;
}

function describe(app: INestApplication): OpenAPIObject {
  const outline = new DocumentBuilder()
    .setTitle('Hatchway')
    .setVersion(VERSION)
    .setDescription(INTRODUCTION)
    .addSecurity('admin', {
      type: 'http',
      scheme: 'bearer',
      description: '`HATCHWAY_ADMIN_TOKEN`, or the file `admin-token` in the data folder.',
    })
    .addSecurity('runner', {
      type: 'http',
      scheme: 'bearer',
      description: 'The `runToken` of a run. Admitting or restarting one on this page fills it in.',
    });
  for (const [name, description] of Object.entries(TAGS)) outline.addTag(name, description);

  const document = withToolPaths(
    SwaggerModule.createDocument(app, outline.build()),
    app.get(ToolRegistry).all(),
  );
  for (const { post } of Object.values(document.paths)) {
    if (post?.operationId) post.summary = TOOL_SUMMARIES[post.operationId] ?? post.summary;
  }
  return document;
}
