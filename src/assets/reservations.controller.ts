import { Controller, Get, Post } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import { GIB } from '../../config/index.js';
import {
  AdminRoute,
  BooleanField,
  IdField,
  IdParam,
  JsonBody,
  type JsonObject,
  type Page,
  PageQuery,
  QueryDto,
} from '../platform/index.js';
import { Reservations } from '../quota/index.js';
import { Reconciler } from './reconciler.js';

class ReservationQuery extends PageQuery {
  @IdField({ optional: true }) companyId?: string;
  @IdField({ optional: true }) runId?: string;
}

class ReconcileRequest {
  @BooleanField({
    optional: true,
    description: 'Vouch that the machine which held the temporary file is gone.',
  })
  force?: boolean;
}

const EXAMPLE = {
  id: '0b0e4a52-6f0c-4d0e-9d53-3a1f5c7e2b11',
  companyId: 'acme',
  runId: 'run-1',
  byteSize: GIB,
  running: false,
  temporaryFileOn: 'gateway-2',
  createdAt: '2026-01-01T12:00:00.000Z',
};

@ApiTags('Storage')
@Controller('admin/v1/reservations')
export class ReservationsController {
  constructor(
    private readonly reservations: Reservations,
    private readonly reconciler: Reconciler,
  ) {}

  @Get()
  @AdminRoute({
    summary: 'List reservations that have no asset, newest first',
    returns: { items: [EXAMPLE], nextCursor: null },
  })
  list(@QueryDto(ReservationQuery) query: ReservationQuery): Promise<Page<JsonObject>> {
    return this.reservations.listUnattached(query, (reservation) => {
      const { id, companyId, runId, byteSize, running, machineId, hostname, createdAt } = reservation;
      return { id, companyId, runId, byteSize, running, temporaryFileOn: machineId && hostname, createdAt };
    });
  }

  @Post(':id/reconcile')
  @AdminRoute({
    summary: 'Remove what a failed capture left behind, then refund it',
    returns: { id: EXAMPLE.id, refundedBytes: GIB },
  })
  async reconcile(
    @IdParam('id', EXAMPLE.id) id: string,
    @JsonBody(ReconcileRequest, { example: { force: false } }) { force = false }: ReconcileRequest,
  ): Promise<JsonObject> {
    return { id, refundedBytes: await this.reconciler.reconcile(id, force) };
  }
}
