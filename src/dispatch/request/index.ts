export { bodyFieldNames } from './body-description.js';
export { encodeBody } from './encode-body.js';
export { planRequest } from './plan-request.js';
export type {
  BodyPlan,
  EncodedBody,
  RequestArguments,
  RequestContext,
  RequestPlan,
  UploadFile,
} from './request-plan.js';
