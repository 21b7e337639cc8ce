import { createReadStream } from 'node:fs';
import type { Readable } from 'node:stream';
import type { MultipartUpload, S3 } from '@aws-sdk/client-s3';
import { Inject, Injectable, type OnApplicationShutdown } from '@nestjs/common';
import { MIB, type S3StorageSettings, SETTINGS, type Settings } from '../../../config/index.js';
import {
  type AssetStore,
  AssetStoreProvider,
  type ByteRange,
  type SpooledFile,
  type StoreReply,
} from './asset-store.js';
import { ResumingBody } from './resuming-body.js';

// S3's smallest part. An upload holds this much for each part in flight.
const PART_BYTES = 5 * MIB;
const PARTS_IN_FLIGHT = 2;
// A download holds its connection for as long as its reader takes, so the SDK's 50 would let one run starve the rest.
const AGENT = { maxSockets: Infinity };

interface Location {
  Bucket: string;
  Key: string;
}

/** A bucket on S3 or a service like it. Credentials come from the AWS SDK's usual sources. */
@Injectable()
@AssetStoreProvider()
export class S3Store implements AssetStore, OnApplicationShutdown {
  readonly type = 's3';
  private connection?: Promise<S3>;

  constructor(@Inject(SETTINGS) private readonly settings: Settings) {}

  async put(key: string, file: SpooledFile, signal: AbortSignal): Promise<void> {
    const [client, { Upload }] = await Promise.all([this.client(), import('@aws-sdk/lib-storage')]);
    signal.throwIfAborted();
    const body = createReadStream(file.path, { highWaterMark: MIB, signal });
    try {
      // A body that fails makes the upload abort its parts before it rejects, which `Upload.abort` does not wait for.
      await new Upload({
        client,
        params: { ...this.locate(key), Body: body, ContentLength: file.byteSize },
        partSize: PART_BYTES,
        queueSize: PARTS_IN_FLIGHT,
      }).done();
    } finally {
      body.destroy();
    }
  }

  async get(key: string, range: ByteRange): Promise<StoreReply> {
    const { body, sent } = await this.getRange(key, range);
    if (!sent) return { body };
    return { sent, body: new ResumingBody(body, sent, (rest) => this.getRange(key, rest)) };
  }

  async remove(key: string): Promise<void> {
    const client = await this.client();
    const location = this.locate(key);
    for (const { UploadId } of await openUploads(client, location)) {
      await client.abortMultipartUpload({ ...location, UploadId });
    }
    await client.deleteObject(location);
    if ((await openUploads(client, location)).length > 0 || (await exists(client, location))) {
      throw new Error('The bucket still holds the object or a part of it');
    }
  }

  async onApplicationShutdown(): Promise<void> {
    (await this.connection)?.destroy();
  }

  private async getRange(key: string, { start, end }: ByteRange): Promise<StoreReply> {
    const client = await this.client();
    const { Body, ContentRange } = await client.getObject({
      ...this.locate(key),
      Range: `bytes=${start}-${end - 1}`,
    });
    const sent = /^bytes (\d+)-(\d+)\/(\d+)$/.exec(ContentRange ?? '')?.map(Number);
    return { body: Body as Readable, sent: sent && { start: sent[1]!, end: sent[2]! + 1, total: sent[3]! } };
  }

  private locate(key: string): Location {
    const { bucket, prefix = '' } = this.settings.storage as S3StorageSettings;
    return { Bucket: bucket, Key: prefix === '' || prefix.endsWith('/') ? prefix + key : `${prefix}/${key}` };
  }

  private client(): Promise<S3> {
    const { region, endpoint, forcePathStyle } = this.settings.storage as S3StorageSettings;
    const { stallMs } = this.settings.limits;
    return (this.connection ??= import('@aws-sdk/client-s3').then(
      ({ S3 }) =>
        new S3({
          // A service at its own endpoint seldom has regions, but a signature needs one.
          region: region ?? (endpoint && 'us-east-1'),
          endpoint,
          forcePathStyle,
          // Parts are signed with their SHA-256 already, and not every such service knows the newer checksums.
          requestChecksumCalculation: 'WHEN_REQUIRED',
          responseChecksumValidation: 'WHEN_REQUIRED',
          requestHandler: {
            connectionTimeout: stallMs,
            socketTimeout: stallMs,
            httpAgent: AGENT,
            httpsAgent: AGENT,
          },
        }),
    ));
  }
}

async function openUploads(client: S3, { Bucket, Key }: Location): Promise<MultipartUpload[]> {
  const { Uploads = [] } = await client.listMultipartUploads({ Bucket, Prefix: Key });
  return Uploads.filter((upload) => upload.Key === Key);
}

async function exists(client: S3, location: Location): Promise<boolean> {
  try {
    await client.headObject(location);
    return true;
  } catch (error) {
    if ((error as Error).name === 'NotFound') return false;
    throw error;
  }
}
