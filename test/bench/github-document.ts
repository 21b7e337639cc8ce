import { packageFile } from '../support/package-file.js';

/** GitHub's OpenAPI document. */
export function githubDocument(): string {
  return packageFile('@octokit/openapi', '24.0.0', 'generated/api.github.com.json');
}
