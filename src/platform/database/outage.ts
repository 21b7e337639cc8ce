import { Problem } from '../problem.js';

// Classes 08 (connection), 53 (resources), 57 (shut down, cancelled) and 58 (system); lock time-outs; a read-only standby.
const OUTAGE_STATE = /^(08|53|57|58)\w{3}$|^(55P03|25006|40001|40P01)$/;
const NETWORK_CODE =
  /^(ECONNREFUSED|ECONNRESET|EPIPE|ETIMEDOUT|EHOSTUNREACH|ENETUNREACH|ENOTFOUND|EAI_AGAIN)$/;
// pg and TypeORM give these no code.
const DRIVER_MESSAGE =
  /^(Connection terminated|timeout exceeded when trying to connect|Query read timeout|Client has encountered a connection error|Client was closed|Cannot use a pool after|Query runner already released|Driver not Connected)/;

/** Whether an error from a database call means that PostgreSQL cannot serve now, and not that the query is wrong. */
export function isDatabaseOutage(error: unknown): boolean {
  const { code, message, severity } = (error ?? {}) as { code?: string; message?: string; severity?: string };
  if (severity === 'FATAL' || severity === 'PANIC') return true;
  return OUTAGE_STATE.test(code ?? '') || NETWORK_CODE.test(code ?? '') || DRIVER_MESSAGE.test(message ?? '');
}

export function databaseUnavailable(): Problem {
  return Problem.of(
    'database_unavailable',
    'Hatchway cannot reach its database. Wait a moment, then repeat the call with the same call id.',
  );
}
