import { Injectable, Logger } from '@nestjs/common';
import { DiscoveryService } from '@nestjs/core';
import { describeError, discover, type JsonObject, Problem } from '../platform/index.js';
import { invalidWorkspace } from './binding-fields.js';
import { digestOf, type FileDigest } from './file-digest.js';
import { WorkspaceFault, workspaceUnavailable, workspaceUnusable } from './workspace-fault.js';
import { parsePath, stagingPathIn, type WorkspacePath } from './workspace-path.js';
import {
  type Occupant,
  type OpenWorkspace,
  type WorkspaceBinding,
  type WorkspaceType,
  WorkspaceTypeProvider,
} from './workspace-type.js';

/** What had the name before the install, so `absent` means created; `unknown` if the answer was lost. */
export type InstallOutcome = Occupant | 'unknown';

/** Confined reads and create-only installs, the same on every type of workspace. Refusals are `Problem`s. */
@Injectable()
export class Workspaces {
  private readonly logger = new Logger(Workspaces.name);
  private discovered?: WorkspaceType[];

  constructor(private readonly discovery: DiscoveryService) {}

  /** Checks the `workspace` of a run's binding and gives what to keep, credentials included. */
  async admit(given: JsonObject): Promise<WorkspaceBinding> {
    const type = this.types.find(({ name }) => name === given.type);
    if (type) return type.admit(given);
    throw invalidWorkspace(`"type" must be one of ${this.types.map(({ name }) => name).join(', ')}.`);
  }

  describe(binding: WorkspaceBinding): JsonObject {
    const { type, root } = binding;
    return this.types.find(({ name }) => name === type)?.describe(binding) ?? { type, root };
  }

  read(binding: WorkspaceBinding, path: string, maxBytes: number, tooLarge: () => Problem): Promise<Buffer> {
    return this.use(binding, path, async (workspace, file) => {
      try {
        return await workspace.read(file, maxBytes);
      } catch (error) {
        throw error instanceof WorkspaceFault && error.reason === 'too_large' ? tooLarge() : error;
      }
    });
  }

  /** Looks at a destination and changes nothing. */
  inspect(binding: WorkspaceBinding, path: string, expected: FileDigest): Promise<Occupant> {
    return this.use(binding, path, (workspace, file) => workspace.inspect(file, expected));
  }

  /**
   * Creates a file unless its name is taken. `beforePublish` runs once the bytes are staged, and stops
   * the install by throwing. Whenever this throws, nothing was published.
   */
  install(
    binding: WorkspaceBinding,
    path: string,
    bytes: Buffer,
    beforePublish: () => Promise<unknown>,
  ): Promise<InstallOutcome> {
    return this.use(binding, path, async (workspace, { folders, name }) => {
      const expected = digestOf(bytes);
      const occupant = await workspace.inspect({ folders, name }, expected);
      if (occupant !== 'absent') return occupant;

      const staging = stagingPathIn(folders);
      try {
        await workspace.stage(staging, bytes);
        await beforePublish();
      } catch (error) {
        await this.tidy(() => workspace.discard(staging));
        throw error;
      }
      try {
        return await workspace.publish(staging, name, expected);
      } catch (error) {
        await this.tidy(() => workspace.discard(staging));
        if (error instanceof WorkspaceFault) throw error;
        return 'unknown';
      }
    });
  }

  /** Whether `path` is free. If it is, also proves that its folder takes new files, by creating and removing one. */
  rehearseInstall(binding: WorkspaceBinding, path: string): Promise<boolean> {
    return this.use(binding, path, async (workspace, file) => {
      const bytes = Buffer.from('\n');
      if ((await workspace.inspect(file, digestOf(bytes))) !== 'absent') return false;
      const [staging, trial] = [stagingPathIn(file.folders), stagingPathIn(file.folders)];
      try {
        await workspace.stage(staging, bytes);
        await workspace.publish(staging, trial.name, digestOf(bytes));
        return true;
      } catch (error) {
        await this.tidy(() => workspace.discard(staging));
        throw error;
      } finally {
        await this.tidy(() => workspace.discard(trial));
      }
    });
  }

  private get types(): WorkspaceType[] {
    return (this.discovered ??= discover<WorkspaceType>(this.discovery, WorkspaceTypeProvider));
  }

  private async use<Result>(
    binding: WorkspaceBinding,
    path: string,
    work: (workspace: OpenWorkspace, file: WorkspacePath) => Promise<Result>,
  ): Promise<Result> {
    const file = parsePath(path);
    const type = this.types.find(({ name }) => name === binding.type);
    if (!type) throw workspaceUnusable(`This process has no workspace type "${binding.type}".`);
    let workspace: OpenWorkspace | undefined;
    try {
      workspace = await type.open(binding);
      return await work(workspace, file);
    } catch (error) {
      if (error instanceof Problem) throw error;
      if (error instanceof WorkspaceFault) throw error.toProblem(path);
      this.logger.warn({ message: 'A workspace step failed', type: type.name, ...describeError(error) });
      throw workspaceUnavailable('The workspace did not answer.');
    } finally {
      await this.tidy(() => workspace?.close());
    }
  }

  /** A failed clean-up must not hide the outcome; at worst it leaves a staging file. */
  private async tidy(cleanUp: () => unknown): Promise<void> {
    try {
      await cleanUp();
    } catch (error) {
      this.logger.debug({ message: 'A workspace clean-up failed', ...describeError(error) });
    }
  }
}
