import { Module } from '@nestjs/common';
import { DiscoveryModule } from '@nestjs/core';
import { ApprovalsModule } from '../approvals/index.js';
import { AssetsModule } from '../assets/index.js';
import { CaptureModule } from '../capture/index.js';
import { CatalogModule } from '../catalog/index.js';
import { HostsModule } from '../hosts/index.js';
import { PolicyModule } from '../policy/index.js';
import { WorkspacesModule } from '../workspaces/index.js';
import { ApiCalls } from './api-calls.js';
import { AssetPages } from './asset-pages.js';
import { CallApiTool } from './call-api.tool.js';
import { Dispatcher } from './dispatcher.js';
import { PageWalker } from './lists/page-walker.js';
import { Pager } from './lists/pager.js';
import { Presenter } from './presenter.js';
import { ReadApiTool } from './read-api.tool.js';
import { RequestPath } from './request-path.js';
import { SaveApiResponseTool } from './save-api-response.tool.js';
import { ShownHeaders } from './shown-headers.js';
import { AdmitStage } from './stages/admit.stage.js';
import { PrepareStage } from './stages/prepare.stage.js';
import { ReadStage } from './stages/read.stage.js';
import { RedirectStage } from './stages/redirect.stage.js';
import { ReserveStage } from './stages/reserve.stage.js';
import { SendStage } from './stages/send.stage.js';
import { UploadSources } from './upload-sources.js';
import { Uploads } from './uploads.js';

const STAGES = [PrepareStage, AdmitStage, ReserveStage, SendStage, RedirectStage, ReadStage];

@Module({
  imports: [
    ApprovalsModule,
    AssetsModule,
    CaptureModule,
    CatalogModule,
    DiscoveryModule,
    HostsModule,
    PolicyModule,
    WorkspacesModule,
  ],
  providers: [
    ...STAGES,
    ApiCalls,
    Pager,
    PageWalker,
    Presenter,
    AssetPages,
    CallApiTool,
    Dispatcher,
    ReadApiTool,
    RequestPath,
    SaveApiResponseTool,
    ShownHeaders,
    Uploads,
    UploadSources,
  ],
  exports: [ApiCalls, Pager, Dispatcher, RequestPath],
})
export class DispatchModule {}
