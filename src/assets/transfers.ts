import { Injectable, Logger } from '@nestjs/common';
import { MIB } from '../../config/index.js';
import { describeError } from '../platform/index.js';
import { CaptureAdmission, Reservations } from '../quota/index.js';
import { type ScratchFile, scratchFailed } from './scratch-file.js';
import { Spool } from './spool.js';

/** The call for which a large file is moved. */
interface TransferCall {
  run: { companyId: string };
  /** Throws once the run may no longer act. */
  recheck(): Promise<unknown>;
}

/** One large upload or install, while it holds its slot. */
export interface Transfer {
  /** To be told of each chunk that is copied. It throws once the run has ended or the slot is lost. */
  moved(byteSize: number): Promise<void>;
  /** Opens a scratch file, which goes when the transfer ends. */
  openScratch(): Promise<ScratchFile>;
}

const BYTES_BETWEEN_CHECKS = 8 * MIB;

/** Large uploads and installs share the capture slots, which bound the disk and bandwidth that a company can take. */
@Injectable()
export class Transfers {
  private readonly logger = new Logger('Assets');

  constructor(
    private readonly admission: CaptureAdmission,
    private readonly reservations: Reservations,
    private readonly spool: Spool,
  ) {}

  hold<Result>(call: TransferCall, work: (transfer: Transfer) => Promise<Result>): Promise<Result> {
    const claim = { companyId: call.run.companyId, isTransfer: true };
    return this.admission.admit(claim, this.spool.machineId(), async ({ id, lost }) => {
      let scratch: ScratchFile | undefined;
      let uncheckedBytes = 0;
      try {
        return await work({
          async moved(byteSize) {
            lost.throwIfAborted();
            if ((uncheckedBytes += byteSize) < BYTES_BETWEEN_CHECKS) return;
            uncheckedBytes = 0;
            await call.recheck();
          },
          openScratch: async () => (scratch ??= await this.spool.openScratch(id).catch(scratchFailed)),
        });
      } finally {
        // A failure here must not hide the outcome. The slot then frees itself when its lease lapses.
        await Promise.all([scratch?.close(), this.reservations.release(id)]).catch((error: unknown) =>
          this.logger.warn({ message: 'A transfer could not give up its slot', ...describeError(error) }),
        );
      }
    });
  }
}
