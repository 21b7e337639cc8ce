import { Inject, Injectable } from '@nestjs/common';
import { SETTINGS, type Settings } from '../../config/index.js';
import { Assets } from '../assets/index.js';
import { AuditLog, Problem, quoted, toProblem } from '../platform/index.js';
import type { Effect, ToolCall, ToolResult } from '../tools/index.js';
import { destinationConflict, digestOf, isSameDigest, Workspaces } from '../workspaces/index.js';
import { type DownloadArtifactArguments, type InstallRequest, toInstallRequest } from './install-request.js';

export const AUDIT_ACTION = 'runner.artifact_install';

const INSTALL: Effect = {
  apiOperationId: 'download_artifact',
  auditAction: AUDIT_ACTION,
  allowedModes: ['standard'],
};

const ANSWER_LOST = {
  ok: false,
  outcome: 'unknown',
  error: 'install_outcome_unknown',
  guidance:
    "The workspace's answer was lost, so the file is either complete or absent. " +
    'Repeat this call to check, or send the same arguments under a new call id, which is always safe.',
};

/** Puts an artifact's exact bytes into the run's workspace. */
@Injectable()
export class ArtifactInstaller {
  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly assets: Assets,
    private readonly audit: AuditLog,
    private readonly workspaces: Workspaces,
  ) {}

  async install(args: DownloadArtifactArguments, call: ToolCall): Promise<ToolResult> {
    await call.recheck();
    const request = toInstallRequest(args);
    const bytes = await this.readExpected(request, call);
    const auditDetails = { artifactId: request.artifactId, ...request.expected };
    return call.once({ ...INSTALL, auditDetails }, () =>
      this.publish(request, bytes, call).catch((error: unknown) => {
        throw toProblem(error).with({ outcome: 'not_sent' });
      }),
    );
  }

  /** For a repeated call: looks at the destination, and neither reads the store nor writes. */
  async verify(args: DownloadArtifactArguments, call: ToolCall): Promise<ToolResult> {
    const run = await call.recheck();
    const { artifactId, path, expected } = toInstallRequest(args);
    await this.assets.authorize(run, artifactId);
    const occupant = await this.workspaces.inspect(run.workspace!.binding, path, expected);
    if (occupant === 'absent') throw destinationMissing(path);
    if (occupant === 'different') throw destinationConflict(path);
    const details = { callId: call.callId, artifactId, ...expected, outcome: 'verified' };
    await this.audit.record(AUDIT_ACTION, run, details);
    return { ok: true, path, ...expected };
  }

  private async readExpected({ artifactId, expected }: InstallRequest, { run }: ToolCall): Promise<Buffer> {
    const maxBytes = this.settings.limits.installBytes;
    const { asset, bytes } = await this.assets.readWhole(run, artifactId, maxBytes, (byteSize) =>
      tooLarge(byteSize, maxBytes),
    );
    if (isSameDigest(digestOf(bytes), expected)) return bytes;
    const detail = isSameDigest(asset, expected)
      ? "The artifact's stored bytes are damaged, and were not installed. Fetch the response again."
      : 'The artifact has another size or hash. Send the byteSize and sha256 of the whole artifact, as its result gave them.';
    throw Problem.of('artifact_mismatch', detail);
  }

  /** Whenever this throws, nothing was published. */
  private async publish(request: InstallRequest, bytes: Buffer, call: ToolCall): Promise<ToolResult> {
    const { artifactId, path, expected } = request;
    const outcome = await this.workspaces.install(call.run.workspace!.binding, path, bytes, async () =>
      this.assets.authorize(await call.recheck(), artifactId),
    );
    if (outcome === 'different') throw destinationConflict(path);
    return { ...(outcome === 'unknown' ? ANSWER_LOST : { ok: true }), path, ...expected };
  }
}

function tooLarge(byteSize: number, maxBytes: number): Problem {
  return Problem.of(
    'artifact_too_large',
    `The artifact has ${byteSize} bytes, and an install takes at most ${maxBytes}. ` +
      'Page it with responseText, ask query_artifact, or narrow the source query and save that response.',
  );
}

function destinationMissing(path: string): Problem {
  return Problem.of(
    'destination_missing',
    `${quoted(path)} is not in the workspace, and a repeated call only verifies. To install it, send the same arguments under a new call id.`,
  );
}
