import { Module } from '@nestjs/common';
import { DiscoveryModule } from '@nestjs/core';
import { DaytonaWorkspaceType } from './daytona/daytona-workspace-type.js';
import { LocalWorkspaceType } from './local/local-workspace-type.js';
import { SshWorkspaceType } from './ssh/ssh-workspace-type.js';
import { Workspaces } from './workspaces.service.js';

@Module({
  imports: [DiscoveryModule],
  providers: [Workspaces, LocalWorkspaceType, SshWorkspaceType, DaytonaWorkspaceType],
  exports: [Workspaces],
})
export class WorkspacesModule {}
