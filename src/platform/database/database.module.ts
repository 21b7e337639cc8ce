import { Module } from '@nestjs/common';
import { TypeOrmModule } from '@nestjs/typeorm';
import { DATA_SOURCE, dataSourceOptions, SETTINGS, type Settings } from '../../../config/index.js';
import { connect } from './connect.js';
import { DatabaseServer } from './database-server.js';
import { Database } from './database.js';
import { WriteProbe } from './write-probe.js';

@Module({
  providers: [
    {
      provide: DatabaseServer,
      inject: [SETTINGS],
      useFactory: (settings: Settings) => DatabaseServer.open(settings),
    },
  ],
  exports: [DatabaseServer],
})
class DatabaseServerModule {}

/** A module adds its entities with `TypeOrmModule.forFeature([...], DATA_SOURCE)`. */
@Module({
  imports: [
    DatabaseServerModule,
    TypeOrmModule.forRootAsync({
      name: DATA_SOURCE,
      imports: [DatabaseServerModule],
      inject: [DatabaseServer, SETTINGS],
      useFactory: ({ url }: DatabaseServer, { limits }: Settings) => ({
        ...dataSourceOptions(url, limits),
        name: DATA_SOURCE,
        autoLoadEntities: true,
        toRetry: () => false,
      }),
      dataSourceFactory: (options) => connect(options!),
    }),
  ],
  providers: [Database, WriteProbe],
  exports: [Database, WriteProbe],
})
export class DatabaseModule {}
