import { MIB } from '../../config/index.js';
import {
  type HeldRequest,
  itemOf,
  type PlanDto,
  type Preview,
  type Question,
  type RequestGate,
} from '../approvals/index.js';
import { heldRequestOf, type HostRequest } from '../dispatch/index.js';
import { canonicalJson, stringifyJson } from '../json/index.js';
import type { ToolCall } from '../tools/index.js';
import type { Decisions } from './decisions.js';
import type { Previews, Source } from './previews.js';
import type { IsUnforeseen } from './seen-digest.js';
import type { Reading, Things } from './things.js';

const MAX_PREVIEWS = 200;
const READS_AT_ONCE = 8;
const MAX_PLAN_LENGTH = 16 * MIB;

/** One request that a job would make. */
export interface DraftItem {
  step: number;
  request: HeldRequest;
  gate?: RequestGate;
  source?: Source;
  preview?: Preview;
}

export interface DraftOptions {
  /** How many writes the job has made already. */
  stepsBefore: number;
  /** Whether a value is, or holds, one that only an earlier step's answer will give. */
  isUnknown?: (value: unknown) => boolean;
  /** Puts words in the place of such values. */
  shown?: <Value>(value: Value) => Value;
}

/** A plan while it is being made: the requests that a job would send, in their order. */
export class Draft {
  readonly items: DraftItem[] = [];
  private readonly notes = new Set<string>();
  private isComplete = true;
  private length = 0;

  constructor(
    private readonly call: ToolCall,
    private readonly services: { previews: Previews; things: Things },
    private readonly options: DraftOptions,
  ) {}

  get isFull(): boolean {
    return this.length > MAX_PLAN_LENGTH;
  }

  add(admitted: HostRequest): DraftItem {
    const { gate, url } = admitted;
    const request = gate?.request ?? heldRequestOf(this.call, admitted, []);
    const source = this.options.isUnknown?.(url) ? undefined : this.services.previews.sourceOf(admitted);
    const item = { step: this.options.stepsBefore + this.items.length + 1, request, gate, source };
    this.length += url.length + stringifyJson(request.body ?? '').length;
    this.items.push(item);
    return item;
  }

  note(text: string): void {
    this.notes.add(text);
  }

  /** Says that the job may write more or otherwise than the plan has. */
  noteIncomplete(text: string): void {
    this.isComplete = false;
    this.note(text);
  }

  /** All of its items. */
  async toPlan(): Promise<PlanDto> {
    await this.preview(this.items);
    const plan = this.planOf(this.items);
    return {
      ...plan,
      items: plan.items.map((item, at) => ({ ...item, held: this.items[at]!.gate && true })),
    };
  }

  /** The held items on which nobody has decided, if there are any. */
  async toQuestion(decisions: Decisions): Promise<Question | undefined> {
    const held = this.items.filter(({ gate }) => gate);
    await this.preview(held);
    const open: DraftItem[] = [];
    for (const item of held)
      if (!(await decisions.covers(item.gate!.requestDigest, item.preview))) open.push(item);
    if (open.length === 0) return undefined;
    return {
      request: this.shown(open[0]!.request),
      plan: { ...this.planOf(open), otherWrites: this.items.length - held.length || undefined },
      bindings: open.map(({ gate, preview }) => ({
        requestDigest: gate!.requestDigest,
        credentialDigest: gate!.credentialDigest,
        previewDigest: preview?.digest,
      })),
    };
  }

  private planOf(listed: DraftItem[]): PlanDto {
    const items = listed.map(({ step, request, preview }) => this.shown(itemOf(step, request, preview)));
    const notes = this.notes.size > 0 ? this.shown([...this.notes]) : undefined;
    return { writes: items.length, complete: this.isComplete, notes, items };
  }

  private shown<Value>(value: Value): Value {
    return this.options.shown?.(value) ?? value;
  }

  /** Each thing is read once. A later write to it is shown against what the earlier ones would leave. */
  private async preview(listed: DraftItem[]): Promise<void> {
    const { previews, things } = this.services;
    const readable = listed.filter(({ source }) => source);
    // What cannot be undone most needs a name.
    const isDestructive = ({ request }: DraftItem): number =>
      Number(request.destructive ?? request.method === 'DELETE');
    const wanted = new Set(
      readable.toSorted((a, b) => isDestructive(b) - isDestructive(a)).slice(0, MAX_PREVIEWS),
    );
    if (readable.length > MAX_PREVIEWS)
      this.note(
        `Only ${MAX_PREVIEWS} things were read, deletions first, so the others have no subject and no changes.`,
      );
    const keyOf = ({ source }: DraftItem): string => canonicalJson(source!.address);
    const addresses = new Map([...wanted].map((item) => [keyOf(item), item.source!.address]));
    const readings = new Map<string, Reading>();
    const unread = addresses.entries();
    const readOn = async (): Promise<void> => {
      for (const [key, address] of unread) readings.set(key, await things.read(this.call, address));
    };
    await Promise.all(Array.from({ length: READS_AT_ONCE }, readOn));

    let mayHaveCreated = false;
    const actedOn = new Set<string>();
    const absent: number[] = [];
    for (const item of this.items) {
      const { source, request } = item;
      const key = source && keyOf(item);
      const reading = key === undefined ? undefined : readings.get(key);
      if (reading && wanted.has(item)) {
        const isUnforeseen: IsUnforeseen = (value, field) =>
          (field !== undefined && actedOn.has(key!)) || this.options.isUnknown?.(value) === true;
        item.preview = previews.of(request, reading, source!, isUnforeseen);
        // A thing that an earlier step creates is no change by somebody else.
        if (item.preview && reading.state === 'absent' && mayHaveCreated) item.preview.digest = undefined;
        if (reading.state === 'absent' && !mayHaveCreated && /^(DELETE|PATCH)$/.test(request.method))
          absent.push(item.step);
      }
      if (reading && source!.isOwn) readings.set(key!, previews.after(request, reading));
      else if (key !== undefined) actedOn.add(key);
      mayHaveCreated ||= request.method === 'POST';
    }
    if (absent.length > 0)
      this.note(
        `The host has nothing at the target of ${absent.length > 1 ? 'steps' : 'step'} ${absent.join(', ')}.`,
      );
  }
}
