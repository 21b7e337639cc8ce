import type { HostCatalog } from '../host-catalog.js';

/** One host as this process serves it. It is replaced, never changed. */
export interface ServedHost {
  key: string;
  catalog: HostCatalog;
  /** The last reload that this process has followed, or tried to. */
  reloads: number;
  /** Why it could not follow that one. */
  reloadFault?: string;
  /** Present while the document has not been read afresh. */
  retry?: { attempts: number; at: number };
}

const SHOWN_WARNINGS = 20;

/** What the log and the list of hosts say of a catalog's faults. */
export function shownWarnings({ errors, warnings }: HostCatalog): string[] {
  const faults = [...errors, ...warnings];
  const more =
    faults.length > SHOWN_WARNINGS ? [`"hatchway catalog check" lists all ${faults.length} warnings.`] : [];
  return [...faults.slice(0, SHOWN_WARNINGS), ...more];
}
