import { Inject, Injectable } from '@nestjs/common';
import iconv from 'iconv-lite';
import { type Limits, SETTINGS, type Settings } from '../../config/index.js';
import { type Asset, AssetWriter } from '../assets/index.js';
import { Metrics } from '../platform/index.js';
import { BodyError, tooLarge } from './body-result.js';
import { looksLikeText, UTF8 } from './media-type.js';
import type { Reading } from './read-options.js';
import { recheck } from './recheck.js';
import { HEAD_BYTES } from './reference.js';

/** Streams a response into an asset, within the capture limits and for as long as its run has authority. */
@Injectable()
export class Snapshots {
  private readonly limits: Limits;

  constructor(
    @Inject(SETTINGS) settings: Settings,
    private readonly writer: AssetWriter,
    private readonly metrics: Metrics,
  ) {
    this.limits = settings.limits;
  }

  /** Also gives the first bytes, so that a preview needs no read from the store. */
  async capture(reading: Reading): Promise<{ asset: Asset; head: Buffer }> {
    const { body, call, host, apiOperationId, remoteAssetId, declaredBytes = 0 } = reading;
    const { runId, companyId, agentId, responsibleUserId } = call.run;
    const { smallCaptureBytes } = this.limits;
    body.watch(() => recheck(call));
    const isSmall = declaredBytes <= smallCaptureBytes && (await body.endsWithin(smallCaptureBytes));
    const contentType = reading.contentType ?? (await guessContentType(reading));
    const head: Buffer[] = [];
    const asset = await this.writer.write({
      row: {
        kind: 'snapshot',
        companyId,
        runId,
        agentId,
        responsibleUserId,
        host,
        apiOperationId,
        remoteAssetId,
        contentType,
      },
      charge: { runId, byteSize: isSmall ? body.byteSize : undefined },
      content: (lost) => this.screened(reading, head, lost),
      confirm: () => recheck(call, { recent: false }),
    });
    this.metrics.capturedBytes.inc(asset.byteSize);
    return { asset, head: Buffer.concat(head, Math.min(HEAD_BYTES, asset.byteSize)) };
  }

  /** Each chunk passes the size limit and the search for the credential before it is written. */
  private async *screened(reading: Reading, head: Buffer[], lost: AbortSignal): AsyncGenerator<Buffer> {
    const { body } = reading;
    const holdsCredential = credentialScanner(reading);
    lost.throwIfAborted();
    lost.addEventListener('abort', () => body.stop(lost.reason));
    let byteSize = 0;
    for await (const chunk of body.stream()) {
      if (byteSize < HEAD_BYTES) head.push(chunk);
      byteSize += chunk.length;
      if (byteSize > this.limits.captureBytes) throw tooLarge(this.limits.captureBytes);
      if (holdsCredential(chunk)) {
        throw new BodyError({
          error: 'api_response_contains_credential',
          guidance:
            "The response holds the host's credential, so it was not stored. Narrow or page the query so that it fits inline, where the credential is masked.",
        });
      }
      yield chunk;
    }
  }
}

async function guessContentType({ body }: Reading): Promise<string> {
  await body.endsWithin(0);
  return looksLikeText(body.bytes, body.isWhole) ? 'text/plain' : 'application/octet-stream';
}

/** In a charset such as UTF-16, a credential shows only once the text is decoded. */
function credentialScanner({ mask, media }: Reading): (chunk: Buffer) => boolean {
  const inBytes = mask.scanner();
  if (media.charset === UTF8) return inBytes;
  const inText = mask.scanner();
  const decoder = iconv.getDecoder(media.charset as iconv.Encoding);
  return (chunk) => inBytes(chunk) || inText(Buffer.from(decoder.write(chunk)));
}
