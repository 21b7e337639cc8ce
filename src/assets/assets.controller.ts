import { Controller, Delete, Get, Inject, Post, Req } from '@nestjs/common';
import { ApiBody, ApiConsumes, ApiTags } from '@nestjs/swagger';
import type { FastifyRequest } from 'fastify';
import { SETTINGS, type Settings } from '../../config/index.js';
import {
  AdminRoute,
  AuditLog,
  ChoiceField,
  IdField,
  IdParam,
  type JsonObject,
  listPage,
  type Page,
  PageQuery,
  QueryDto,
  TextField,
} from '../platform/index.js';
import { type Asset, ASSET_KINDS, type AssetKind } from './asset.entity.js';
import { AssetWriter } from './asset-writer.js';
import { Assets } from './assets.js';
import { MAX_LABEL_LENGTH, readUpload } from './upload.js';

class AssetQuery extends PageQuery {
  @IdField({ optional: true }) companyId?: string;
  @IdField({ optional: true }) runId?: string;
  @IdField({ optional: true }) agentId?: string;
  @ChoiceField(ASSET_KINDS, { optional: true }) kind?: AssetKind;
}

class UploadQuery {
  @TextField({ optional: true, maxLength: MAX_LABEL_LENGTH, example: 'notes.txt' }) fileName?: string;
}

export const EXAMPLE_ASSET_ID = '7c9e6679-7425-40de-944b-e07fc1f90ae7';
const EXAMPLE = {
  assetId: EXAMPLE_ASSET_ID,
  artifactId: EXAMPLE_ASSET_ID,
  kind: 'attachment',
  companyId: 'acme',
  byteSize: 5,
  sha256: '2cf24dba5fb0a30e26e83b2ac5b9e29e1b161e5c1fa7425e73043362938b9824',
  contentType: 'text/plain',
  fileName: 'notes.txt',
  deniedAt: null,
  createdAt: '2026-01-01T12:00:00.000Z',
};

@ApiTags('Storage')
@Controller('admin/v1')
export class AssetsController {
  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly assets: Assets,
    private readonly writer: AssetWriter,
    private readonly audit: AuditLog,
  ) {}

  @Post('companies/:companyId/assets')
  @AdminRoute({
    summary: "Hand a file to a company's runs",
    description: 'Send the file as the body with its Content-Type, or as the one file of a multipart form.',
    status: 201,
    returns: EXAMPLE,
  })
  @ApiConsumes('text/plain', 'application/octet-stream')
  @ApiBody({ schema: { type: 'string', format: 'binary' }, examples: { example: { value: 'hello' } } })
  async upload(
    @IdParam('companyId', 'acme') companyId: string,
    @QueryDto(UploadQuery) { fileName }: UploadQuery,
    @Req() request: FastifyRequest,
  ): Promise<JsonObject> {
    const { bytes, ...labels } = await readUpload(request, this.settings.limits.attachmentBytes, fileName);
    const asset = await this.writer.write({
      row: { kind: 'attachment', companyId, ...labels },
      content: () => [bytes],
      onCreate: ({ id, byteSize }, transaction) =>
        this.audit.record('asset.uploaded', { companyId }, { assetId: id, byteSize }, transaction),
    });
    return view(asset);
  }

  @Get('assets')
  @AdminRoute({ summary: 'List assets, newest first', returns: { items: [EXAMPLE], nextCursor: null } })
  list(@QueryDto(AssetQuery) query: AssetQuery): Promise<Page<JsonObject>> {
    const { companyId, runId, agentId, kind } = query;
    return listPage(this.assets.rows, query, { where: { companyId, runId, agentId, kind }, view });
  }

  @Get('assets/:assetId')
  @AdminRoute({ summary: 'Show an asset', returns: EXAMPLE })
  async show(@IdParam('assetId', EXAMPLE_ASSET_ID) assetId: string): Promise<JsonObject> {
    return view(await this.assets.require(assetId));
  }

  @Post('assets/:assetId/deny')
  @AdminRoute({
    summary: 'Mark an asset as failing content screening, so that no run can use it',
    returns: { ...EXAMPLE, deniedAt: '2026-01-01T12:05:00.000Z' },
  })
  async deny(@IdParam('assetId', EXAMPLE_ASSET_ID) assetId: string): Promise<JsonObject> {
    await this.assets.deny(await this.assets.require(assetId));
    return this.show(assetId);
  }

  @Delete('assets/:assetId')
  @AdminRoute({ summary: 'Delete an asset and free its quota', status: 204 })
  async delete(@IdParam('assetId', EXAMPLE_ASSET_ID) assetId: string): Promise<void> {
    await this.assets.delete(await this.assets.require(assetId));
  }
}

/** The tools call the id `artifactId`. */
function view({ id, seq: _seq, ...asset }: Asset): JsonObject {
  return { assetId: id, artifactId: id, ...asset };
}
