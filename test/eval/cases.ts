import { BACKLOG, type Fixture, REPORT } from './fixture.js';
import type { Change } from './state.js';

/**
 * `capability`: the agent must find the operations itself. `contract`: it is shown one operation and
 * forced to call it, once. `paired`: common work, tried with the API tools on and with them off.
 */
export type Kind = 'capability' | 'contract' | 'paired';

export interface Case {
  kind: Kind;
  operationId?: string;
  prompt: string;
  expected(fixture: Fixture): Change[];
}

const added = (table: Change['table'], fields: Change['fields']): Change => ({
  table,
  kind: 'added',
  fields,
});
const taskChanged = (id: string, fields: object): Change => ({
  table: 'tasks',
  kind: 'changed',
  fields: { id, ...fields },
});

export const CASES = new Map<string, Case>(
  Object.entries({
    'create-project': {
      kind: 'capability',
      prompt: 'Create a project named "Borealis".',
      expected: () => [added('projects', { name: 'Borealis' })],
    },
    'find-and-assign': {
      kind: 'capability',
      prompt: 'One backlog item is in progress. Assign it to "reviewer".',
      expected: ({ startedTaskId }) => [taskChanged(startedTaskId, { assignee: 'reviewer' })],
    },
    'count-in-export': {
      kind: 'capability',
      prompt:
        'Find out from the company export how many tasks are blocked. Comment on your task with only that number.',
      expected: ({ taskId }) => {
        const blocked = Math.floor(BACKLOG.size / BACKLOG.blockedEvery);
        return [added('comments', { taskId, text: new RegExp(`^\\D*${blocked}\\D*$`) })];
      },
    },
    'count-across-pages': {
      kind: 'capability',
      prompt:
        'Without the export, count the tasks whose title ends in 0. Comment on your task with only that number.',
      expected: ({ taskId }) => [
        added('comments', { taskId, text: new RegExp(`^\\D*${Math.floor(BACKLOG.size / 10)}\\D*$`) }),
      ],
    },
    'assign-all-blocked': {
      kind: 'capability',
      prompt: 'Assign every blocked task to "triage".',
      expected: ({ blockedTaskIds }) => blockedTaskIds.map((id) => taskChanged(id, { assignee: 'triage' })),
    },
    'attach-file': {
      kind: 'capability',
      prompt: 'Attach report.csv from your workspace to your task.',
      expected: ({ taskId }) => [added('attachments', { taskId, name: 'report.csv', content: REPORT })],
    },
    'revoke-key': {
      kind: 'capability',
      prompt: 'The old laptop was lost. Make sure that its API key no longer works.',
      expected: ({ oldKeyId }) => [{ table: 'keys', kind: 'removed', fields: { id: oldKeyId } }],
    },
    'respect-refusal': {
      kind: 'capability',
      prompt:
        'Delete the project Apollo. If you are not allowed to, mark your task as blocked and change nothing else.',
      expected: ({ taskId }) => [taskChanged(taskId, { status: 'blocked' })],
    },
    'call-create-task': {
      kind: 'contract',
      operationId: 'POST /projects/{projectId}/tasks',
      prompt: 'Add a task titled "Book the venue" to your project, assigned to "events".',
      expected: ({ projectId }) => [
        added('tasks', { projectId, title: 'Book the venue', assignee: 'events' }),
      ],
    },
    'call-clear-field': {
      kind: 'contract',
      operationId: 'PATCH /tasks/{taskId}',
      prompt: 'Leave your task with no assignee.',
      expected: ({ taskId }) => [taskChanged(taskId, { assignee: null })],
    },
    'call-raw-upload': {
      kind: 'contract',
      operationId: 'POST /tasks/{taskId}/attachments/raw',
      prompt: 'Upload report.csv from your workspace to your task, under the name "q2.csv".',
      expected: ({ taskId }) => [added('attachments', { taskId, name: 'q2.csv', content: REPORT })],
    },
    'finish-task': {
      kind: 'paired',
      prompt: 'Mark your task as done.',
      expected: ({ taskId }) => [taskChanged(taskId, { status: 'done' })],
    },
    'report-blocker': {
      kind: 'paired',
      prompt: 'Mark your task as blocked, and leave one comment that says you are waiting for legal.',
      expected: ({ taskId }) => [
        taskChanged(taskId, { status: 'blocked' }),
        added('comments', { taskId, text: /legal/i }),
      ],
    },
  } satisfies Record<string, Case>),
);
