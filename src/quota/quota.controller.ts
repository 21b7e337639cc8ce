import { Controller, Get, Inject } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import { GIB, SETTINGS, type Settings } from '../../config/index.js';
import { AdminRoute, IdParam } from '../platform/index.js';
import { Reservations } from './reservations.js';

interface Quota {
  maxBytes: number;
  storedBytes: number;
  reservedBytes: number;
}

@ApiTags('Storage')
@Controller('admin/v1/companies/:companyId/quota')
export class QuotaController {
  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly reservations: Reservations,
  ) {}

  @Get()
  @AdminRoute({
    summary: "Show how much of a company's storage for responses is in use",
    returns: { maxBytes: 20 * GIB, storedBytes: 5_242_880, reservedBytes: GIB },
  })
  async show(@IdParam('companyId', 'acme') companyId: string): Promise<Quota> {
    const { storedBytes, reservedBytes } = await this.reservations.usage(companyId);
    return { maxBytes: this.settings.limits.companyCaptureBytes, storedBytes, reservedBytes };
  }
}
