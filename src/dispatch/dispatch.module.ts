import { Module } from '@nestjs/common';
import { AssetsModule } from '../assets/index.js';
import { CaptureModule } from '../capture/index.js';
import { CatalogModule } from '../catalog/index.js';
import { HostsModule } from '../hosts/index.js';
import { PolicyModule } from '../policy/index.js';
import { WorkspacesModule } from '../workspaces/index.js';
import { CallApiTool } from './call-api.tool.js';
import { Courier } from './courier.js';
import { Dispatcher } from './dispatcher.js';
import { SaveApiResponseTool } from './save-api-response.tool.js';
import { Uploads } from './uploads.js';

@Module({
  imports: [AssetsModule, CaptureModule, CatalogModule, HostsModule, PolicyModule, WorkspacesModule],
  providers: [CallApiTool, Courier, Dispatcher, SaveApiResponseTool, Uploads],
  exports: [Dispatcher],
})
export class DispatchModule {}
