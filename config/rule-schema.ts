import * as z from 'zod';
import { errorWhen } from './error-when.js';
import {
  baseUrl,
  flag,
  headerName,
  list,
  mapping,
  parseWithin,
  section,
  text,
  timeoutSeconds,
  word,
} from './schema-parts.js';
import { SECRET_MODES, WORK_MODES } from './settings.js';

// The shape of one of a host's `rules`.

const pagingRule = section({
  cursor: text
    .optional()
    .describe(
      'The parameter or body field that takes a cursor. Write a field that the document lacks as `body.NAME`.',
    ),
  offset: text.optional().describe('Or the one that takes an offset.'),
  page: text.optional().describe('Or a page number.'),
  lastId: text.optional().describe("Or the last item's id."),
  idField: text.optional().describe('The field with that id, by default `id`.'),
  first: z.literal([0, 1], 'must be 0 or 1').optional().describe('The first offset or page number: 0 or 1.'),
  next: text
    .optional()
    .describe(
      "The response's dotted field, or `header.NAME`, with the next cursor or address. To send it back in a header, add `headerParams`.",
    ),
  items: text.optional().describe('The field with the items.'),
  hasMore: text.optional().describe('The field that says whether more follow.'),
  total: text.optional().describe('The count of items.'),
  totalPages: text.optional().describe('The count of pages.'),
});
const paging = z
  .unknown()
  .transform((input, context) =>
    input === false ? input : (parseWithin(context, pagingRule, input) as z.output<typeof pagingRule>),
  )
  .meta({ holds: pagingRule });

const WHEN_KEY = /^(agent|user|(path|query|header|body)\..+)$/s;

/** The keys of a rule that can depend on a call's values. */
export const CALL_KEYS = [
  'deny',
  'approval',
  'sensitive',
  'redact',
  'secrets',
  'secret',
  'acceptSecrets',
  'errorWhen',
  'modes',
] as const;
/** All the keys that a rule on values may have. */
export const KEYS_FOR_VALUES: readonly string[] = [
  'match',
  'when',
  'optional',
  ...CALL_KEYS,
  'taskParam',
  'note',
];

const ruleValue = z.union([z.string(), z.number(), z.boolean(), z.null()]);

const when = z
  .record(
    z.string(),
    z.union(
      [ruleValue, z.array(ruleValue).min(1)],
      'must be text, a number, true, false or null, or a list of them',
    ),
    'must be a mapping, such as { query.sudo: "*" }',
  )
  .transform((entries, context) => {
    const known = Object.entries(entries).map(
      ([key, value]) => [key.trim().replace(/^[^.]*/, (place) => place.toLowerCase()), value] as const,
    );
    const [unknown] = known.find(([key]) => !WHEN_KEY.test(key)) ?? [];
    if (unknown !== undefined || known.length === 0) {
      const fault = unknown === undefined ? 'is empty' : `has the unknown key "${unknown}"`;
      context.addIssue(`${fault}. Use path.NAME, query.NAME, header.NAME, body.FIELD, agent or user`);
    }
    return Object.fromEntries(known);
  });

export const rule = section({
  match: text
    .trim()
    .regex(/^(\*|[a-z-]+)\s+\/\S*$/i, 'must be a method (or *) and a path, such as "POST /agents/*/keys"')
    .describe('A method and a path, such as `DELETE /projects/**`.'),
  when: when
    .optional()
    .describe(
      'Narrows the rule to certain values, agents or users. Such a rule, like one with a value in its path, takes only the keys from `optional` to `note`.',
    ),
  optional: flag.optional().describe('The rule may match nothing.'),
  deny: flag.optional().describe('Refuses the call.'),
  approval: flag.optional().describe('Holds the call for a person.'),
  redact: list(text).optional().describe('Dotted fields of the response to hide.'),
  sensitive: flag
    .optional()
    .describe(
      'The response holds credentials, so it is never stored. This is guessed from top-level fields such as `token` and `password`.',
    ),
  secrets: word(SECRET_MODES).optional().describe('As for the host.'),
  secret: list(text).optional().describe('Dotted fields of the response that are secrets too.'),
  acceptSecrets: list(text)
    .optional()
    .describe('The hosts whose secrets may be sent here without an approval.'),
  errorWhen: errorWhen.optional().describe('More shapes of an error in a 2xx answer, or `false` for none.'),
  modes: list(word(WORK_MODES)).optional().describe('The work modes that allow this write.'),
  taskParam: text
    .optional()
    .describe("In `ask` and `planning`, `modes` holds only if this path parameter is the run's task."),
  note: text.optional().describe('Text that search shows with the operation.'),
  destructive: flag.optional().describe('Corrects the guess at what `approve: [deletes]` holds.'),
  protocol: z
    .union([flag, text], 'must be true, false or the name of the client it needs')
    .optional()
    .describe(
      'It is a stream or a sign-in, which cannot be called. This is guessed from the document. A string names the client that it needs.',
    ),
  declare: flag.optional().describe('Adds the operation, if the document lacks it.'),
  read: flag.optional().describe('`true` makes a POST a read, and `false` makes a GET a write.'),
  baseUrl: baseUrl.optional().describe("Where these operations are sent, with the host's credential."),
  headerParams: list(headerName).optional().describe('More headers that the agent may set.'),
  paging: paging
    .optional()
    .describe(
      'How a list pages, where that is not recognised. `false` means that one response is the whole list.',
    ),
  timeoutSeconds: timeoutSeconds.optional().describe("Replaces the host's."),
  summary: text.optional().describe('Replaces the summary in search.'),
  authorization: text.optional().describe('Who may call it, as search shows.'),
  parameters: list(mapping).optional().describe("OpenAPI parameters that add to or replace the document's."),
  requestBody: mapping.optional().describe("An OpenAPI body that replaces the document's."),
}).superRefine((given, context) => {
  const [fixed] =
    Object.entries(given).find(([key, value]) => value !== undefined && !KEYS_FOR_VALUES.includes(key)) ?? [];
  if (given.when && fixed)
    context.addIssue(`has "${fixed}", which cannot depend on "when". Give that key a rule of its own`);
  if (given.destructive && given.read)
    context.addIssue('has "destructive" and "read", but a destructive operation is a write. Keep one');
});
