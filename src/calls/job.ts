import type { Problem } from '../errors/index.js';
import type { JsonObject } from '../json/index.js';
import {
  type DeliveryMarks,
  type Effect,
  pathOf,
  type ReceiptLookup,
  type ReceiptSealer,
  type WriteDigests,
} from '../receipts/index.js';
import type { CallRow } from './call-row.js';
import type { CallRows } from './call-rows.js';
import type { Call } from './call.js';
import { type NewCall, onWriteOfJob } from './decisions.js';
import { deliverWith } from './delivery.js';
import type { EarlierCalls, JobWrite } from './earlier-calls.js';
import type { HeldCall } from './held-call.js';
import type { JobIds } from './job-ids.js';
import { Precedents } from './precedents.js';
import { mayRepeat, scriptConflict } from './refusals.js';
import type { Steps } from './steps.js';

export interface JobServices {
  digests: WriteDigests;
  earlier: EarlierCalls;
  ids: JobIds;
  lookup: ReceiptLookup;
  marks: DeliveryMarks;
  rows: CallRows;
  sealer: ReceiptSealer;
}

/** Names a skipped write in a journal. */
export interface Skip {
  digest: string;
  exact?: string;
}

export type JobVerdict =
  | { verdict: 'send'; warning?: string }
  | { verdict: 'skip'; skip: Skip; result: JsonObject }
  | { verdict: 'conflict'; refusal: Problem };

/** The other rows of a job's family, and their writes. */
export interface Resumed {
  rows: CallRow[];
  writes: JobWrite[];
}

/** The job of a family whose reads led to the family's last completed write, if they are still kept. */
export function followedIn({ rows, writes }: Resumed): CallRow | undefined {
  const { jobId } = writes.findLast(({ outcome }) => outcome === 'completed') ?? {};
  return rows.find(({ id, journalLength }) => id === jobId && journalLength > 0);
}

/** One attempt at a job: what its tool may ask, and how it tells how the attempt ended. */
export class Job {
  /** The earlier writes that have stood in for this job's. */
  readonly skipped: JobWrite[] = [];
  private readonly unkeptId: string;
  private precedents?: Precedents;
  private loading?: Promise<Precedents>;
  /** The families of other unfinished jobs that this one might repeat, with whether it could resume them. */
  private readonly others = new Map<string, { isResumable: boolean }>();
  private conflictsWith?: string;
  private leftOpen?: { isWaiting: boolean };

  constructor(
    readonly held: HeldCall,
    private readonly call: Call,
    private readonly now: NewCall,
    private readonly steps: Steps,
    private readonly resumed: Resumed,
    private readonly services: JobServices,
  ) {
    this.unkeptId = services.ids.unkept(call.run);
    if (now.isResuming) this.precedents = new Precedents(resumed.writes);
  }

  /** What its random numbers follow from. */
  get seed(): string {
    return this.services.ids.seedOf(this.held.row.seedId);
  }

  /** The job whose journal gives this one its reads, for as long as it has writes to skip. */
  get followed(): CallRow | undefined {
    return followedIn(this.resumed);
  }

  /** Whether a completed write of the job that it resumes has not been asked for again. */
  get hasWritesToSkip(): boolean {
    return this.now.isResuming && this.precedents!.unasked.size > 0;
  }

  /** The id by which it can be resumed. Ask only once it has stopped. */
  get id(): string {
    return this.isKept ? this.held.row.id : this.unkeptId;
  }

  /** The same job as it stood at its start, to be run again without any effect on this one. */
  rehearsal(): Job {
    return new Job(this.held, this.call, this.now, this.steps, this.resumed, this.services);
  }

  /** Leaves the call open after its result, so that the same call goes on. */
  leaveOpen(reason: { isWaiting: boolean }): void {
    this.leftOpen = reason;
  }

  /** What becomes of a write, before it gets a receipt. `args` are what the job's step was asked with. */
  async judge(effect: Effect, args: unknown): Promise<JobVerdict> {
    const { digests, lookup, sealer } = this.services;
    const precedents = this.precedents ?? (await (this.loading ??= this.ofUnfinishedJobs()));
    if (!this.now.isResuming && precedents.unasked.size === 0) return { verdict: 'send' };
    const asked = {
      host: effect.write!.host,
      target: pathOf(effect.write!.target),
      digests: digests.of(effect),
      stepDigestIn: (runId: string) => sealer.stepDigest(runId, args),
    };
    const found = precedents.match(asked);
    const facts = {
      completedTheSame: found.completedTheSame !== undefined,
      completedTheSameBytes: found.completedTheSameBytes !== undefined,
      triedTheSameBytes: found.triedTheSameBytes !== undefined,
      wroteToTheSameUrl: found.wroteToTheSameUrl !== undefined,
      changedTheSameThing: found.changedTheSameThing !== undefined,
    };
    switch (onWriteOfJob(facts, this.now)) {
      case 'skip': {
        const write = this.skip(found.completedTheSameBytes!);
        const skip = { digest: write.writeDigest!, exact: write.exactDigest ?? undefined };
        return { verdict: 'skip', skip, result: await lookup.resultAt(write) };
      }
      case 'script_conflict': {
        const repeated = this.now.isResuming ? undefined : found.completedTheSame;
        const earlier = repeated ?? found.wroteToTheSameUrl!;
        if (this.others.get(earlier.familyId)?.isResumable) this.conflictsWith = earlier.familyId;
        return {
          verdict: 'conflict',
          refusal: scriptConflict(asked.target, earlier, {
            isResuming: this.now.isResuming,
            isSure: !!repeated,
          }),
        };
      }
      case 'send_and_warn':
        return { verdict: 'send', warning: mayRepeat(found.wroteToTheSameUrl!) };
      case 'send': {
        const repeated = this.now.isResuming
          ? found.triedTheSameBytes
          : (found.completedTheSame ?? found.changedTheSameThing);
        if (repeated) precedents.remove(repeated);
        return { verdict: 'send' };
      }
    }
  }

  /** For an attempt that goes on: an earlier one had skipped this write. */
  skipAgain({ digest, exact }: Skip): void {
    const write = this.precedents?.find(digest, exact);
    if (write) this.skip(write);
  }

  /** The writes that this job has made, in any attempt. */
  async writes(): Promise<JobWrite[]> {
    if (this.steps.made.length === 0) return [];
    const { id } = this.held.row;
    const family = await this.services.rows.ofId(id);
    return this.services.earlier.writesOf(family.filter((row) => (row.joinedTo ?? row.id) === id));
  }

  /** Keeps of the job only what may be needed again. Says whether that was committed. */
  async finish(result: JsonObject): Promise<boolean> {
    const { held, call, services } = this;
    const untold = this.skipped.filter(({ delivery }) => delivery !== 'delivered');
    if (untold.length > 0) await deliverWith(call.delivery, services.marks, untold);
    if (!this.isKept) return held.forget().then(() => true);
    if (this.leftOpen) return held.release(this.leftOpen).then(() => true);
    if (result.state !== 'completed') {
      // Either id then resumes both jobs, so that neither's writes are made again.
      return held.end(result, { state: 'failed', familyId: this.conflictsWith, closes: [] });
    }
    const left = new Set([...(this.precedents?.unasked ?? [])].map(({ familyId }) => familyId));
    const repeated = [...this.others.keys()].filter((familyId) => !left.has(familyId));
    return held.end(result, { state: 'completed', closes: [held.row.familyId, ...repeated] });
  }

  private get isKept(): boolean {
    const { now, steps, held, conflictsWith } = this;
    return (
      steps.made.length > 0 ||
      now.isResuming ||
      conflictsWith !== undefined ||
      (this.leftOpen !== undefined && held.journalLength > 0)
    );
  }

  private skip(write: JobWrite): JobWrite {
    this.precedents!.remove(write);
    this.skipped.push(write);
    return write;
  }

  private async ofUnfinishedJobs(): Promise<Precedents> {
    const { earlier, rows } = this.services;
    const { companyId, taskId } = this.call.run;
    const own = this.held.row;
    const unfinished = (await rows.unfinishedJobs(companyId, taskId)).filter(
      ({ familyId }) => familyId !== own.familyId,
    );
    const writes = (await earlier.writesOf(unfinished)).filter(
      (write) => write.outcome === 'completed' && earlier.haveSameCredentials(this.call, [], [write]),
    );
    for (const { familyId } of writes) {
      if (this.others.has(familyId)) continue;
      const isResumable = unfinished.some(
        (row) => row.familyId === familyId && row.ownerDigest === own.ownerDigest,
      );
      this.others.set(familyId, { isResumable });
    }
    return (this.precedents = new Precedents(writes));
  }
}
