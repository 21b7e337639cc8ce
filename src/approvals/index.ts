export { ApprovalRequests } from './approval-requests.js';
export {
  APPROVAL_STATUSES,
  type ApprovalDto,
  type ApprovalStatus,
  MAX_REASON_LENGTH,
  MAX_USES,
} from './approval.dto.js';
export { ApprovalsModule } from './approvals.module.js';
export { Approvals } from './approvals.service.js';
export { describeRequest, type HeldRequest } from './held-request.js';
export { localUser } from './local-user.js';
