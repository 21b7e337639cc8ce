import * as z from 'zod';
import { DEFAULT_LIMITS } from '../../../config/limits.js';
import { settingsSchema } from '../../../config/settings-schema.js';
import { amountOf, fixedLimits } from './limits.js';

const INTRODUCTION = `# Settings

<!-- Made from config by "npm run docs". -->

The settings file is YAML or JSON in UTF-8, of up to 1 MiB. Keys may be in any letter case, and an unknown or bad one stops the
start. Paths are relative to the file. It holds no secrets: a key that ends in \`Env\` names the variable that holds one.
`;

/** A test compares these names with those that config reads. */
export const VARIABLES = {
  'HOST, PORT': 'Where to listen, by default `127.0.0.1` and 3000.',
  HATCHWAY_CONFIG: 'The settings file, in place of `--config`.',
  HATCHWAY_DATA_DIR:
    "The data folder, with the embedded database, generated secrets and artifacts. By default the user's state folder, and for root `/var/lib/hatchway`.",
  DATABASE_URL: 'An outside PostgreSQL. With it, the next two must be set.',
  HATCHWAY_ADMIN_TOKEN: 'Opens the admin routes. By default the file `admin-token` in the data folder.',
  HATCHWAY_SECRET_KEY:
    '32 bytes as hex or base64, which open all that is sealed. By default the file `secret-key`.',
  HATCHWAY_PREVIOUS_SECRET_KEY: 'The old key, for `hatchway rotate-key`.',
  HATCHWAY_LOG_LEVEL: '`debug`, `info` (the default), `warn`, `error` or `silent`.',
  PAPERCLIP_RUNNER_API_TOOLS_ENABLED:
    'If it is set, any value but `true` switches off every built-in tool except `generate_image` and `set_task_monitor`.',
  PAPERCLIP_RUNNER_API_TOOLS_COMPANY_IDS:
    'The only companies that get those tools, with commas. Empty allows none.',
  PAPERCLIP_RUNNER_API_COMPANY_CAPTURE_MAX_BYTES: `A company's quota for snapshots, at least 1 GiB. Otherwise it is ${amountOf('companyCaptureBytes')}.`,
  PAPERCLIP_ATTACHMENT_MAX_BYTES: `The largest attachment, by default ${amountOf('attachmentBytes')}.`,
};

/** A section with no more keys than this is listed under its parent. */
const FEW_KEYS = 3;

/** One key of the settings, without the wrappers of its schema. */
interface Setting {
  description?: string;
  fallback?: unknown;
  range?: [number, number];
  keys?: Record<string, z.ZodType>;
  variants?: Record<string, z.ZodType>;
}

export function settingsPage(): string {
  const variables = Object.entries(VARIABLES).map(
    ([names, meaning]) => `- ${names.replace(/\w+/g, '`$&`')}: ${meaning}\n`,
  );
  return [
    ...sectionsOf(INTRODUCTION, [], settingOf(settingsSchema)),
    `## Environment\n\n${variables.join('')}`,
    `## Fixed limits\n\n${fixedLimits()}`,
  ].join('\n');
}

/** The list of a section's keys, and then each large section inside it. */
function sectionsOf(opening: string, path: string[], { keys, variants }: Setting): string[] {
  if (variants) return [opening, variantLines(variants)];
  const settings = Object.entries(keys!).map(([key, schema]) => [key, settingOf(schema)] as const);
  const isLarge = (one: Setting) => one.variants || Object.keys(one.keys ?? {}).length > FEW_KEYS;
  const lines = settings.flatMap(([key, setting]) => {
    if (!setting.keys || isLarge(setting)) return lineOf(key, setting);
    return Object.entries(setting.keys).map(([inner, schema]) =>
      lineOf(`${key}.${inner}`, settingOf(schema)),
    );
  });
  const inner = settings
    .filter(([, setting]) => isLarge(setting))
    .flatMap(([key, setting]) => sectionsOf(`## \`${[...path, key].join('.')}\`\n`, [...path, key], setting));
  return [opening, lines.join(''), ...inner];
}

function variantLines(variants: Record<string, z.ZodType>): string {
  const described = new Map<string, string>();
  const lines = Object.entries(variants).map(([type, schema]) => {
    const { description, keys } = settingOf(schema);
    const others = Object.entries(keys!).filter(([key]) => key !== 'type');
    for (const [key, inner] of others) described.set(key, lineOf(key, settingOf(inner)));
    const names = others.map(([key]) => `\`${key}\``).join(', ');
    return `- \`type: ${type}\`${names && ` (${names})`}: ${description}\n`;
  });
  return [...lines, ...described.values()].join('');
}

/** A key with no description gets no line. Its section's description has to name it, which a test checks. */
function lineOf(key: string, { description, fallback, range }: Setting): string {
  if (description === undefined) return '';
  const notes = [description];
  const isLimit = key in DEFAULT_LIMITS;
  const amount = (value: number) => (isLimit ? amountOf(key, value) : value);
  if (isLimit) notes.push(`Default ${amountOf(key)}.`);
  // A billion stands for no bound.
  if (range && range[1] !== 1e9) notes.push(`From ${amount(range[0])} to ${amount(range[1])}.`);
  if (['string', 'boolean'].includes(typeof fallback)) notes.push(`Default \`${fallback}\`.`);
  return `- \`${key}\`: ${notes.join(' ')}\n`;
}

/** Unwraps what `optional`, `default`, `list` and `section` have put around a schema. The outermost description counts. */
function settingOf(schema: z.ZodType): Setting {
  const { description, variants, holds } = (schema.meta() ?? {}) as Setting & { holds?: z.ZodType };
  const { def } = schema as unknown as { def: Record<string, z.ZodType | undefined> };
  const inner = holds ?? def.innerType ?? def.element ?? def.out;
  const own: Setting = {
    description,
    variants,
    fallback: def.defaultValue,
    keys: def.shape as Setting['keys'],
    range: schema instanceof z.ZodNumber && schema.isInt ? [schema.minValue!, schema.maxValue!] : undefined,
  };
  const given = Object.entries(own).filter(([, value]) => value !== undefined);
  return { ...(inner && settingOf(inner)), ...Object.fromEntries(given) };
}

/** Every key that the schema takes, at any depth. */
export function keysOf(schema: z.ZodType = settingsSchema): string[] {
  const { keys = {}, variants = {} } = settingOf(schema);
  return [
    ...Object.keys(keys),
    ...[...Object.values(keys), ...Object.values(variants)].flatMap((one) => keysOf(one)),
  ];
}
