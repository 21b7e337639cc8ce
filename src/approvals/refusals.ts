import { Problem } from '../errors/index.js';
import { describeMove } from './held-request.js';
import type { PlanDto, PlanItemDto } from './plan.dto.js';

export function approvalRequired(
  extensions: { approvalId: string; approvalUrl?: string; plan?: PlanDto },
  items: PlanItemDto[],
): Problem {
  const what =
    items.length === 1 ? 'this request, so it was not' : `these ${items.length} requests, so none was`;
  const [move] = items.flatMap(({ secrets = [] }) => secrets);
  const why = move
    ? ` ${describeMove(move)} A rule "acceptSecrets: [${move.from.host}]" on that operation would allow it for good.`
    : '';
  const how = extensions.approvalUrl
    ? 'Give them approvalUrl'
    : 'Ask your user to run "hatchway open" in a terminal';
  return Problem.of(
    'approval_required',
    `A person must allow ${what} sent.${why} ${how}, and repeat the call unchanged once they have decided. Do not look for a way around it.`,
    { ...extensions, outcome: 'not_sent' },
  );
}

/** It has no `approvalId`, since the job first plans the rest of its work, and then asks once for all of it. */
export function planRequired(): Problem {
  return Problem.of('approval_required', 'A person must allow this request, so it was not sent.', {
    outcome: 'not_sent',
  });
}

export function needsPlan(error: unknown): boolean {
  return error instanceof Problem && error.code === 'approval_required' && !error.extensions.approvalId;
}

export function approvalDenied(approvalId: string, reason: string | undefined): Problem {
  const why = reason === undefined ? '' : ` Their reason: ${JSON.stringify(reason)}.`;
  return Problem.of(
    'approval_denied',
    `A person has denied this request.${why} Do not try it in another way. Sending the request again would ask them again.`,
    { approvalId, reason },
  );
}

export function tooManyPending(limit: number): Problem {
  return Problem.of(
    'approval_limit',
    `This task already has ${limit} calls waiting for a person. Wait until some are decided. One script can ask for many calls at once.`,
  );
}
