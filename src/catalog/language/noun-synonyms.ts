/** Ways to name one thing, in the notation of the action synonyms. */
export const NOUN_SYNONYMS = `
user person member account
someone somebody everyone everybody anyone colleague coworker teammate employee staff human > user member person
participant attendee member
collaborator contributor member collaboration
customer client buyer shopper payer
organization org organisation company workspace tenant enterprise business
team group squad department
community server > guild community
admin administrator superuser moderator
owner ownership
my mine myself me own am-i > me current authenticated self my
logged-in signed-in who-am-i whoami > me current authenticated
profile account
avatar profile-picture profile-photo profile-image icon logo
nickname alias nick display-name
permission access right privilege grant acl entitlement
role permission
key token credential
secret password credential
certificate cert tls ssl
bot service-account
task issue ticket
todo to-do bug work-item chore card > task issue
subtask sub-task child sub-issue
parent ancestor
dependency blocker blocking blocked prerequisite depend
label tag category
milestone sprint iteration
goal objective okr target
section column lane swimlane
deadline due due-date
priority urgency severity
comment note remark annotation
feedback rating review vote
story > comment
comment > story message
status state progress
hours-worked time-spent timesheet time-tracking hour > time tracking
timer stopwatch
vacation holiday time-off out-of-office pto ooo absence
template blueprint boilerplate preset
repository repo codebase
project > repository repo
pull-request pr merge-request mr > pull
commit revision changeset
version revision
earlier older previous prior past > previous version revision history
branch ref
ci pipeline workflow action
runner worker executor
job run execution task
cron scheduled recurring periodic schedule routine
artifact asset attachment
package artifact
source-code code > content file
documentation doc wiki readme
file document doc attachment
attached > attachment
folder directory dir
content body data raw
image picture photo pic screenshot poster artwork cover
thumbnail preview
video clip movie film
audio sound voice speech
spoken speak aloud tts > speech audio
transcript transcription transcribe caption subtitle
archive zip tarball tar bundle
trash recycle-bin bin deleted trashed
metadata property attribute field
option choice enum dropdown
link url
public-link shareable > shared link
message post chat
text sms mms > message
direct-message dm private-message
thread conversation discussion topic
channel room chat
email mail e-mail
inbox > notification inbox
phone telephone
dial ring phone > call
conference meeting
webhook hook callback
event activity history timeline feed
happened happening > event activity
audit trail
log output stdout stderr console
error warning failure problem alert
statistic stat metric analytic usage insight
consumption utilization metered used > usage
cpu memory ram > stat usage resource
disk-space > disk usage
health ping alive liveness healthy reachable heartbeat responding
setting config configuration preference option
variable env var environment
policy rule
limit quota cap threshold
plugin extension addon add-on integration
application app
node machine host server
cluster swarm
container instance
volume storage disk
process pid
shell terminal tty console
command > exec
replica scale
database db
ip cidr
domain hostname dns
region location zone
invoice bill
payment charge transaction
refund money-back reimburse repay
dispute chargeback
coupon discount promo promotion voucher
subscription recurring membership
price pricing rate
cost spend spent spending expense
balance fund money credit
payout withdrawal withdraw cash-out
budget allowance
quote estimate
product item good sku
cart basket checkout
shipping delivery shipment
tax vat
currency exchange forex
fraud risk
signature sign e-sign esign signing
term agreement tos
retention retain keep
legal-hold litigation > legal hold
classification sensitivity confidential
song track tune music
artist singer band musician
actor actress cast director directed crew starring starred acted > credit cast person
tv series television
genre category
similar related alike
recommend recommendation suggest suggestion
popular trending top hot
latest newest recent last most-recent
upcoming next future
active live running ongoing in-progress current
bulk batch multiple several many mass at-once
all every
summary overview dashboard
chart hierarchy tree
ai llm model
train training fine-tune finetune > tuning fine training
vector embedding
moderation harmful unsafe abuse spam toxic
poll survey vote
calendar schedule
language locale
`;
