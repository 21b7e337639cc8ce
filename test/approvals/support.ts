import type { Hatchway, Reply } from '../support/index.js';

export const remove = (id: string | number = 1) => ({
  operationId: 'DELETE /items/{id}',
  pathParams: { id },
});

export const decisionsAt = ({ admin }: Pick<Hatchway, 'admin'>) => ({
  approve: (id: string, body?: object) => admin('POST', `/admin/v1/approvals/${id}/approve`, body),
  deny: (id: string, body?: object) => admin('POST', `/admin/v1/approvals/${id}/deny`, body),
  statusOf: async (id: string) => (await admin('GET', `/admin/v1/approvals/${id}`)).body.status,
});

/** The approval that a reply asks for. */
export function heldAs({ status, body }: Reply): string {
  expect([status, body.code]).toEqual([409, 'approval_required']);
  return body.approvalId;
}
