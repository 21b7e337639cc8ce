import { refusal, resultError } from './entry.js';

export const APPROVAL_ERRORS = {
  approval_denied: refusal(403, 'A person has refused this call.'),
  approval_not_found: refusal(404, 'No approval with this id is open to this caller.'),
  approval_required: refusal(409, 'The call waits until a person allows it.'),
  approval_limit: refusal(409, 'The task has too many calls waiting for a person.'),
  approval_not_pending: refusal(409, 'The approval has already been decided, or has lapsed.'),
  api_response_withheld: resultError('A rule hides fields of the response, and it is not JSON.'),
};
