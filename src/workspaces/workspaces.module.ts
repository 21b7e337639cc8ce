import { Module } from '@nestjs/common';
import { DiscoveryModule } from '@nestjs/core';
import { LocalWorkspaceType } from './local/local-workspace-type.js';
import { Workspaces } from './workspaces.service.js';

@Module({
  imports: [DiscoveryModule],
  providers: [Workspaces, LocalWorkspaceType],
  exports: [Workspaces],
})
export class WorkspacesModule {}
