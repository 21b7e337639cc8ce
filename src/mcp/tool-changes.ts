import { Inject, Injectable } from '@nestjs/common';
import { SETTINGS, type Settings } from '../../config/index.js';
import { Catalog } from '../catalog/index.js';
import { Authority, HostStandings, type RunClaims } from '../runs/index.js';
import { ToolRegistry } from '../tools/index.js';
import { mcpDefinitionOf } from './definitions.js';

const POLLS_BETWEEN_LOOKS = 5;

/** Notices when `tools/list` would give a run another answer: after a reload, or a change to its task or agent. */
@Injectable()
export class ToolChanges {
  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly authority: Authority,
    private readonly catalog: Catalog,
    private readonly registry: ToolRegistry,
    private readonly standings: HostStandings,
  ) {}

  watch(claims: RunClaims, tell: () => Promise<void> | undefined, until: AbortSignal): void {
    let known: string | undefined;
    let asksHosts = false;
    let looking = Promise.resolve();
    const compare = async (): Promise<void> => {
      if (until.aborted) return;
      const run = await this.authority.require(claims);
      asksHosts = this.standings.hasAnyFor(run);
      const tools = await this.registry.offeredTo(run);
      const before = known;
      known = JSON.stringify(tools.map((tool) => mcpDefinitionOf(tool, run)));
      if (before !== undefined && before !== known) await tell();
    };
    // A run that is refused just now has no list to compare. Its client learns why from its next request.
    const look = (): void => void (looking = looking.then(compare).catch(() => undefined));

    look();
    this.catalog.onChange(look);
    // An idle client must not make Hatchway ask a host about its run again and again.
    const timer = setInterval(
      () => asksHosts || look(),
      POLLS_BETWEEN_LOOKS * this.settings.limits.hostPollMs,
    ).unref();
    until.addEventListener('abort', () => clearInterval(timer));
  }
}
