export const ACTIONS = `
get fetch retrieve read show view inspect describe
detail info information look-at examine > inspect get info detail
look-up lookup > get retrieve search
enumerate browse > list
search find query look-for locate filter
keyword by-keyword matching by-name > search
autocomplete typeahead suggest suggestion
create add new insert register
make generate set-up spin-up stand-up provision establish define open-a open-an start-a compose draft mint > create add
produce draw render synthesize > generate generation create
instantiate from-a-template from-template > instantiate template
update edit modify change patch set
alter adjust amend revise correct fix tweak reword rephrase rewrite customize reconfigure retouch touch-up > update edit
increase raise bump top-up > increment update
decrease lower reduce > decrement update
rename retitle relabel new-name another-name different-name > update edit name title rename
postpone push-back reschedule defer delay snooze > update due date schedule
extend prolong lengthen longer > extend extension renew
replace overwrite override swap
delete remove
erase destroy drop discard wipe get-rid throw-away throw-out take-off take-away take-out take-down tear-down > delete remove
eliminate scrap ditch strip lift forget dissolve disband clear purge unregister deregister nuke shred > delete remove
revoke invalidate cut-off rescind > revoke delete remove expire
retire mothball shelve decommission sunset put-away > archive deactivate delete
kick kick-out expel evict boot-out throw-out eject > remove delete member
fire dismiss lay-off let-go offboard > terminate remove deactivate
prune clean clean-up cleanup clear-out purge reclaim free-up garbage-collect
unused dangling stale leftover orphaned inactive idle > prune unused
permanently forever for-good irreversibly > permanently purge
copy clone duplicate replicate
fork > copy clone
own-copy personal-copy > fork
variant variation remix alternative
move transfer relocate
hand-over hand-off handover hand-to give-away > transfer assign ownership
reorder rearrange sort order position reposition rank
start begin launch boot
bring-up power-on fire-up > start
run execute exec invoke trigger dispatch
kick-off fire manually > trigger run start dispatch
stop halt terminate kill shut-down shutdown end interrupt
cancel abort call-off void stop
annul nullify invalidate > void cancel
hang-up > hangup end terminate update
close-early end-early time-out > expire end
restart reboot bounce relaunch
retry rerun re-run try-again run-again redeliver resend replay
send-again submit-again > resend resubmit redeliver
pause suspend freeze on-hold hold
resume unpause unfreeze continue unsuspend thaw reactivate
start-again restart pick-up > resume
enable activate turn-on switch-on
disable deactivate turn-off switch-off
toggle turn-on turn-off switch-on switch-off > status state
approve accept sign-off confirm okay agree green-light let-in admit
sign-off permission-to go-ahead > approval
reject decline deny refuse turn-down dismiss
send-back > reject return revision
withdraw retract rescind take-back call-back
withdraw retract take-back > cancel delete remove
restore recover undelete bring-back revive untrash get-back put-back reinstate unarchive
revert rollback roll-back undo reverse reversal restore go-back
claw-back pull-back take-back > reverse reversal refund
reset start-over back-to-default factory
refresh sync synchronize reload resync
up-to-date catch-up fresh > sync refresh update
rotate regenerate renew reissue roll
replace > rotate
verify validate check confirm
valid correct well-formed lint > validate verify
exist existence > check head
test try try-out ping probe
dry-run simulate look-like what-if > preview simulate test
upload attach import
download export
download > content raw
dump extract > export download
load ingest bring-in restore > import load
save store persist
save back-up backup > export backup snapshot archive
send post deliver
publish release
broadcast announce syndicate > publish announcement
submit send file send-off hand-in turn-in
reply respond answer response
reply respond answer > callback comment
notify alert notification remind reminder warn alarm
alert alarm threshold warn > trigger alert limit
assign allocate delegate
reassign > assign assignee update
grant give allow permit let entitle > add assign grant permission
restrict limit confine > restriction permission limit
link connect attach associate bind hook-up hook-into plug map
map mapping association binding link
unlink disconnect detach dissociate unbind unplug unmap
follow watch subscribe
follower watcher subscriber subscription
unfollow unwatch unsubscribe opt-out
watch unwatch follow unfollow > subscription follower
star favorite favourite bookmark like save
star like > stargazer
pin stick sticky
ban block blacklist blocklist denylist bar banish
unban unblock pardon let-back > unban unblock ban block
whitelist allowlist allow-list allowed access-control safelist trusted
exempt bypass exception exemption override waive
lock protect protection
freeze read-only > lock
invite invitation
ask-to-join join-link > invite invitation
join enroll sign-up
join leave > member membership
sign-up > subscribe subscription register
leave quit exit
merge combine squash
split divide break-up decompose
compare diff difference comparison
changed modified > change diff
complete finish finalize done close
final lock-in wrap-up > finalize complete commit
finalize finish > commit
done finished resolved closed reopen > status state completed
expire end lapse
mute silence
resize scale
shrink compress condense compact shorten
convert transform turn-into
render convert preview
calculate compute work-out estimate calculation
how-many number-of > count total
count total tally
how-much > usage cost balance total
how-long > duration time
log-in sign-in login signin authenticate auth
log-out sign-out logout signout
install deploy
upgrade update
newer newer-version > upgrade
promote elevate
wait block-until
react reaction emoji thumbs-up upvote
share shared collaborate collaboration
hire recruit onboard
buy purchase order
buy purchase rent acquire > create provision
pay settle
collect > capture pay
pull download fetch
push upload publish
skip next
fast-forward move-forward > advance
play playback resume
redact anonymize scrub
wake wake-up wakeup nudge
claim checkout check-out reserve
give-up let-go give-back relinquish hand-back > release delete remove
consume use-up redeem spend
acknowledge ack seen mark-as-read
forward redirect reroute divert refer
evaluate evaluation eval assess grade score benchmark
scan analyze analysis inspect
apply > add create assign
`;
