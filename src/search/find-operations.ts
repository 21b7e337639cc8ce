import type { WorkMode } from '../../config/index.js';
import {
  ASSET_CONTENT_OPERATION,
  ASSET_CONTENT_OPERATION_ID,
  type HostCatalog,
  type Operation,
} from '../catalog/index.js';
import { WEIGHTS } from './ranking/weights.js';
import { indexOf } from './derived.js';
import { lookUp } from './look-up.js';

const AHEAD_OF_PROTOCOL = 3;

export interface Found {
  /** Best first. */
  operations: Operation[];
  /** The query named them, by id or by path. */
  isExact: boolean;
  /** The best match of all, when the run cannot call it and it therefore stands lower. */
  outranked?: Operation;
  /** The best match of all is one that the rules deny. */
  isBestDenied: boolean;
  /** Nothing that is listed matches well. */
  isWeak: boolean;
}

/** Answers a query over some hosts, for a run that `restricting` modes keep from writing. */
export function findOperations(
  catalogs: HostCatalog[],
  text: string,
  restricting: readonly WorkMode[] = [],
): Found {
  const isCallable = ({ rules }: Operation): boolean =>
    !rules.protocol && restricting.every((mode) => rules.allowedModes.includes(mode));
  const named = lookUp(catalogs, text);
  const ranked = named.length > 0 ? named : rank(catalogs, text);
  const callable = ranked.filter(isCallable);
  // A protocol route says which client it needs, and weaker matches must not bury that.
  const ahead =
    named.length === 0 && ranked[0]?.rules.protocol ? callable.slice(0, AHEAD_OF_PROTOCOL) : callable;
  const operations = [...ahead, ...ranked.filter((operation) => !isCallable(operation))];
  const outranked = ranked[0] === operations[0] ? undefined : ranked[0];
  return {
    operations,
    isExact: named.length > 0,
    outranked,
    isBestDenied: false,
    isWeak: operations.length === 0,
  };
}

function rank(catalogs: HostCatalog[], text: string): Operation[] {
  const matches = catalogs.flatMap((catalog) => {
    const { host } = catalog;
    const found = indexOf(catalog).match(text);
    for (const match of found) {
      const { authorization } = match.operation.docs;
      if (authorization && host.adapter.excludesAgents?.(authorization)) match.score *= WEIGHTS.notForAgents;
    }
    return found;
  });
  const floor = WEIGHTS.relevant * matches.reduce((most, { score }) => Math.max(most, score), 0);
  const relevant = matches.filter(({ score }) => score >= floor).sort((a, b) => b.score - a.score);
  // Each index holds Hatchway's own operation, unless its host has one of that id.
  const operations = new Set(relevant.map(({ operation }) => operation));
  if (catalogs.some(({ byId }) => byId.get(ASSET_CONTENT_OPERATION_ID)?.rules.deny === false)) {
    operations.delete(ASSET_CONTENT_OPERATION);
  }
  return [...operations];
}
