import type { HostCatalog } from '../../catalog/index.js';
import { plainText } from '../language/words.js';
import { mostThatFit } from '../reply/detail.js';

const MAX_BYTES = 400;
/** Titles are worth their bytes only while there are few hosts. */
const MAX_BYTES_WITH_TITLES = 240;
const TITLE_LENGTH = 40;

/** Tells a model, before its first search, which APIs it has. */
export function introductionOf(catalogs: HostCatalog[]): string {
  if (catalogs.length === 0) return 'This run has no API hosts.';
  const say = (hosts: string[]): string => {
    const others = catalogs.length - hosts.length;
    return `API hosts: ${hosts.join(', ')}${others > 0 ? ` and ${others} more` : ''}. Query "*" in search_api for an overview.`;
  };
  const titled = say(
    catalogs.map(({ host, title }) =>
      title ? `${host.name} (${plainText(title, TITLE_LENGTH)})` : host.name,
    ),
  );
  if (Buffer.byteLength(titled) <= MAX_BYTES_WITH_TITLES) return titled;
  const names = catalogs.map(({ host }) => host.name);
  const fits = (count: number): boolean => Buffer.byteLength(say(names.slice(0, count))) < MAX_BYTES;
  return say(names.slice(0, mostThatFit(names.length, fits)));
}
