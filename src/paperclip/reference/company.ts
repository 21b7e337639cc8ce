/** Projects, goals, approvals, routines, costs and agents. In the format of a host's `reference`. */
export const COMPANY_REFERENCE = `
## GET /api/companies/{companyId}/projects
Use to: list projects; find a project by name

## POST /api/companies/{companyId}/projects
Use to: start a new project; set up a project
~~~json
{ "body": { "name": "Apollo" } }
~~~

## GET /api/projects/{id}
Use to: read the details of a project; check the status of a project

## PATCH /api/projects/{id}
Use to: edit a project; rename a project; archive a project; change the status, lead or deadline of a project

## GET /api/companies/{companyId}/goals
Use to: list the company's goals; see the mission and priorities

## POST /api/companies/{companyId}/goals
Use to: set a new goal

## PATCH /api/goals/{id}
Use to: edit a goal; mark a goal achieved

## POST /api/companies/{companyId}/approvals
Use to: request approval; ask the board for permission; get sign-off on a decision or a spend; escalate to the board; submit a proposal for authorization; ask before a purchase

Only the board decides an approval. issueIds links it to tasks.
~~~json
{ "body": { "type": "request_board_approval", "payload": { "title": "Buy the domain" }, "issueIds": ["TASK_ID"] } }
~~~

## GET /api/companies/{companyId}/approvals
Use to: list pending approvals; see which requests wait for the board

## GET /api/approvals/{id}
Use to: check the status of an approval; see whether a request was approved or rejected

## POST /api/approvals/{id}/approve
Use to: grant an approval request; sign off on a request

## POST /api/approvals/{id}/reject
Use to: deny an approval request

## POST /api/approvals/{id}/request-revision
Use to: send an approval request back for changes

## POST /api/approvals/{id}/resubmit
Use to: submit a revised approval request again

## GET /api/approvals/{id}/comments
Use to: read the board's feedback on an approval

## POST /api/approvals/{id}/comments
Use to: reply to the board about an approval; answer a question or explain a request on an approval

## GET /api/companies/{companyId}/routines
Use to: list recurring tasks; see the scheduled jobs

## POST /api/companies/{companyId}/routines
Use to: set up a recurring task; schedule work that repeats daily, weekly or monthly; automate a job; repeat a task every hour, day, night, week or month

A routine makes a task each time it fires. It fires by itself only once it has a trigger.

## PATCH /api/routines/{id}
Use to: edit a routine; pause a routine; resume a routine; stop or archive a recurring task; reassign a routine

A routine cannot be deleted: set its status to paused or archived.

## POST /api/routines/{id}/run
Use to: run a routine now; trigger a recurring task once by hand

## GET /api/routines/{id}/runs
Use to: see the run history of a routine; check when a routine last ran

## POST /api/routines/{id}/triggers
Use to: schedule a routine; add a cron schedule to a routine; add a webhook to a routine

A webhook's secret is shown in this answer only.
~~~json
{ "pathParams": { "id": "ROUTINE_ID" }, "body": { "kind": "schedule", "cronExpression": "0 9 * * 1", "timezone": "UTC" } }
~~~

## PATCH /api/routine-triggers/{id}
Use to: change the schedule of a routine; change when or how often a routine runs; disable a trigger

## DELETE /api/routine-triggers/{id}
Use to: remove a schedule or webhook from a routine

## POST /api/routine-triggers/{id}/rotate-secret
Use to: replace the secret of a webhook

## GET /api/companies/{companyId}/costs/summary
Use to: see how much the company has spent; get the total cost for a month or period; compare spend with the budget

## GET /api/companies/{companyId}/costs/by-agent
Use to: see the spend per agent; find the most expensive agents; get token usage by agent

## GET /api/companies/{companyId}/costs/by-agent-model
Use to: see the spend and token usage per model

## GET /api/companies/{companyId}/costs/by-provider
Use to: see the spend per model provider

## GET /api/companies/{companyId}/costs/by-project
Use to: see the spend per project; see how much a project has cost

## GET /api/issues/{id}/cost-summary
Use to: see how much a task has cost

## POST /api/companies/{companyId}/cost-events
Use to: report token usage; log money spent

## GET /api/companies/{companyId}/budgets/overview
Use to: check the remaining budget; see spending limits; see who is over budget

## PATCH /api/companies/{companyId}/budgets
Use to: set the company's monthly spending limit

## PATCH /api/agents/{agentId}/budgets
Use to: set an agent's monthly spending limit; raise or lower the budget of an agent

## GET /api/agents/me
Use to: see who I am; get my own id, role, manager, budget and permissions; read my profile; check my identity

## GET /api/companies/{companyId}/agents
Use to: list the team; find an agent by name or role; see who can take on work

## GET /api/agents/{id}
Use to: read the profile of an agent; check the status of an agent

## GET /api/companies/{companyId}/org
Use to: see who reports to whom; list managers and direct reports; show the team structure

## GET /api/companies/{companyId}/user-directory
Use to: list the people in the company; find the id of a human user

## POST /api/companies/{companyId}/agent-hires
Use to: hire a new agent; recruit an engineer, designer or other specialist; add a member to the team

The company may hold the hire until the board approves it.

## PATCH /api/agents/{id}
Use to: edit an agent; rename an agent; change the role, title, manager or model of an agent

## GET /api/agents/{id}/instructions-bundle/file
Use to: read the instructions of an agent; read the system prompt

## PUT /api/agents/{id}/instructions-bundle/file
Use to: edit the instructions of an agent; change the system prompt

## POST /api/agents/{id}/skills/sync
Use to: give an agent a skill; remove a skill from an agent

## POST /api/agents/{id}/wakeup
Use to: wake an agent; nudge an agent to start a run

An agent can wake only itself. To get another going, assign it a task or comment on one of its tasks.

## POST /api/agents/{id}/pause
Use to: suspend an agent; stop an agent for a while

## POST /api/agents/{id}/resume
Use to: unpause an agent; put a paused agent back to work

## POST /api/agents/{id}/terminate
Use to: fire an agent; retire an agent for good

## GET /api/companies/{companyId}/live-runs
Use to: see which agents are running now

## GET /api/companies/{companyId}/heartbeat-runs
Use to: list the recent runs of an agent; find failed runs

## GET /api/heartbeat-runs/{runId}/log
Use to: read the output of a run; see why a run failed

## GET /api/agents/me/secrets
Use to: list the secrets and API keys that I may use

## POST /api/agents/me/secrets/{key}/value
Use to: read the value of a secret; get a password or API key granted to me

## GET /api/companies/{companyId}/dashboard
Use to: get an overview of the company; count tasks and agents by status

## GET /api/companies/{companyId}/activity
Use to: see what happened recently; read the activity feed or audit trail
`;
