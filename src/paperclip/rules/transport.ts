import type { Rule } from '../../../config/index.js';
import { COMPANY, each } from './each.js';

const SIGN_IN = [
  '* /api/auth/**',
  '* /api/cli-auth/**',
  '* /api/**/oauth/**',
  '* /api/**/*login*/**',
  'GET /api/tools/*/callback',
];

const WEB_SOCKETS = {
  [`GET ${COMPANY}/events/ws`]: "Follow a company's live events",
  'GET /api/runner/v1/connect/{runId}': 'Connect a runner to its run',
  'GET /api/environment-custom-image-setup-sessions/{sessionId}/terminal/ws':
    'Open the terminal of an image set-up session',
};

// The document describes almost no response, so nothing shows which of them hold a credential.
const RETURNS_CREDENTIALS = [
  'POST /api/agents/*/keys',
  '* /api/board-api-keys/**',
  '* /api/**/*secrets/**/value',
  `POST ${COMPANY}/export*/**`,

  'POST /api/routines/*/triggers',
  'POST /api/routine-triggers/*/rotate-secret',
  'POST /api/routines/*/revisions/*/restore',

  '* /api/**/invite*/**',
  '* /api/**/join-requests/**',
  '* /api/board-claim/**',

  'POST /api/tool-gateway/sessions',
  'POST /api/tool-gateway/gateways/*/tokens',
  `POST ${COMPANY}/tools/gateways`,
  '* /api/**/*custom-image-setup-sessions/**',

  'POST /api/chat-endpoints/*/setup*',
  'POST /api/chat-endpoints/*/principals/*/link-intent',

  '* /api/agents/me/connections/**',
  '* /api/connection-intents/**',
  `* ${COMPANY}/ai-connections/**`,
  `POST ${COMPANY}/email/connections/**`,
  `POST ${COMPANY}/tools/apps/**`,
  `POST ${COMPANY}/tools/connections/**`,
  'POST /api/**/*connect',
  '* /**/credentials',
  ...SIGN_IN,
];

/** Which routes are not plain REST, and which answers must never be stored. */
export const TRANSPORT_RULES: Rule[] = [
  {
    match: '* /**',
    protocol: "the browser or runtime that it is made for, since it is outside Paperclip's REST API",
  },
  { match: '* /api/**', protocol: false },
  ...each(SIGN_IN, { protocol: 'a browser or the Paperclip command line, because it is part of signing in' }),
  ...each(['* /mcp/**', '* /api/mcp/**', '* /api/**/mcp'], { protocol: 'an MCP client' }),
  ...each(['GET /api/plugins/*/bridge/stream/*', 'POST /api/board/chat/stream'], {
    protocol: 'a server-sent events client',
    declare: false,
  }),
  ...Object.entries(WEB_SOCKETS).map(([match, summary]) => ({
    match,
    summary,
    protocol: 'a WebSocket client',
    declare: true,
  })),
  ...each(RETURNS_CREDENTIALS, { sensitive: true }),
];
