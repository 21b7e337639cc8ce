import { buffer } from 'node:stream/consumers';
import { Inject, Injectable } from '@nestjs/common';
import { SETTINGS, type Settings } from '../../config/index.js';
import { type Asset, Assets, StoredBytes } from '../assets/index.js';
import { Database, Problem } from '../platform/index.js';
import { Runs } from '../runs/index.js';

export interface PruneRequest {
  olderThanSeconds: number;
  companyId?: string;
  /** Counts, and deletes nothing. */
  dryRun?: boolean;
}

export interface Pruned {
  runs: number;
  snapshots: number;
  snapshotBytes: number;
}

interface EndedRun {
  id: string;
  seq: number;
  isDeleted: boolean;
}

// A run that an admin has deleted still owns its snapshots.
const NEXT_BATCH = `
  SELECT id, seq, status = 'deleted' AS "isDeleted" FROM runner_runs run
  WHERE seq > $1 AND extract(epoch FROM now() - ended_at) > $2 AND company_id = coalesce($3, company_id)
    AND (status <> 'deleted' OR EXISTS (SELECT FROM runner_assets WHERE run_id = run.id))
  ORDER BY seq LIMIT 500`;

/** Deletes ended runs and their snapshots, each in its own commit, so it can be interrupted and repeated. */
@Injectable()
export class Pruner {
  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly database: Database,
    private readonly assets: Assets,
    private readonly runs: Runs,
    private readonly stored: StoredBytes,
  ) {}

  async prune(request: PruneRequest): Promise<Pruned> {
    const pruned = { runs: 0, snapshots: 0, snapshotBytes: 0 };
    for await (const { id, isDeleted } of this.endedRuns(request)) {
      for (const snapshot of await this.assets.rows.findBy({ runId: id })) {
        await this.requireInStore(snapshot);
        if (!request.dryRun) await this.assets.delete(snapshot);
        pruned.snapshots++;
        pruned.snapshotBytes += snapshot.byteSize;
      }
      if (isDeleted) continue;
      if (!request.dryRun) await this.runs.delete(id).catch(unlessAlreadyDeleted);
      pruned.runs++;
    }
    return pruned;
  }

  private async *endedRuns({ olderThanSeconds, companyId }: PruneRequest): AsyncGenerator<EndedRun> {
    for (let after = 0; ;) {
      const batch = await this.database.query<EndedRun>(NEXT_BATCH, [after, olderThanSeconds, companyId]);
      if (batch.length === 0) return;
      yield* batch;
      after = batch.at(-1)!.seq;
    }
  }

  /** In the wrong store every object is "gone", and quota would be refunded for bytes that still exist. */
  private async requireInStore(snapshot: Asset): Promise<void> {
    try {
      await buffer(await this.stored.open(snapshot, { end: Math.min(1, snapshot.byteSize) }));
    } catch {
      if (!(await this.assets.find(snapshot.id))) return;
      throw Problem.of(
        'asset_store_unavailable',
        `Pruning stopped: snapshot ${snapshot.id} cannot be read from the ${this.settings.storage.type} store. ` +
          "Use the service's settings file, data folder and store credentials. " +
          `If its bytes are lost, send DELETE /admin/v1/assets/${snapshot.id}, then prune again.`,
      );
    }
  }
}

function unlessAlreadyDeleted(error: unknown): void {
  if (!(error instanceof Problem && error.code === 'run_not_found')) throw error;
}
