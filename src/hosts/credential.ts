/** `skill_test` confines a credential to the run's task. It is fixed at admission. */
export type CredentialScope = 'standard' | 'skill_test';

/** On whose behalf a request goes to a host. */
export interface Caller {
  runId: string;
  companyId: string;
  agentId: string;
  taskId: string;
  responsibleUserId?: string;
  scope: CredentialScope;
  /** Tokens handed over at admission, by host name. */
  hostTokens: Readonly<Record<string, string>>;
}

/** What to add to a request so that the host accepts it. */
export interface HostCredential {
  headers: Record<string, string>;
  query?: Record<string, string>;
  /** The values that must never come back to the model. */
  secrets: string[];
}

export function basicAuthorization(username: string, password: string): string {
  return `Basic ${Buffer.from(`${username}:${password}`).toString('base64')}`;
}
