import { Inject, Injectable, Logger } from '@nestjs/common';
import { SETTINGS, type Settings } from '../../config/index.js';
import { Assets } from '../assets/index.js';
import { type AuditDetails, AuditLog, describeError, Problem, quoted, toProblem } from '../platform/index.js';
import type { Effect, ToolCall, ToolResult } from '../tools/index.js';
import { destinationConflict, digestOf, isSameDigest, Workspaces } from '../workspaces/index.js';
import { type DownloadArtifactArguments, type InstallRequest, toInstallRequest } from './install-request.js';

const INSTALL: Effect = {
  apiOperationId: 'download_artifact',
  auditAction: 'runner.artifact_install',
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

/** Puts an artifact's exact bytes into the run's workspace. Each attempt leaves one audit record. */
@Injectable()
export class ArtifactInstaller {
  private readonly logger = new Logger(ArtifactInstaller.name);

  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly assets: Assets,
    private readonly audit: AuditLog,
    private readonly workspaces: Workspaces,
  ) {}

  install(args: DownloadArtifactArguments, call: ToolCall): Promise<ToolResult> {
    return this.attempt(args, call, async (request) => {
      const bytes = await this.readExpected(request, call);
      const auditDetails = { artifactId: request.artifactId, ...request.expected };
      return call.once({ ...INSTALL, auditDetails }, () =>
        this.publish(request, bytes, call).catch((error: unknown) => {
          throw toProblem(error).with({ outcome: 'not_sent' });
        }),
      );
    });
  }

  /** For a repeated call: looks at the destination, and neither reads the store nor writes. */
  verify(args: DownloadArtifactArguments, call: ToolCall): Promise<ToolResult> {
    return this.attempt(args, call, async ({ artifactId, path, expected }) => {
      await this.assets.authorize(call.run, artifactId);
      const occupant = await this.workspaces.inspect(call.run.workspace!.binding, path, expected);
      if (occupant === 'absent') throw destinationMissing(path);
      if (occupant === 'different') throw destinationConflict(path);
      await this.record(call, { artifactId, ...expected, outcome: 'verified' });
      return { ok: true, path, ...expected };
    });
  }

  private async attempt(
    args: DownloadArtifactArguments,
    call: ToolCall,
    work: (request: InstallRequest) => Promise<ToolResult>,
  ): Promise<ToolResult> {
    try {
      await call.recheck();
      return await work(toInstallRequest(args));
    } catch (error) {
      const problem = toProblem(error);
      // An attempt that took a receipt is audited as that receipt is freed.
      if (problem.extensions.outcome !== 'not_sent') {
        await this.record(call, { artifactId: args.artifactId, outcome: 'refused', code: problem.code });
      }
      throw problem;
    }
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
    throw new Problem(409, 'artifact_mismatch', detail);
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

  /** These attempts changed nothing, so a record that cannot be written must not hide their answer. */
  private async record({ run, callId }: ToolCall, details: AuditDetails): Promise<void> {
    await this.audit.record(INSTALL.auditAction, run, { callId, ...details }).catch((error: unknown) => {
      this.logger.error({ message: 'An install could not be audited', ...describeError(error) });
    });
  }
}

function tooLarge(byteSize: number, maxBytes: number): Problem {
  return new Problem(
    413,
    'artifact_too_large',
    `The artifact has ${byteSize} bytes, and an install takes at most ${maxBytes}. ` +
      'Page it with responseText, ask query_artifact, or narrow the source query and save that response.',
  );
}

function destinationMissing(path: string): Problem {
  return new Problem(
    409,
    'destination_missing',
    `${quoted(path)} is not in the workspace, and a repeated call only verifies. To install it, send the same arguments under a new call id.`,
  );
}
