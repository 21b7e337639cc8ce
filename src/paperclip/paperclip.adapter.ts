import { createHmac } from 'node:crypto';
import { Inject, Injectable } from '@nestjs/common';
import { authsOf, SETTINGS, type Settings, StartError } from '../../config/index.js';
import {
  bearer,
  type Caller,
  combined,
  Credentials,
  type Host,
  HostAdapterProvider,
  type HostCredential,
  type HostStanding,
  RunJwts,
} from '../hosts/index.js';
import { faultOfAddress, PaperclipDescription } from './paperclip-description.js';
import { RunStanding } from './run-standing.js';

const BEARER_TYPES = ['run-jwt', 'run-token', 'bearer'];

/** Speaks to Paperclip as the run's agent, and asks it whether the run may still act. */
@Injectable()
@HostAdapterProvider()
export class PaperclipAdapter extends PaperclipDescription {
  private readonly instanceId = process.env.PAPERCLIP_INSTANCE_ID?.trim() || 'default';

  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly credentials: Credentials,
    private readonly runJwts: RunJwts,
    private readonly runStanding: RunStanding,
  ) {
    super();
  }

  validate(host: Host): void {
    const fault = faultOfAddress(host) ?? faultOfAuth(host);
    if (fault) throw new StartError(`${this.settings.source}: host "${host.name}": ${fault}`);
  }

  async credential(
    host: Host,
    caller: Caller,
    standard: () => Promise<HostCredential>,
  ): Promise<HostCredential> {
    const own = this.handedOver(host, caller) ?? this.signed(host, caller);
    // The other entries of a list may be for a gateway in front of Paperclip.
    const parts = own && host.auth.type !== 'list' ? [own] : [await standard(), ...(own ? [own] : [])];
    return combined([...parts, { headers: { 'x-paperclip-run-id': caller.runId }, secrets: [] }]);
  }

  async standing(host: Host, caller: Caller): Promise<HostStanding> {
    return this.runStanding.ask(host, caller, await this.credentials.for(host, caller));
  }

  private handedOver({ name }: Host, { hostTokens }: Caller): HostCredential | undefined {
    if (!Object.hasOwn(hostTokens, name)) return undefined;
    return bearer(hostTokens[name]!);
  }

  private signed(host: Host, caller: Caller): HostCredential | undefined {
    const auth = authsOf(host.auth).find((one) => one.type === 'run-jwt');
    if (!auth) return undefined;
    const { instanceId } = this;
    const companyKey = createHmac('sha256', auth.secret)
      .update(`jwt:${instanceId}:${caller.companyId}`)
      .digest('hex');
    const { headers, secrets } = this.runJwts.credentialFor(companyKey, {
      sub: caller.agentId,
      company_id: caller.companyId,
      run_id: caller.runId,
      // Required, but not compared with the agent's own.
      adapter_type: 'hatchway',
      instance_id: instanceId,
      responsible_user_id: caller.responsibleUserId,
      key_scope: caller.scope === 'skill_test' ? { kind: 'skill_test', issueId: caller.taskId } : undefined,
    });
    return { headers, secrets: [...secrets, auth.secret] };
  }
}

function faultOfAuth({ auth }: Host): string | undefined {
  if (authsOf(auth).some(({ type }) => BEARER_TYPES.includes(type))) return undefined;
  return (
    `auth.type is ${auth.type}, and Paperclip may take a request with no Bearer token for the board's. ` +
    'Use auth: { type: run-jwt, secretEnv: PAPERCLIP_AGENT_JWT_SECRET }, or run-token.'
  );
}
