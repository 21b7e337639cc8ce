import { Controller, Get } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import { WriteProbe } from '../database/write-probe.js';
import { Shutdown } from '../shutdown.js';
import { PublicRoute } from './route.js';

const OK = { status: 'ok' };

@ApiTags('Health')
@Controller()
export class HealthController {
  constructor(
    private readonly writeProbe: WriteProbe,
    private readonly shutdown: Shutdown,
  ) {}

  @Get('healthz')
  @PublicRoute({ summary: 'Whether the process is alive', returns: OK })
  live(): typeof OK {
    return OK;
  }

  // The catalog is loaded before the port opens, so it needs no check here.
  @Get('readyz')
  @PublicRoute({ summary: 'Whether the process can serve calls', returns: OK })
  async ready(): Promise<typeof OK> {
    this.shutdown.assertNotBegun();
    await this.writeProbe.check();
    return OK;
  }
}
