import type { Digests } from '../receipts/index.js';
import type { WritesOfJobs } from './decisions.js';
import type { JobWrite } from './earlier-calls.js';

/** A write that a job asks for. */
export interface AskedWrite {
  host: string;
  /** Method, path and query. */
  target: string;
  digests: Digests;
  /** The digest of its arguments, as a step of that run would have it. */
  stepDigestIn(runId: string): string;
}

/** For each fact of {@link WritesOfJobs}, the write that makes it true. */
export type Matches = Record<keyof WritesOfJobs, JobWrite | undefined>;

const REPLACES = /^(PUT|PATCH) /;

/** The writes of earlier jobs that a job has not asked for again. Each stands in for one write, in their order. */
export class Precedents {
  private readonly byDigest = new Map<string | null, Set<JobWrite>>();
  private readonly byUrl = new Map<string, Set<JobWrite>>();
  /** The completed ones, which are left. */
  readonly unasked = new Set<JobWrite>();

  constructor(writes: JobWrite[]) {
    for (const write of writes) {
      addTo(this.byDigest, write.writeDigest, write);
      addTo(this.byUrl, urlOf(write), write);
      if (write.outcome === 'completed') this.unasked.add(write);
    }
  }

  match(asked: AskedWrite): Matches {
    const same = this.byDigest.get(asked.digests.current!);
    // Of a write that was stored without its bytes' digest, the same arguments are the proof.
    const hasSameBytes = ({ exactDigest, stepDigest, runId }: JobWrite): boolean =>
      exactDigest === null ? stepDigest === asked.stepDigestIn(runId) : exactDigest === asked.digests.exact;
    const mayHaveChanged = ({ outcome, target }: JobWrite): boolean =>
      outcome === 'completed' || (outcome === 'unknown' && REPLACES.test(target));
    const toTheSameUrl = first(this.byUrl.get(urlOf(asked)), mayHaveChanged);
    return {
      completedTheSame: first(same, isCompleted),
      completedTheSameBytes: first(same, (write) => isCompleted(write) && hasSameBytes(write)),
      triedTheSameBytes: first(same, (write) => !isCompleted(write) && hasSameBytes(write)),
      wroteToTheSameUrl: toTheSameUrl,
      changedTheSameThing: REPLACES.test(asked.target) ? toTheSameUrl : undefined,
    };
  }

  /** The completed write with this digest, and with that one of its bytes if it is given. */
  find(writeDigest: string, exactDigest?: string): JobWrite | undefined {
    return first(
      this.byDigest.get(writeDigest),
      (write) => isCompleted(write) && (exactDigest === undefined || write.exactDigest === exactDigest),
    );
  }

  remove(write: JobWrite): void {
    this.byDigest.get(write.writeDigest)?.delete(write);
    this.byUrl.get(urlOf(write))?.delete(write);
    this.unasked.delete(write);
  }
}

function isCompleted({ outcome }: JobWrite): boolean {
  return outcome === 'completed';
}

/** Neither the order of a query's names nor its escapes make another URL. */
function urlOf({ host, target }: { host: string | null; target: string }): string {
  const [address, query] = target.split(/\?(.*)/s);
  const pairs = new URLSearchParams(query);
  pairs.sort();
  return JSON.stringify([host, address, String(pairs)]);
}

function addTo<Key>(index: Map<Key, Set<JobWrite>>, key: Key, write: JobWrite): void {
  index.set(key, (index.get(key) ?? new Set()).add(write));
}

function first(writes: Set<JobWrite> | undefined, test: (write: JobWrite) => boolean): JobWrite | undefined {
  for (const write of writes ?? []) if (test(write)) return write;
  return undefined;
}
