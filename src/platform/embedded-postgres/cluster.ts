import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { chown, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { StartError } from '../../../config/index.js';
import type { Installation } from './installation.js';

export const USER = 'hatchway';

/** The files of one PostgreSQL server, and the commands that work on them. */
export class Cluster {
  private readonly dataDir: string;
  private readonly logFile: string;

  constructor(readonly installation: Installation) {
    this.dataDir = join(installation.serverDir, 'data');
    this.logFile = join(installation.serverDir, 'server.log');
  }

  /** The command line that stops the server and waits for it. */
  get stopCommand(): [program: string, ...args: string[]] {
    return [join(this.installation.binDir, 'pg_ctl'), 'stop', '--pgdata', this.dataDir, '--mode', 'fast'];
  }

  /** Built under another name and then renamed, so that an interrupted first start leaves nothing half made. */
  async createIfMissing(password: string): Promise<void> {
    if (existsSync(this.dataDir)) return;
    const { serverDir, runAs } = this.installation;
    const [draft, passwordFile] = [
      join(serverDir, `draft-${process.pid}`),
      join(serverDir, 'initial-password'),
    ];
    await rm(draft, { recursive: true, force: true });
    await writeFile(passwordFile, password, { mode: 0o600 });
    await chown(passwordFile, runAs.uid ?? -1, runAs.gid ?? -1);
    await this.run('initdb', [
      ...['--pgdata', draft, '--username', USER, '--pwfile', passwordFile],
      ...['--auth', 'scram-sha-256', '--encoding', 'UTF8', '--locale', 'C'],
    ]);
    await rm(passwordFile);
    await rename(draft, this.dataDir);
  }

  /** PostgreSQL cannot open the files of another major version, and would say so only in its own log. */
  async assertSameMajorVersion(): Promise<void> {
    const file = join(this.dataDir, 'PG_VERSION');
    if (!existsSync(file)) return;
    const found = (await readFile(file, 'utf8')).trim();
    const { majorVersion } = this.installation;
    if (found === majorVersion) return;
    throw new StartError(
      `${this.dataDir} holds the data of PostgreSQL ${found}, and this Hatchway embeds PostgreSQL ${majorVersion}. Nothing was changed. ` +
        'Use the Hatchway that made it, or move the data over as docs/database.md describes.',
    );
  }

  async start(port: number): Promise<void> {
    const options = `-p ${port} -c listen_addresses=127.0.0.1 -c unix_socket_directories= -c max_connections=300`;
    await this.run('pg_ctl', [
      'start',
      '--pgdata',
      this.dataDir,
      '--log',
      this.logFile,
      '--options',
      options,
    ]);
  }

  async stop(): Promise<void> {
    await this.run('pg_ctl', this.stopCommand.slice(1));
  }

  private async run(program: string, args: string[]): Promise<void> {
    try {
      await promisify(execFile)(join(this.installation.binDir, program), args, this.installation.runAs);
    } catch (error) {
      const { stderr, code } = error as { stderr?: string; code?: string };
      const reason = stderr?.split('\n')[0] || code;
      throw new StartError(
        `The embedded PostgreSQL failed (${reason}). See ${this.logFile}, or set DATABASE_URL.`,
      );
    }
  }
}
