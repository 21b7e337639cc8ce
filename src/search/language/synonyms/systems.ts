export const SYSTEMS = `
log output stdout stderr console
error warning failure problem alert
error warning > notification
statistic stat metric analytic usage insight
consumption utilization metered used consume > usage
cpu memory ram > stat usage resource
disk-space storage-space > disk usage
traffic visitor visit view
health ping alive liveness healthy reachable heartbeat responding probe
diagnostic diagnose troubleshoot debug why
setting config configuration preference option setup
default out-of-the-box built-in builtin
variable env var environment
limit quota cap threshold ceiling maximum
rate-limit throttle per-minute per-second > rate limit
feature capability
plugin extension addon add-on integration connector
application app
node machine host server worker
daemon engine server system
cluster swarm
container instance sandbox
vm virtual-machine instance
volume storage disk
filesystem file-system
snapshot backup checkpoint
process pid
shell terminal tty console
stdin interactive > attach exec
command > exec
replica scale
database db
cache cached
network subnet vpc
ip cidr
domain hostname dns
website site
endpoint url
region location zone datacenter
device hardware
registry hub
active live running ongoing in-progress current open
pending waiting outstanding queued
available free offered supported
bulk batch multiple several many mass at-once in-one-go
all every
summary overview dashboard
report analytic
chart hierarchy tree
type kind
daily per-day each-day
monthly per-month each-month
yearly annual per-year
info information
spec specification
param parameter
stat statistic
`;
