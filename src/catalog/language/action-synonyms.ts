/**
 * Ways to name one action. A line is a group of equals, or `what people say > what APIs call it`.
 * A hyphen joins the words of a phrase.
 */
export const ACTION_SYNONYMS = `
get fetch retrieve read show view inspect describe
detail info information about look-at examine > inspect get info detail
enumerate browse > list
search find query lookup look-up look-for locate filter
autocomplete typeahead suggest suggestion
create add new insert register
make generate set-up spin-up provision establish define open-a start-a compose draft mint > create add
update edit modify change patch set
alter adjust amend revise correct fix tweak reword rewrite customize reconfigure increase decrease > update edit
rename retitle > update edit name title
replace overwrite override
delete remove
erase destroy drop discard wipe get-rid throw-away throw-out take-off take-away take-out take-down tear-down > delete remove
eliminate scrap ditch strip lift forget dissolve disband revoke clear purge unregister deregister retire > delete remove
kick kick-out expel evict boot-out > remove delete member
prune clean clean-up cleanup purge reclaim free-up garbage-collect
unused dangling stale leftover orphaned inactive > prune unused
permanently forever for-good irreversibly > permanently purge
copy clone duplicate replicate
fork > copy clone
own-copy personal-copy > fork
move transfer relocate
hand-over hand-off > transfer assign
reorder rearrange sort order position reposition
start begin launch boot
run execute exec invoke trigger dispatch
kick-off fire > trigger run start dispatch
stop halt terminate kill shut-down shutdown end
cancel abort call-off void stop
hang-up > hangup end terminate update
restart reboot bounce relaunch
retry rerun re-run try-again run-again redeliver resend
pause suspend freeze on-hold
resume unpause unfreeze continue unsuspend thaw reactivate
enable activate turn-on switch-on
disable deactivate turn-off switch-off
approve accept sign-off confirm okay
sign-off > approval
reject decline deny refuse turn-down dismiss
withdraw retract rescind take-back
restore recover undelete bring-back revive untrash get-back
revert rollback roll-back undo reverse reversal restore go-back
refresh sync synchronize reload resync
rotate regenerate renew reissue roll
verify validate check confirm
test try try-out ping
upload attach import
download export
download > content raw
save store persist
back-up backup > export backup snapshot archive
send post deliver
publish release
submit send file
reply respond answer
notify alert notification remind reminder
assign allocate delegate
reassign > assign assignee update
grant give allow > add assign grant permission
link connect attach associate bind hook-up plug
unlink disconnect detach dissociate unbind unplug
follow watch subscribe
follower watcher subscriber subscription
unfollow unwatch unsubscribe
star favorite favourite bookmark like save
pin stick sticky
ban block blacklist blocklist denylist
whitelist allowlist allow-list allowed access-control safelist
lock protect protection
invite invitation
join enroll sign-up
leave quit exit
merge combine squash
compare diff difference comparison
changed modified > change diff
complete finish finalize done close
done finished resolved closed reopen > status state completed
expire end lapse
mute silence
resize scale
convert transform turn-into
render convert preview
calculate compute work-out estimate calculation
how-many number-of > count total
count total tally
log-in sign-in login signin authenticate auth
log-out sign-out logout signout
install deploy
upgrade update
wait block-until
react reaction emoji thumbs-up upvote
share shared collaborate collaboration
hire recruit onboard
buy purchase order
pay settle
pull download fetch
push upload publish
skip next
play playback resume
redact anonymize scrub
wake wake-up wakeup nudge
claim checkout check-out reserve
give-up let-go > release delete remove
`;
