import type { Limits } from '../../../config/index.js';
import { embedFiles } from './embedded-files.js';
import { encodeBody } from './encode-body.js';
import { bodyBudget } from './limits.js';
import type { EncodedBody, PlannedBody, UploadFile } from './request-plan.js';

/** Puts each file where the plan has a place for it, and gives the bytes to send. */
export function finishBody(
  plan: PlannedBody,
  files: readonly UploadFile[],
  limits: Pick<Limits, 'requestBytes'>,
): EncodedBody | undefined {
  if (plan.kind === 'embedded') return encodeBody(embedFiles(plan, files, bodyBudget(limits)), [], limits);
  if (plan.kind !== 'multipart') return encodeBody(plan, files, limits);
  return encodeBody(
    plan,
    files.map((file, at) => ({ ...file, field: plan.fileFields[at] })),
    limits,
  );
}
