import { Logger } from '@nestjs/common';
import type { Settings } from '../../../config/index.js';
import { EmbeddedPostgres } from '../embedded-postgres/embedded-postgres.js';
import { describeError } from '../logging.js';

/** Where PostgreSQL is: at `DATABASE_URL`, or embedded. */
export class DatabaseServer {
  private readonly logger = new Logger(DatabaseServer.name);
  private reviving?: Promise<void>;
  private isReleased = false;

  private constructor(
    readonly url: string,
    private readonly embedded?: EmbeddedPostgres,
  ) {}

  static async open({
    databaseUrl,
    dataDir,
  }: Pick<Settings, 'databaseUrl' | 'dataDir'>): Promise<DatabaseServer> {
    if (databaseUrl !== undefined) return new DatabaseServer(databaseUrl);
    const embedded = await EmbeddedPostgres.use(dataDir);
    return new DatabaseServer(embedded.url, embedded);
  }

  /** Nobody else looks after an embedded server, so a process that finds it gone starts it again. */
  revive(): void {
    if (this.isReleased) return;
    this.reviving ??= this.embedded
      ?.ensureRunning()
      .catch((error: unknown) =>
        this.logger.error({ message: 'Could not restart PostgreSQL', ...describeError(error) }),
      )
      .finally(() => (this.reviving = undefined));
  }

  async release(): Promise<void> {
    this.isReleased = true;
    await this.reviving;
    this.embedded?.release();
  }
}
