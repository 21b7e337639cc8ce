# export GITEA_TOKEN=...
hosts:
  - name: gitea
    openapi: https://gitea.example.com/swagger.v1.json
    baseUrl: https://gitea.example.com/api/v1
    auth: { type: bearer, tokenEnv: GITEA_TOKEN }
    followRedirects: [self] # A renamed repository answers 301.
    rules:
      - { match: 'POST /markdown/**', read: true }
      - { match: '* /users/*/tokens', sensitive: true }
      - { match: '* /admin/**', deny: true }
      # With an administrator's token, this parameter acts as any user.
      - { match: '* /**', when: { query.sudo: '*' }, deny: true }
      - { match: 'DELETE /**', approval: true }
      - { match: 'DELETE /repos/*/*', deny: true }
