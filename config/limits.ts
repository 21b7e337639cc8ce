export const KIB = 1024;
export const MIB = 1024 * KIB;
export const GIB = 1024 * MIB;

/** Every bound that Hatchway enforces. Code reads them from the settings, so a test can shrink one. */
export interface Limits {
  requestsPerMinute: number;
  receiptsPerRun: number;
  inlineBytes: number;
  smallCaptureBytes: number;
  urlBytes: number;
  /** Body and files of one request to a host; also one history submission. */
  requestBytes: number;
  sensitiveResponseBytes: number;
  captureBytes: number;
  runCaptureBudgetBytes: number;
  companyCaptureBytes: number;
  capturesPerCompany: number;
  capturesPerProcess: number;
  queryJsonBytes: number;
  attachmentBytes: number;
  installBytes: number;
  imageBytes: number;
  documentBytes: number;
  /** Connecting, and each wait for bytes. */
  stallMs: number;
  downloadMs: number;
  /** How long a receipt or a capture slot outlives the process that holds it. */
  leaseMs: number;
  runTokenSeconds: number;
}

export const DEFAULT_LIMITS: Readonly<Limits> = {
  requestsPerMinute: 6000,
  receiptsPerRun: 512,
  inlineBytes: 24 * KIB,
  smallCaptureBytes: 24 * KIB,
  urlBytes: 16 * KIB,
  requestBytes: 10 * MIB,
  sensitiveResponseBytes: 10 * MIB,
  captureBytes: GIB,
  runCaptureBudgetBytes: 4 * GIB,
  companyCaptureBytes: 20 * GIB,
  capturesPerCompany: 2,
  capturesPerProcess: 4,
  queryJsonBytes: 256 * MIB,
  attachmentBytes: 10 * MIB,
  installBytes: 10 * MIB,
  imageBytes: 32 * MIB,
  documentBytes: 64 * MIB,
  stallMs: 30_000,
  downloadMs: 10 * 60_000,
  leaseMs: 15_000,
  runTokenSeconds: 48 * 3600,
};

/** Levels of nesting allowed in a JSON value that a caller sends. */
export const MAX_NESTING = 128;
