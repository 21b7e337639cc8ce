import { adminOf } from '../support/index.js';
import type { Findings } from './findings.js';

/** The admin who makes room when a company's quota is full, while its agents carry on. */
export class Janitor {
  /** Also those whose deletion was only asked for. */
  readonly deleted = new Set<string>();
  private readonly visits = new Map<string, Promise<unknown>>();
  private readonly admin;

  constructor(
    url: string,
    private readonly findings: Findings,
  ) {
    const { admin } = adminOf(url);
    this.admin = (...request: Parameters<typeof admin>) => admin(...request).catch(() => admin(...request));
  }

  call(companyId: string) {
    if (this.visits.has(companyId)) return;
    // A visit that a fault cuts short is made up for at the next refusal.
    const visit = this.makeRoom(companyId).catch(() => this.findings.count('clean-ups cut short'));
    this.visits.set(
      companyId,
      visit.finally(() => this.visits.delete(companyId)),
    );
  }

  idle() {
    return Promise.all(this.visits.values());
  }

  private async makeRoom(companyId: string) {
    for (const { id } of await this.list('reservations', companyId)) {
      const { status } = await this.admin('POST', `/admin/v1/reservations/${id}/reconcile`, {});
      if (status === 200) this.findings.count('reservations reconciled under load');
    }
    const snapshots = await this.list('assets', companyId);
    for (const { assetId: id } of snapshots.slice(snapshots.length / 3)) {
      this.deleted.add(id);
      const { status } = await this.admin('DELETE', `/admin/v1/assets/${id}`);
      if (status === 204) this.findings.count('snapshots deleted under load');
    }
  }

  private async list(what: string, companyId: string): Promise<{ id: string; assetId: string }[]> {
    return (await this.admin('GET', `/admin/v1/${what}?companyId=${companyId}`)).body.items;
  }
}
