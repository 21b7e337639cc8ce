export const WORK_AND_CODE = `
task issue ticket
todo to-do bug work-item chore card bug-report action-item > task issue
case incident ticket
subtask sub-task child sub-issue
parent ancestor
nest nested roll-up > parent child
dependency blocker blocking blocked prerequisite depend
waiting-on rely wait-for > dependency dependent
relationship relation link
label tag category
milestone sprint iteration
goal objective okr target
progress > status metric
metric kpi measure
project initiative
portfolio program collection
section column lane swimlane stage
board kanban
deadline due due-date
priority urgency severity
assignee owner responsible
comment note remark annotation
comment remark > story message
reply discussion > comment
feedback rating review vote
deliverable work-product output artifact result
status state progress
hours-worked time-spent timesheet time-tracking hour > time tracking
timer stopwatch
workload capacity staffing allocation
vacation holiday time-off out-of-office pto ooo absence
template blueprint boilerplate preset
reusable reuse > template
brief overview charter
calendar schedule agenda
meeting appointment meetup gathering > event meeting
booking reservation appointment
plan planned > schedule scheduled
availability free-busy slot
period quarter timeframe
repository repo codebase
project > repository repo
pull-request pr merge-request mr > pull
reviewer review
commit revision changeset sha
version revision
history earlier older previous prior past old > previous version revision history
branch ref
snippet gist paste
ci pipeline workflow action ci-cd
build > run job build
runner worker executor
job run execution task
step stage phase
cron scheduled recurring periodic schedule routine
automation automatically automatic auto
artifact asset attachment build-output
asset attachment > file
package artifact library module
source-code code > content file
documentation doc wiki readme
changelog release-note
upstream remote mirror
`;
