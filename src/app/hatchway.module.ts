import { type DynamicModule, type FactoryProvider, Module, type ModuleMetadata } from '@nestjs/common';
import { SETTINGS, type Settings } from '../../config/index.js';
import { ArtifactInstallModule } from '../artifact-install/index.js';
import { AssetsModule } from '../assets/index.js';
import { CaptureModule } from '../capture/index.js';
import { CatalogModule } from '../catalog/index.js';
import { DispatchModule } from '../dispatch/index.js';
import { HistoryModule } from '../history/index.js';
import { HostsModule } from '../hosts/index.js';
import { ImageGenModule } from '../image-gen/index.js';
import { McpModule } from '../mcp/index.js';
import { OperationsModule } from '../operations/index.js';
import { PaperclipModule } from '../paperclip/index.js';
import { PlatformModule } from '../platform/index.js';
import { PolicyModule } from '../policy/index.js';
import { QuotaModule } from '../quota/index.js';
import { ReceiptsModule } from '../receipts/index.js';
import { RunsModule } from '../runs/index.js';
import { ToolsModule } from '../tools/index.js';
import { WorkspacesModule } from '../workspaces/index.js';

const MODULES = [
  PlatformModule,
  RunsModule,
  ToolsModule,
  ReceiptsModule,
  HostsModule,
  WorkspacesModule,
  PolicyModule,
  QuotaModule,
  AssetsModule,
  CatalogModule,
  CaptureModule,
  DispatchModule,
  ArtifactInstallModule,
  ImageGenModule,
  HistoryModule,
  PaperclipModule,
  McpModule,
  OperationsModule,
];

@Module({})
class SettingsModule {}

/** All of Hatchway, as a module of a Nest application on Fastify. */
@Module({})
export class HatchwayModule {
  /** For settings that are already resolved. */
  static withSettings(settings: Settings): DynamicModule {
    return assemble({ useFactory: () => settings });
  }
}

function assemble(
  factory: Omit<FactoryProvider<Settings>, 'provide'>,
  imports: ModuleMetadata['imports'] = [],
): DynamicModule {
  const providers = [{ ...factory, provide: SETTINGS }];
  const settings = { module: SettingsModule, global: true, imports, providers, exports: [SETTINGS] };
  return { module: HatchwayModule, global: true, imports: [settings, ...MODULES], exports: MODULES };
}
