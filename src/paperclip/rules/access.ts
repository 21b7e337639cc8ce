import type { Rule } from '../../../config/index.js';
import { COMPANY, each } from './each.js';

// The document offers these to agents, and the server refuses them. Like the document's word, this is only advice.
const BOARD_ONLY = [
  'POST /api/approvals/*/approve',
  'POST /api/approvals/*/reject',
  'POST /api/approvals/*/request-revision',

  'DELETE /api/agents/{id}',
  'POST /api/agents/{id}/approve',
  'POST /api/agents/{id}/pause',
  'POST /api/agents/{id}/terminate',
  'POST /api/agents/{id}/clear-error',
  'PATCH /api/agents/{agentId}/budgets',
  '* /api/agents/{id}/keys/**',
  '* /api/agents/{id}/runtime-state/**',
  'GET /api/agents/{id}/task-sessions',
  'POST /api/heartbeat-runs/*/cancel',
  'GET /api/heartbeat-runs/*/provider-trace/**',
  `GET ${COMPANY}/provider-traces`,

  'POST /api/issues/*/interactions/*/cancel',
  'POST /api/issues/*/documents/*/lock',
  'POST /api/issues/*/documents/*/unlock',
  'POST /api/issues/*/stalled-review-decision',
  'POST /api/issues/*/scheduled-retry/retry-now',
  'POST /api/issues/*/admin/force-release',
  '* /api/issues/*/read',
  '* /api/issues/*/tree-*/**',
  '* /api/issues/*/feedback-*',
  'GET /api/feedback-traces/**',
  `GET ${COMPANY}/feedback-traces`,

  `PATCH ${COMPANY}/budgets`,
  `POST ${COMPANY}/budgets/policies`,
  `POST ${COMPANY}/budget-incidents/*/resolve`,
  `POST ${COMPANY}/finance-events`,

  `* ${COMPANY}/secrets`,
  `* ${COMPANY}/secret-proposals/**`,
  `GET ${COMPANY}/secret-providers`,
  '* /api/secrets/**',

  'POST /api/decisions/*/decide',
  'POST /api/decisions/*/dismiss',
  `GET ${COMPANY}/decision-training/**`,
  `GET ${COMPANY}/attention`,
  `GET ${COMPANY}/audit/*`,
  `POST ${COMPANY}/activity`,
  `GET ${COMPANY}/environments`,
  `GET ${COMPANY}/users/me/inbox-agent-policy`,
  `* ${COMPANY}/inbox-dismissals`,
  'GET /api/**/sidebar-preferences/me',
  'GET /api/adapters',
];

// And these the other way round.
const OPEN_TO_AGENTS = ['POST /api/issues/*/interactions/*/withdraw', `GET ${COMPANY}/user-directory`];

const RESOLUTIONS = ['accept', 'reject', 'respond'].map(
  (verb) => `POST /api/issues/*/interactions/*/${verb}`,
);

const CEO_ONLY = [
  `PATCH ${COMPANY}`,
  `PATCH ${COMPANY}/branding`,
  `* ${COMPANY}/export*/**`,
  'PATCH /api/agents/{id}/permissions',
];

/** Who may call what, and in which work modes. */
export const ACCESS_RULES: Rule[] = [
  ...each(BOARD_ONLY, { authorization: 'board' }),
  ...each(OPEN_TO_AGENTS, { authorization: 'board_or_agent' }),
  ...each(RESOLUTIONS, { authorization: "board_or_agent (as the interaction's resolverPolicy allows)" }),
  ...each(CEO_ONLY, { authorization: 'board_or_agent (only an agent with the role ceo)' }),
  // Only later builds have these two routes.
  { match: 'PUT /api/issues/{id}/title', modes: ['ask', 'planning'], taskParam: 'id' },
  {
    match: 'POST /api/issues/{id}/interactions/*/resolve-from-comment',
    modes: ['planning'],
    taskParam: 'id',
  },
];
