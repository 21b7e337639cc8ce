export { CaptureAdmission, type Claim } from './capture-admission.js';
export { Lease } from './lease.js';
export { QuotaModule } from './quota.module.js';
export { Reservation } from './reservation.entity.js';
export { Reservations } from './reservations.js';
