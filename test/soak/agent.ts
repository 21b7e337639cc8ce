import { createHash, randomUUID } from 'node:crypto';
import { setTimeout as delay } from 'node:timers/promises';
import { HatchwayClient, HatchwayError } from '../../src/client/index.js';
import type { Reply, Runner } from '../support/index.js';
import type { Findings } from './findings.js';
import { exportOf, FATES, type SoakHost } from './host.js';
import type { Janitor } from './janitor.js';
import type { Dice } from './plan.js';

type Result = Reply['body'];

/** One call id under which a note was sent, and what the agent was told. */
export interface Attempt {
  runId: string;
  callId: string;
  note: { id: string; fate: string };
  result: Result;
}

export interface World {
  url: string;
  host: SoakHost;
  janitor: Janitor;
  findings: Findings;
}

const STEPS = { write: 40, read: 24, capture: 12, replay: 8, search: 8, page: 4, query: 4 };
const LONGEST_THOUGHT_MS = 1500;
const MAX_SENDS = 4;

/** A model and its runner. The runner repeats a call under the same id; the model sometimes retries blindly. */
export class Agent {
  readonly attempts: Attempt[] = [];
  private readonly artifacts: { artifactId: string; id: string; rows: number }[] = [];
  private readonly client: HatchwayClient;

  constructor(
    private readonly run: Runner,
    private readonly world: World,
  ) {
    this.client = new HatchwayClient({ url: world.url, runToken: run.token, retryForMs: 120_000 });
  }

  async step(id: string, dice: Dice) {
    const kind = dice.weighted(STEPS);
    try {
      await this[kind](dice, id);
    } catch (error) {
      const evidence = error instanceof HatchwayError ? error.problem : String(error);
      this.world.findings.check('Every answer is true', false, `A ${kind} was refused`, evidence);
    }
  }

  private async write(dice: Dice, id: string) {
    const note = { id, fate: dice.weighted(FATES) };
    for (let sends = 0; sends < MAX_SENDS; sends++) {
      const sending = this.send(note, dice.chance(10) ? 2 : 1);
      // During an outage, an earlier attempt's receipt may not have been settled yet.
      const { outcome } = await (sends === 0 ? sending : sending.catch(asUnknownIfBlocked));
      if (outcome === 'not_sent') continue;
      if (outcome !== 'unknown') return;
      await delay(dice.between(0, LONGEST_THOUGHT_MS));
      await this.retryBlindly(note);
      await this.world.host.caughtUp();
      if (await this.exists(id)) return;
      this.world.findings.count('writes sent again after a read showed no effect');
    }
  }

  /** Several copies are a runner that lost patience. It believes the one that knows most. */
  private async send(note: Attempt['note'], copies = 1): Promise<Result> {
    const callId = randomUUID();
    const replies = await Promise.all(Array.from({ length: copies }, () => this.post(note, callId)));
    const { result } =
      replies.find(({ result }) => ['completed', 'rejected'].includes(result.outcome)) ??
      replies.find(({ result }) => result.outcome === 'unknown') ??
      replies[0];
    this.attempts.push({ runId: this.run.runId, callId, note, result });
    this.tally('write', result);
    if (result.recorded === false) this.world.findings.count('writes answered with recorded: false');
    if (result.outcome === 'completed') this.expect(result.data?.id === note.id, 'A wrong answer', result);
    return result;
  }

  /** It may be sent only if the earlier attempt has since proved to have had no effect. */
  private async retryBlindly(note: Attempt['note']) {
    const { host, findings } = this.world;
    const hadEffect = host.isApplied(note.id);
    const result = await this.send(note).catch(asUnknownIfBlocked);
    if (result.isBlocked) findings.count('blind retries refused');
    else findings.check('No write is duplicated', !hadEffect, 'A blind retry was sent', { note, result });
  }

  private async exists(id: string): Promise<boolean> {
    const result = await this.get('GET /notes/{id}', id, { fate: 'answered' });
    return result.ok ? result.data.exists : this.exists(id);
  }

  private async replay(dice: Dice, id: string) {
    const first = dice.oneOf(this.attempts.filter(({ result }) => result.outcome !== 'not_sent'));
    if (!first) return this.read(dice, id);
    // Such a receipt may yet be freed by a sender that never sent, and a replay would then be a first send.
    if (first.result.error === 'api_outcome_unknown') return this.read(dice, id);
    const { replayed, result } = await this.post(first.note, first.callId);
    const { recorded = true, ...told } = first.result;
    const isSame =
      JSON.stringify(result) === JSON.stringify(told) || (!recorded && result.outcome === 'unknown');
    this.world.findings.count('replays');
    this.expect(replayed && isSame, 'A replay differs', { told, replayed, result });
  }

  private async read(dice: Dice, id: string) {
    const result = await this.get('GET /notes/{id}', id, { fate: dice.weighted(FATES) });
    this.tally('read', result);
    if (result.ok) this.expect(result.data.id === id, 'A wrong answer', result);
  }

  private async search() {
    const { result } = await this.call('search_api', { query: 'create note' });
    this.world.findings.count('searches');
    this.expect(result.results[0].operationId === 'POST /notes', 'A wrong ranking', result);
  }

  private async capture(dice: Dice, id: string) {
    const rows = dice.chance(25) ? dice.between(1, 100) : dice.between(250, 1200);
    // Slow ones hold their slot long enough for others to want it.
    const fate = dice.weighted({ ...FATES, slow: FATES.answered });
    const result = await this.get('GET /exports/{id}', id, { rows, fate }, true);
    this.tally('capture', result);
    if (result.error === 'api_response_company_storage_limit')
      this.world.janitor.call(this.run.binding.companyId);
    if (!result.ok) return;
    const { artifactId, sha256 } = result.artifact;
    const expected = createHash('sha256').update(exportOf(id, rows)).digest('hex');
    this.expect(sha256 === expected, 'A snapshot has other bytes', result.artifact);
    this.artifacts.push({ artifactId, id, rows });
  }

  private page(dice: Dice, stepId: string) {
    return this.withArtifact(dice, stepId, async ({ artifactId, id, rows }) => {
      const whole = exportOf(id, rows);
      const offsetBytes = dice.between(0, whole.length);
      const { result } = await this.call('call_api', {
        operationId: 'GET /api/assets/{assetId}/content',
        pathParams: { assetId: artifactId },
        responseText: { offsetBytes, limitBytes: 500 },
      });
      return [result.data === whole.slice(offsetBytes, offsetBytes + 500), result];
    });
  }

  private query(dice: Dice, stepId: string) {
    return this.withArtifact(dice, stepId, async ({ artifactId, id, rows }) => {
      const { result } = await this.call('query_artifact', { artifactId, where: { row: rows - 1 } });
      return [result.matched === 1 && result.items[0].text.startsWith(`${id}.`), result];
    });
  }

  /** Reading an artifact may fail only because the janitor has deleted it. */
  private async withArtifact(
    dice: Dice,
    id: string,
    read: (artifact: Agent['artifacts'][0]) => Promise<[boolean, Result]>,
  ) {
    const { janitor, findings } = this.world;
    const artifact = dice.oneOf(this.artifacts.filter(({ artifactId }) => !janitor.deleted.has(artifactId)));
    if (!artifact) return this.read(dice, id);
    const [isRight, result] = await read(artifact).catch((error) => [false, error.problem ?? String(error)]);
    findings.count('pages and queries of artifacts');
    this.expect(isRight || janitor.deleted.has(artifact.artifactId), 'An artifact reads wrongly', result);
  }

  private post(note: Attempt['note'], callId: string) {
    return this.call('call_api', { operationId: 'POST /notes', body: note }, callId);
  }

  private async get(operationId: string, id: string, query: object, save = false): Promise<Result> {
    const tool = save ? 'save_api_response' : 'call_api';
    return (await this.call(tool, { operationId, pathParams: { id }, query })).result;
  }

  private call(tool: string, args: object, callId?: string): Promise<{ replayed: boolean; result: Result }> {
    this.world.findings.count('calls');
    return this.client.call(tool, JSON.stringify(args), { callId });
  }

  private tally(kind: string, { outcome, error }: Result) {
    this.world.findings.count(`${kind}: ${outcome}${error ? `, ${error}` : ''}`);
  }

  private expect(holds: unknown, what: string, evidence: unknown) {
    this.world.findings.check('Every answer is true', holds, what, evidence);
  }
}

function asUnknownIfBlocked(error: HatchwayError): Result {
  if (!['inspection_required', 'call_in_progress'].includes(error.code)) throw error;
  return { outcome: 'unknown', isBlocked: true };
}
