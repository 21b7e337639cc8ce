import { randomBytes } from 'node:crypto';
import pg from 'pg';
import { startTracker } from '../../examples/tracker/index.js';
import { HatchwayClient } from '../../src/client/index.js';
import { createDatabase, startHatchway, temporaryFolder } from '../support/index.js';
import { DedicatedToolsModule, WITH_DEDICATED_TOOLS } from './dedicated-tools.js';
import { AGENT, createFixture, type Fixture } from './fixture.js';
import type { AttemptPlan } from './journal.js';
import { readState, type State } from './state.js';

/** What one attempt works in. */
export interface Scene {
  fixture: Fixture;
  client: HatchwayClient;
  readState(): Promise<State>;
}

export interface Stage {
  newScene(plan: AttemptPlan): Promise<Scene>;
  close(): Promise<void>;
}

/** The tracker with Hatchway in front of it. Their database and files are disposable. */
export async function startStage(): Promise<Stage> {
  const databaseUrl = await createDatabase();
  const jwtSecret = randomBytes(32).toString('hex');
  const workspaces = temporaryFolder();
  const tracker = await startTracker({ databaseUrl, jwtSecret });
  const hatchway = await startHatchway({
    databaseUrl,
    env: { TRACKER_JWT_SECRET: jwtSecret, HATCHWAY_ADMIN_TOKEN: randomBytes(32).toString('hex') },
    hosts: [
      {
        name: 'tracker',
        openapi: tracker.openapiUrl,
        auth: { type: 'run-jwt', secretEnv: 'TRACKER_JWT_SECRET' },
      },
    ],
    workspaces: { localRoots: [workspaces] },
    imports: [DedicatedToolsModule],
  });
  const database = new pg.Pool({ connectionString: databaseUrl, max: 4 });

  return {
    async newScene({ kind, apiTools }) {
      const fixture = await createFixture(database, workspaces);
      const { companyId, taskId, workspace } = fixture;
      const { token } = await hatchway.admit({
        companyId,
        taskId,
        agentId: AGENT,
        apiTools,
        provider: kind === 'paired' ? WITH_DEDICATED_TOOLS : 'eval',
        workspace: { type: 'local', root: workspace },
      });
      const client = new HatchwayClient({ url: hatchway.url, runToken: token });
      return { fixture, client, readState: () => readState(database, companyId) };
    },
    async close() {
      await hatchway.close();
      await tracker.close();
      await database.end();
    },
  };
}
