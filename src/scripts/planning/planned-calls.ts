import type { HostRequest, Planning } from '../../dispatch/index.js';
import { Problem } from '../../errors/index.js';
import type { Decisions, Draft } from '../../plans/index.js';
import { pathOf } from '../../receipts/index.js';
import { standingIn } from '../completions.js';
import type { Completion, Performer } from '../execution.js';
import type { Entry } from '../journal.js';
import type { CallRequest, Request } from '../sandbox/protocol.js';
import type { ScriptCalls } from '../script-calls.js';
import type { Stop } from '../stop.js';
import { LoopWatch } from './loop-watch.js';
import type { Markers } from './markers.js';
import type { KeptReferences } from './references.js';

/** A request that was given a stand-in. */
interface Planned {
  json: string;
  name: string;
}

/** Makes a script's reads, and puts each of its writes and held reads into a draft. */
export class PlannedCalls implements Performer, Omit<Planning, 'ignoresMode'> {
  /** Present once the script has read something that a planned write may change. */
  staleRead?: string;
  private readonly planned = new Map<number, Planned>();
  private readonly loops = new LoopWatch();
  /** The step that writes to each address, or below it. */
  private readonly written = new Map<string, number>();
  /** The first step that writes to each host. */
  private readonly writtenHosts = new Map<string, number>();
  private lastInLine: Promise<void> = Promise.resolve();

  constructor(
    private readonly calls: ScriptCalls,
    private readonly draft: Draft,
    private readonly markers: Markers,
    /** Present if the plan is for a person to approve. */
    private readonly decisions?: Decisions,
  ) {}

  /** The clock stands still while an approved plan is carried out, so it must here too. */
  get holdsClock(): boolean {
    return this.isPastAWrite || this.decisions !== undefined;
  }

  get skipsSleeps(): boolean {
    return this.isPastAWrite;
  }

  nameOf(requestId: number): string {
    return this.planned.get(requestId)?.name ?? 'a request that was left out';
  }

  /** Requests that are made together pass their checks in any order, so each waits its turn to be given a step. */
  async perform(request: CallRequest, stopped: AbortSignal): Promise<Completion | Stop> {
    const { markers, planned } = this;
    if (markers.areIn(request.json) && !markers.sourcesOf(request.json).every((id) => planned.has(id)))
      return standingIn({ ok: false }, markers.prefixFor(request.id));
    const ending = this.endingAt(request);
    if (ending) return ending;
    if (request.kind === 'save' || request.kind === 'install')
      return this.standIn(request, 'a saved file', null);
    const before = this.lastInLine;
    let pass!: () => void;
    const passed = new Promise<void>((resolve) => (pass = resolve));
    if (request.kind === 'call') this.lastInLine = before.then(() => passed);
    const instead = (admitted: HostRequest): Promise<Completion | undefined> =>
      before.then(() => this.plan(request, admitted)).finally(pass);
    const done = await this.calls.perform(request, stopped, instead).finally(pass);
    if (!('state' in done) && done.counts === 'reads') this.loops.read(request);
    return done;
  }

  replay(entry: Entry, request: Request): void {
    this.calls.replay(entry);
    if (entry.leftOut) this.decisions?.pass(entry.leftOut);
    if (entry.counts === 'reads' && request.kind !== 'sleep') this.loops.read(request);
  }

  onRead({ operation, url }: HostRequest): void {
    // A list or a search that is about no one thing may show any write to its host.
    const isWide = !operation.path.includes('{');
    const step =
      this.written.get(addressOf(url)) ?? (isWide ? this.writtenHosts.get(operation.host) : undefined);
    if (step === undefined || this.staleRead) return;
    this.staleRead = `After step ${step} the script reads ${pathOf(`${operation.method} ${url}`)}, which that step may change. The plan goes on from what the host has now.`;
    this.draft.note(this.staleRead);
  }

  refuse(request: HostRequest): Problem {
    this.draft.add(request);
    return cannotFollow('It walks a list whose pages each need an approval.');
  }

  /** What is needed to recognise those of these steps that take values from earlier answers. */
  referencesOf(steps: ReadonlySet<number>): KeptReferences | undefined {
    const { markers, planned } = this;
    const items = this.draft.items
      .filter(({ step, request }) => steps.has(step) && markers.areIn(request))
      .map(({ step, request }) => ({ step, request: { ...request, code: undefined } }));
    if (items.length === 0) return undefined;
    const needed = new Set(markers.sourcesOf(items));
    for (const id of needed)
      for (const source of markers.sourcesOf(planned.get(id)?.json ?? '')) needed.add(source);
    // Requests with the same arguments are told apart by their order, so all of them are kept.
    const texts = new Set([...needed].map((id) => planned.get(id)?.json));
    const all = [...planned].map(([id, { json }]) => ({ id, json })).sort((a, b) => a.id - b.id);
    return { firstId: all[0]!.id, sources: all.filter(({ json }) => texts.has(json)), items };
  }

  private get isPastAWrite(): boolean {
    return this.draft.items.length > 0;
  }

  private endingAt({ kind, json, line }: CallRequest): Stop | undefined {
    const ending = (reason: string): Stop => ({ state: 'refused', refusal: cannotFollow(reason), line });
    if (this.loops.polls)
      return ending('It reads the same thing again and again, as if it waited for a write to show.');
    if (this.draft.isFull) return ending('The plan has grown too large.');
    if ((kind === 'page' || kind === 'query') && this.markers.areIn(json))
      return ending('It reads a list that only the answer to an earlier step can name.');
    return undefined;
  }

  private plan(request: CallRequest, admitted: HostRequest): Completion | undefined {
    const { operation, gate, url } = admitted;
    const status = Number(operation.docs.responses.find((one) => /^2\d\d$/.test(one.status))?.status ?? 200);
    const result = { ok: true, status, apiOperationId: operation.id, outcome: 'completed' };
    if (!operation.isWrite && !gate) {
      if (!this.markers.areIn(request.json)) return undefined;
      this.loops.read(request);
      return this.standIn(request, `the read on line ${request.line}`, result);
    }
    if (!this.loops.write(request))
      throw cannotFollow('It asks for an earlier write again, after a read that could not show that write.');
    const { step } = this.draft.add(admitted);
    if (operation.isWrite && !this.writtenHosts.has(operation.host))
      this.writtenHosts.set(operation.host, step);
    for (
      let address = addressOf(url);
      operation.isWrite && !this.written.has(address) && address.includes('/');
    ) {
      this.written.set(address, step);
      address = address.slice(0, address.lastIndexOf('/'));
    }
    return this.standIn(request, `step ${step}`, result);
  }

  private standIn({ id, json }: CallRequest, name: string, result: object | null): Completion {
    this.planned.set(id, { json, name });
    return standingIn(result, this.markers.prefixFor(id));
  }
}

function addressOf(url: string): string {
  return url.replace(/\/?(\?.*)?$/s, '');
}

function cannotFollow(reason: string): Problem {
  return new Problem(409, 'script_error', reason, { endsScript: true });
}
