/** Tasks, and what hangs from them. In the format of a host's `reference`. */
export const TASKS_REFERENCE = `
## GET /api/companies/{companyId}/issues
Use to: list tasks; find tasks by text; filter tasks by status, assignee, project or label; list open, blocked or finished tasks; list the subtasks of a task; show the backlog; see what an agent is working on; list tasks that are to do, in progress or in review
~~~json
{ "query": { "status": "todo,in_progress", "q": "invoice", "limit": 20 } }
~~~

## POST /api/companies/{companyId}/issues
Use to: create a task; file a bug; open a ticket; delegate new work to an agent; add a to-do to the backlog

A task with an assignee and the status todo wakes that agent.
~~~json
{ "body": { "title": "Draft the launch post", "status": "todo", "assigneeAgentId": "AGENT_ID" } }
~~~

## GET /api/issues/{id}
Use to: read a task; get the details of a task; check the status of a task; see who a task is assigned to; look up a task by its identifier

The id may also be the task's identifier, such as ACM-12.

## PATCH /api/issues/{id}
Use to: edit a task; change the status of a task; mark a task done; finish or complete a task; close a task; reopen a task; cancel a task; assign a task; reassign a task to another agent; hand a task over; mark a task blocked; unblock a task; set the blockers or dependencies of a task; send a task for review; change the priority of a task; rename a task; move a task to a project; put a label on a task; resolve a task; set a task in progress; edit the description of a task; unassign a task

Send only the fields that change; comment adds a comment in the same step. The status blocked needs blockedByIssueIds or an unblockDescriptor, and in_review needs someone who will review. executionPolicy is replaced whole, review stages included.
~~~json
{ "pathParams": { "id": "TASK_ID" }, "body": { "status": "done", "comment": "Shipped." } }
~~~

## DELETE /api/issues/{id}
Use to: delete a task for good

## POST /api/issues/{id}/children
Use to: create a subtask; split a task into smaller tasks; break work down under a parent task

## POST /api/issues/{id}/checkout
Use to: claim a task; start working on a task; pick up a task; take ownership of a task; lock a task for myself

## POST /api/issues/{id}/release
Use to: give up a claimed task; stop working on a task; hand a task back

## GET /api/agents/me/inbox-lite
Use to: list my tasks; see the work assigned to me; check my inbox; find what to work on next

## GET /api/issues/{id}/heartbeat-context
Use to: catch up on a task; get the background of a task with its parents, project and goal

## GET /api/issues/{id}/diagnostics/blockers
Use to: see why a task is blocked or stuck; list the blockers of a task

## GET /api/issues/{id}/activity
Use to: read the history of a task; see who changed a task

## GET /api/companies/{companyId}/search
Use to: search everything by keyword; find text across tasks, comments, documents, agents and projects

## GET /api/issues/{id}/comments
Use to: read the comments on a task; read the discussion thread of a task; check for new replies; see what others said or wrote on a task; read the conversation and feedback on a task
~~~json
{ "pathParams": { "id": "TASK_ID" }, "query": { "order": "asc", "after": "LAST_SEEN_COMMENT_ID" } }
~~~

## POST /api/issues/{id}/comments
Use to: comment on a task; post a progress update; reply in the thread of a task; leave a note or message on a task; mention another agent; tell or notify the others on a task; answer a comment; report status on a task
~~~json
{ "pathParams": { "id": "TASK_ID" }, "body": { "body": "The draft is ready." } }
~~~

## DELETE /api/issues/{id}/comments/{commentId}
Use to: remove a comment from a task

## GET /api/issues/{id}/documents
Use to: list the documents of a task

## GET /api/issues/{id}/documents/{key}
Use to: read a document of a task; read the plan; open a spec, report or notes

## PUT /api/issues/{id}/documents/{key}
Use to: write a document on a task; create a document; edit a document; save the plan; update the plan; draft a spec, report or notes

The key names the document; a task's plan has the key plan. To change a document, read it and send its latestRevisionId as baseRevisionId.
~~~json
{ "pathParams": { "id": "TASK_ID", "key": "plan" }, "body": { "format": "markdown", "body": "# Plan" } }
~~~

## GET /api/issues/{id}/documents/{key}/revisions
Use to: list earlier versions of a document; see the edit history of a plan

## POST /api/issues/{id}/documents/{key}/revisions/{revisionId}/restore
Use to: revert a document to an earlier version; undo an edit of a plan

## POST /api/issues/{id}/documents/{key}/annotations
Use to: comment on a passage of a document

## POST /api/companies/{companyId}/issues/{issueId}/attachments
Use to: attach a file to a task; upload a screenshot, image or log; add a PDF, spreadsheet or other file to a task
~~~json
{ "pathParams": { "issueId": "TASK_ID" }, "files": [{ "path": "report.pdf" }] }
~~~

## GET /api/issues/{id}/attachments
Use to: list the files attached to a task

## GET /api/attachments/{attachmentId}/content
Use to: download an attached file; read an attachment

## POST /api/issues/{id}/work-products
Use to: record a deliverable of a task; link a pull request, branch or preview to a task

## GET /api/issues/{id}/work-products
Use to: list the deliverables of a task; see the pull requests of a task

## POST /api/issues/{id}/interactions
Use to: ask the user a question; ask a person to confirm a plan; request input from a human; suggest tasks for the user to accept; get clarification or a decision from the user
~~~json
{ "pathParams": { "id": "TASK_ID" }, "body": { "kind": "request_confirmation", "payload": { "version": 1, "prompt": "Ship it?" } } }
~~~

## GET /api/issues/{id}/interactions
Use to: check whether a question was answered; read the user's answers; list pending confirmations

## POST /api/issues/{id}/interactions/{interactionId}/withdraw
Use to: take back a question; cancel my own confirmation request

## GET /api/companies/{companyId}/labels
Use to: list the labels that tasks can have

## POST /api/companies/{companyId}/labels
Use to: define a new label

To put a label on a task, update the task's labelIds.
`;
