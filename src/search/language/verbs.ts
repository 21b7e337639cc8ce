import { lemmasOf, wordSet } from './words.js';

/** What a request wants done. `act` is any other write, such as starting or approving. */
type Intent = 'read' | 'create' | 'update' | 'remove' | 'act';

/** How well each intent fits, from 0 to 1. */
export type IntentFit = Record<Intent, number>;

/** How well an intent fits, beside the one that is a step likelier. */
const STEP = 0.7;

// A hyphen joins the words of a phrase.
const VERBS: [intents: string, verbs: string][] = [
  [
    'read',
    `get list show fetch retrieve read view see display find search look look-up lookup browse inspect describe query
    return enumerate tell tell-me give-me show-me get-me find-out know learn count download print locate discover examine
    pull-up bring-up obtain grab figure-out determine identify recommend suggest check-whether check-if check-on
    check-how check-what check-which see-if tail peek explore filter go-through stat poll work-out-which read-back
    break-down confirm-whether verify-whether page-through autocomplete investigate diagnose`,
  ],
  [
    'read > act > create',
    'check compare preview monitor review access load export audit measure estimate work-out dump stream summarize',
  ],
  [
    'create',
    `create add new make generate register insert define build establish set-up spin-up provision compose draft
    append upload post invite issue file raise write mint onboard enroll sign-up book place hire recruit schedule
    record log leave-a open-a open-an start-a start-an begin-a request ask ask-for produce draw initialize init
    introduce host declare reserve order buy purchase comment reply react plan offer organize arrange launch-a
    get-notified be-notified get-alerted get-called notify-me alert-me warn-me remind-me receive rent propose stand-up`,
  ],
  ['create > act', 'submit send publish answer respond collect queue enqueue open report bill vote rate'],
  [
    'create > update act',
    `put store save attach assign grant give apply link connect share tag label allow include join follow watch star
    subscribe pin ban block protect associate bookmark like favorite nominate whitelist allowlist install let permit
    map bind hook hook-up hook-into flag nest delegate allocate exempt require enforce bar designate appoint`,
  ],
  [
    'update',
    `update edit modify change rename alter adjust patch amend revise correct fix tweak replace overwrite reword
    rewrite configure reconfigure customize increase decrease lower bump extend reassign retitle reschedule reopen
    make-it raise-the reduce push-back postpone swap override rephrase relabel recolor shorten lengthen redirect
    reroute repoint point prioritize retouch tighten loosen`,
  ],
  [
    'update > act',
    `set mark move switch toggle enable disable turn turn-on turn-off activate deactivate close resolve lock mute
    unmute hide unhide reorder rearrange sort transfer promote demote upgrade downgrade archive unarchive suspend
    resize scale limit restrict cap reset complete finish convert drain silence hand hand-over snooze acknowledge
    time-out write-off redact bring escalate relocate`,
  ],
  [
    'remove',
    `delete remove erase destroy drop discard purge wipe trash get-rid throw-away throw-out take-off take-away take-out
    take-down tear-down kick kick-out expel eliminate scrap ditch unregister deregister uninstall unassign unfollow
    unwatch unstar unsubscribe unpin unban unblock unshare untag strip lift forget leave quit give-up dissolve disband
    exit nuke cut-off boot-out decommission deprovision shred pardon opt-out`,
  ],
  [
    'remove > act > update',
    `revoke cancel clear prune detach disconnect unlink dismiss withdraw retract rescind
    evict unlock invalidate empty flush undo retire abandon take-back annul give-back relinquish offboard`,
  ],
  // Tidying may remove a part of a thing, but does not ask to remove the thing.
  ['act > update > remove', 'clean clean-up free-up reclaim tidy'],
  [
    'act > update remove',
    'stop end terminate abort halt kill shut-down hang-up call-off interrupt log-out sign-out',
  ],
  [
    'act > create',
    `run execute trigger start begin launch kick-off invoke fire dispatch copy clone duplicate fork import migrate
    deploy push pay charge refund verify validate test calculate compute translate transcribe render notify email
    text dial call train mirror bundle sign authorize authenticate simulate forward broadcast redeem classify scan
    analyze extract embed back-up snapshot split ring instantiate turn-into pull try`,
  ],
  [
    'act > update',
    `approve reject accept decline deny confirm pause resume unpause freeze unfreeze restart reboot retry rerun
    refresh sync synchronize merge restore recover revert roll-back bring-back rotate regenerate renew finalize capture
    void expire release wake play skip seek shuffle repeat bounce continue refuse turn-down agree undelete resend
    redeliver resubmit reverse claim consume advance go-back get-back put-back send-back rebuild reload sign-off`,
  ],
];

const FIT_BY_VERB = new Map(
  VERBS.flatMap(([intents, verbs]) => {
    const fit = fitOf(intents);
    return verbs.split(/\s+/).map((verb) => [lemmasOf(verb).join(' '), fit] as const);
  }),
);

export const KNOWN_VERBS = [...FIT_BY_VERB.keys()].filter((verb) => !verb.includes(' '));

/** Verbs that say no more than the method does. */
export const PLAIN_VERBS = wordSet(
  `get list show fetch retrieve read view see display return tell give know look create add new make post put update
  edit modify change patch set delete remove take bring go`,
);

/** Verbs that are as often the name of a resource, as in "issue comments". */
export const NOUN_VERBS = wordSet(
  `issue file comment tag label log record order report review audit access release charge refund transfer call text
  email test check run build request schedule share link block watch star pin ban invite post draft host book place
  query filter count export import mirror fork trigger lock archive limit scale monitor trash bundle sign play like
  favorite bookmark reply purchase store grant push pay merge preview deploy download upload sync install end cap
  plan offer queue open bill vote rate map hook flag bar point stream poll stat dump answer snapshot scan pull claim
  ring split broadcast estimate`,
);

/** The intent of a verb, or of a phrase whose words are joined by spaces. */
export function intentOfVerb(verb: string): IntentFit | undefined {
  return FIT_BY_VERB.get(verb);
}

export function strongest(fits: IntentFit[]): IntentFit {
  return fitBy((intent) => fits.reduce((best, fit) => Math.max(best, fit[intent]), 0));
}

/** Reads intents from the likeliest down, with a `>` for each step: `update > act > > create remove`. */
export function fitOf(intents: string): IntentFit {
  const steps = intents.split('>');
  return fitBy((intent) => {
    const step = steps.findIndex((names) => names.includes(intent));
    return step === -1 ? 0 : STEP ** step;
  });
}

/** The same intents, each a step less likely. */
export function doubted(fit: IntentFit): IntentFit {
  return fitBy((intent) => fit[intent] * STEP);
}

/** How well the one intent that suits both best does. */
export function agreement(a: IntentFit, b: IntentFit): number {
  return Math.max(
    a.read * b.read,
    a.create * b.create,
    a.update * b.update,
    a.remove * b.remove,
    a.act * b.act,
  );
}

function fitBy(of: (intent: Intent) => number): IntentFit {
  return {
    read: of('read'),
    create: of('create'),
    update: of('update'),
    remove: of('remove'),
    act: of('act'),
  };
}

/** Whether removing or ending is what is meant, or the next likeliest thing. */
export function mayEnd({ remove }: IntentFit): boolean {
  return remove >= STEP;
}
