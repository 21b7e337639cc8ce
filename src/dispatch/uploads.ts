import { basename, extname } from 'node:path/posix';
import { Inject, Injectable } from '@nestjs/common';
import { extension, lookup } from 'mime-types';
import { SETTINGS, type Settings } from '../../config/index.js';
import { Assets } from '../assets/index.js';
import { Allowance, invalidArguments, Problem, tooManyAtOnce } from '../platform/index.js';
import type { Run } from '../runs/index.js';
import { Workspaces } from '../workspaces/index.js';
import type { FileSource } from './call-api.dto.js';
import type { UploadFile } from './request/index.js';

/** Reads the `files` of a call from artifacts and from the run's workspace. */
@Injectable()
export class Uploads {
  private readonly calls: Allowance;

  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly assets: Assets,
    private readonly workspaces: Workspaces,
  ) {
    this.calls = new Allowance({
      perHolder: settings.limits.uploadsPerRun,
      perProcess: settings.limits.uploadsPerProcess,
      waitMs: settings.limits.busyWaitMs,
      refusal: () => tooManyAtOnce('calls with files'),
    });
  }

  /** A short call may name megabytes of files, which stay in memory until the host has answered. */
  inTurn<Result>({ runId }: Run, call: () => Promise<Result>): Promise<Result> {
    return this.calls.use(runId, call);
  }

  async read(run: Run, sources: readonly FileSource[]): Promise<UploadFile[]> {
    const unclear = sources.findIndex(
      ({ artifactId, path }) => (artifactId === undefined) === (path === undefined),
    );
    if (unclear !== -1)
      throw invalidArguments(`"files[${unclear}]" needs exactly one of "artifactId" and "path".`);

    const files: UploadFile[] = [];
    let room = this.settings.limits.requestBytes;
    for (const { artifactId, path, field } of sources) {
      const file = await (path === undefined
        ? this.fromArtifact(run, artifactId!, room)
        : this.fromPath(run, path, room));
      files.push({ ...file, field });
      room -= file.bytes.length;
    }
    // An artifact may have been denied while a later file was being read.
    for (const { artifactId } of sources.slice(0, -1))
      if (artifactId) await this.assets.authorize(run, artifactId);
    return files;
  }

  private async fromArtifact(run: Run, artifactId: string, maxBytes: number): Promise<UploadFile> {
    const { asset, bytes } = await this.assets.readWhole(run, artifactId, maxBytes, () => this.tooLarge());
    const name = asset.fileName ?? `${asset.id}.${extension(asset.contentType) || 'bin'}`;
    return { name, contentType: asset.contentType, bytes };
  }

  private async fromPath({ workspace }: Run, path: string, maxBytes: number): Promise<UploadFile> {
    if (!workspace) {
      throw Problem.of(
        'path_denied',
        'This run has no workspace to read a path from. Upload by "artifactId".',
      );
    }
    const bytes = await this.workspaces.read(workspace.binding, path, maxBytes, () => this.tooLarge());
    return { name: basename(path), contentType: lookup(extname(path)) || 'application/octet-stream', bytes };
  }

  private tooLarge(): Problem {
    const detail = `Body and files together may take ${this.settings.limits.requestBytes} bytes. Send fewer or smaller files.`;
    return Problem.of('request_too_large', detail);
  }
}
