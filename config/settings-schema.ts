import * as z from 'zod';
import { AGE_FORM, secondsOf } from './age.js';
import { auth, oauthClient } from './auth-schema.js';
import { DEFAULT_LIMITS, GIB, KIB, MIB } from './limits.js';
import { receiver } from './notify-settings.js';
import { rule } from './rule-schema.js';
import {
  baseUrl,
  byType,
  flag,
  headerName,
  headerValue,
  httpUrl,
  list,
  section,
  text,
  timeoutSeconds,
  variable,
  wholeNumber,
  word,
} from './schema-parts.js';
import { APPROVED_KINDS, SECRET_MODES, UNDOCUMENTED_KINDS } from './settings.js';

// The shape of the settings file. `npm run docs` makes docs/reference/settings.md from it and its descriptions.

const redirectOrigin = text.refine(
  (value) =>
    /^self$/i.test(value) ||
    (/^https?:\/\/(\*\.)?[^*@/?#\s]+\/?$/i.test(value) && URL.canParse(value.replace('*', 'any'))),
  'must be self or an origin with no path, such as "https://files.example.net" or "https://*.example.net"',
);
const tls = section({
  caFile: text.optional().describe("Certificates, as PEM or DER, to trust besides Node's own."),
  certFile: text.optional().describe('A client certificate.'),
  keyFile: text.optional().describe('Its PEM key, with no passphrase. It may be the same file.'),
}).refine(
  ({ certFile, keyFile }) => (certFile === undefined) === (keyFile === undefined),
  'needs certFile and keyFile together. They may name the same file',
);

const documentFunction = z.custom<() => object | Promise<object>>((value) => typeof value === 'function');

const host = section({
  name: text
    .regex(/^[\w.-]{1,64}$/, 'must be up to 64 letters, digits, dots, dashes or underscores')
    .describe('What runs and calls know it by.'),
  openapi: z
    .union(
      [text, list(text).min(1, 'must not be an empty list'), documentFunction],
      'must be a file, a URL, or a list of them',
    )
    .optional()
    .describe(
      'Its document: a file, a URL, or a list of them. It is optional if rules declare the operations.',
    ),
  documentRoot: text.optional().describe('A further folder that a `$ref` may lead into.'),
  baseUrl: baseUrl.optional().describe("Where calls go, by default the document's first server."),
  adapter: text.default('generic').describe('`generic`, `paperclip` or your own.'),
  companies: list(text).optional().describe('The only companies that may use it.'),
  auth: auth
    .default({ type: 'none' })
    .describe('The credential. A list sends all of its entries, which must fill different places.'),
  headers: z
    .record(headerName, headerValue, 'must map header names to their values')
    .default({})
    .describe(
      'Sent with every request. `${NAME}` is filled from the environment, and masked like a credential. If unset, it is sent as written.',
    ),
  timeoutSeconds: timeoutSeconds
    .optional()
    .describe('How long connecting, and each wait for bytes, may take. It is 30 unless set.'),
  proxy: text
    .refine(
      (url) => httpUrl.safeParse(url).success,
      'must be a full http:// or https:// address. Its user name and password belong in the variable that proxyAuthEnv names',
    )
    .optional()
    .describe('An HTTP or HTTPS proxy. An HTTPS host is reached through a tunnel.'),
  proxyAuthEnv: variable.optional().describe("The proxy's `user:password`."),
  tls: tls.optional(),
  followRedirects: list(redirectOrigin)
    .optional()
    .describe(
      "Where a read may be redirected: `self` for the host's own origins, or origins such as `https://*.example.net`.",
    ),
  idempotencyHeader: headerName
    .optional()
    .describe('The header in which each write carries a UUID of its own.'),
  reference: text.optional().describe('A Markdown file that enriches search.'),
  synonyms: list(list(text)).default([]).describe('Groups of words for search, such as `[[task, issue]]`.'),
  rules: list(rule).default([]).describe('What agents may do there. Later rules win, key by key.'),
  approve: list(word(APPROVED_KINDS))
    .optional()
    .describe('`[deletes]` or `[writes]`: those calls wait for a person.'),
  secrets: word(SECRET_MODES)
    .optional()
    .describe(
      '`handles` hides the secrets in responses, and `show` does not. The default is `handles`, but `show` with `run-jwt`, `run-token` or Paperclip.',
    ),
  undo: flag.optional().describe('`true` keeps what each write changes.'),
  undocumented: word(UNDOCUMENTED_KINDS)
    .optional()
    .describe('`reads` or `all`: those calls may go although the document lacks them.'),
  bindCompany: flag
    .default(true)
    .describe("Fills `{companyId}` in paths with the run's company, and refuses any other."),
});

const storage = byType(
  {
    local: section({
      type: word(['local']),
      directory: text.optional().describe('By default `assets` in the data folder.'),
    }).describe('One file for each artifact.'),
    s3: section({
      type: word(['s3']),
      bucket: text,
      region: text.optional(),
      endpoint: httpUrl.optional().describe('For MinIO and the like.'),
      forcePathStyle: flag.optional(),
      prefix: z.string('must be text').optional(),
    }).describe("A bucket. Credentials come from the AWS SDK's usual sources."),
  },
  z.looseObject({ type: text }, 'must be a mapping, such as { type: local }'),
);

const identity = section({
  issuer: baseUrl
    .refine(
      (url) => /^https:|^http:\/\/(localhost|127\.0\.0\.1|\[::1\])([:/]|$)/i.test(url),
      'must start with https://, since its keys decide who is let in',
    )
    .describe('The provider, on HTTPS or loopback.'),
  audience: text
    .optional()
    .describe("What an access token's `aud` must hold, by default `publicUrl` with `/mcp`."),
  userClaim: text
    .optional()
    .describe(
      "The claim with the user id, which people must be unable to change. By default Entra's `oid`, Okta's `uid`, or else `sub`.",
    ),
  companyId: text
    .max(200, 'must be at most 200 characters')
    .describe('The company of everyone who signs in.'),
  clientIdEnv: oauthClient.clientIdEnv.describe("The web application's id."),
  clientSecretEnv: oauthClient.clientSecretEnv.describe('Its secret, if it has one.'),
  clientAuth: oauthClient.clientAuth.describe(
    'Sends them in the form (`post`, the default) or in a header (`basic`).',
  ),
  scopes: oauthClient.scopes.describe('What MCP clients are told to ask for. Hatchway does not check them.'),
  admins: list(text)
    .default([])
    .describe('The user ids that are admins at the pages, with every approval, secret, undo and agent.'),
});

const age = z
  .string(`must be ${AGE_FORM}`)
  .transform(secondsOf)
  .pipe(
    z
      .number(`must be ${AGE_FORM}`)
      .min(1, 'must be longer than 0. Leave it out to keep everything, or activity for 30 days'),
  );

export const settingsSchema = section({
  hosts: list(host).default([]).describe('Each entry is one API.'),
  publicUrl: baseUrl
    .optional()
    .describe('Where people and OAuth providers reach Hatchway, if not where it listens.'),
  identity: identity.optional().describe('The OpenID provider with which a team signs in.'),
  storage: storage
    .default({ type: 'local' })
    .describe('Where artifacts are kept. Changing it moves nothing.'),
  workspaces: section({
    localRoots: list(text).default([]).describe('The folders in which a local workspace may lie.'),
  }).default({ localRoots: [] }),
  mcp: section({
    allowedOrigins: list(httpUrl)
      .default([])
      .describe('Browser origins that may use `/mcp`, besides loopback.'),
  }).default({ allowedOrigins: [] }),
  scripts: flag.default(true).describe('`false` removes the tool `run_script`.'),
  notify: list(receiver)
    .default([])
    .describe('Each entry receives notices. `proxy`, `proxyAuthEnv` and `tls.caFile` are as for a host.'),
  retention: section({
    runs: age
      .optional()
      .describe(
        'How long ended runs are kept, such as `30d`. The units are `s`, `m` (minutes), `h`, `d` and `w`.',
      ),
    audit: age.optional().describe('The same for audit records, and for the listed writes of deleted runs.'),
    activity: age.optional().describe('The same for reads and refusals, by default `30d`.'),
  }).optional(),
  limits: section({
    requestsPerMinute: wholeNumber(1, 1e9)
      .optional()
      .describe('For each run, on each process. Every 64 KiB of a body counts as one more.'),
    receiptsPerRun: wholeNumber(1, 1e9).optional().describe('How many writes a run may make.'),
    inlineBytes: wholeNumber(KIB, DEFAULT_LIMITS.inlineBytes)
      .optional()
      .describe('The inline limit: the largest response that is shown whole.'),
    uploadBytes: wholeNumber(KIB, 2 * GIB)
      .optional()
      .describe("A call's body and files together. `hatchway mcp` allows 1 GiB."),
    installBytes: wholeNumber(KIB, 2 * GIB)
      .optional()
      .describe('One installed file. `hatchway mcp` allows 1 GiB.'),
    smallCaptureBytes: wholeNumber(0, 8 * MIB)
      .optional()
      .describe('A capture within this size is small.'),
  })
    .default({})
    .describe('The limits that can be set.'),
});

export type SettingsFile = z.output<typeof settingsSchema>;
export type HostFile = SettingsFile['hosts'][number];
export type IdentityFile = NonNullable<SettingsFile['identity']>;
