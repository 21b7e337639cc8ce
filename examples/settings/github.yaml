# export GITHUB_TOKEN=...
hosts:
  - name: github
    openapi: https://raw.githubusercontent.com/github/rest-api-description/main/descriptions/api.github.com/api.github.com.json
    baseUrl: https://api.github.com
    auth: { type: bearer, tokenEnv: GITHUB_TOKEN }
    headers: { X-GitHub-Api-Version: '2022-11-28' }
    # A renamed repository, an archive and a job's log each answer with a redirect.
    followRedirects: [self, 'https://codeload.github.com', 'https://*.githubusercontent.com']
    rules:
      - { match: 'POST /repos/*/*/releases/*/assets', baseUrl: 'https://uploads.github.com' }
      - { match: 'POST /markdown/**', read: true }
      - { match: 'DELETE /repos/*/*', deny: true }
      - { match: 'DELETE /orgs/*', deny: true }
