# export SLACK_BOT_TOKEN=xoxb-...
hosts:
  - name: slack
    openapi: https://raw.githubusercontent.com/slackapi/slack-api-specs/master/web-api/slack_web_openapi_v2.json
    baseUrl: https://slack.com/api
    auth: { type: bearer, tokenEnv: SLACK_BOT_TOKEN }
    rules:
      - match: '* /**'
        note: 'Leave "token" out: it is added for you. Slack answers 200 to a failure too, so check "ok" in the data.'
      - { match: '* /admin.*', deny: true }
      - { match: '* /oauth.*', deny: true }
      # These two are GETs, but they end the app's access.
      - { match: 'GET /auth.revoke', deny: true }
      - { match: 'GET /apps.uninstall', deny: true }
