import type { SwaggerCustomOptions } from '@nestjs/swagger';

// The source of each function here is sent to the browser, so none can use anything else of this file.

/** Swagger UI itself. */
declare const ui: {
  preauthorizeApiKey(scheme: string, token: string): void;
};

// Compact, so that a form and its answer fit one screen.
const STYLE = `
  .swagger-ui .topbar, .swagger-ui .request-url, .swagger-ui .col_header.response-col_links,
  .swagger-ui td.response-col_links, .swagger-ui .info .link { display: none }
  .swagger-ui .info { margin: 24px 0 0 }
  .swagger-ui .scheme-container { padding: 8px 0; margin: 0; box-shadow: none }
  .swagger-ui .opblock-body pre.curl { white-space: pre !important; min-height: 0 }
  .swagger-ui textarea { min-height: 190px }
  .swagger-ui tr.response:not([data-code^="2"])[data-code] :is(.response-controls, .model-example) { display: none }`;

// Swagger UI opens every link in a new tab, which would have no tokens.
const OPEN_ROUTES_IN_PLACE = `
  document.addEventListener('click', (event) => {
    const link = event.target.closest('.renderedMarkdown a[href^="#/"], .markdown a[href^="#/"]');
    if (!link) return;
    event.preventDefault();
    const [, tag, route] = link.getAttribute('href').split('/').map(decodeURIComponent);
    ui.layoutActions.show(['operations-tag', tag], true);
    ui.layoutActions.show(['operations', tag, route], true);
    const id = ['operations', tag, route].join('-').replace(/\\s/g, '_');
    requestAnimationFrame(() => document.getElementById(id)?.scrollIntoView());
  });`;

export const SWAGGER_PAGE: SwaggerCustomOptions = {
  customSiteTitle: 'Hatchway',
  customCss: STYLE,
  customJsStr: OPEN_ROUTES_IN_PLACE,
  swaggerOptions: {
    tryItOutEnabled: true,
    defaultModelsExpandDepth: -1,
    validatorUrl: null,
    requestInterceptor: keepDownloadsAsBytes,
    responseInterceptor: adoptRunToken,
  },
};

/** Swagger UI decodes whatever has a text type as UTF-8, which changes a Latin-1 file and drops a BOM. */
function keepDownloadsAsBytes(request: { userFetch?: typeof fetch }): unknown {
  request.userFetch = (url, options) =>
    fetch(url, options).then((response) =>
      response.headers.has('content-disposition')
        ? Object.assign(response, { text: response.blob })
        : response,
    );
  return request;
}

function adoptRunToken(response: { ok: boolean; url: string; body?: { runToken?: string } }): unknown {
  const token = response.ok && response.url.includes('/admin/v1/runs') && response.body?.runToken;
  if (token) ui.preauthorizeApiKey('runner', token);
  return response;
}
