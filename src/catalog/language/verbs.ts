import { lemmasOf } from './words.js';

/** What a request wants done. `act` is any other write, such as starting or approving. */
export const INTENTS = ['read', 'create', 'update', 'remove', 'act'] as const;
export type Intent = (typeof INTENTS)[number];

/** How well each intent fits, from 0 to 1. */
export type IntentFit = Partial<Record<Intent, number>>;

// A hyphen joins the words of a phrase.
const VERBS: [IntentFit, string][] = [
  [
    { read: 1 },
    `get list show fetch retrieve read view see display find search look look-up lookup browse inspect describe query
    return enumerate tell tell-me give-me show-me get-me find-out know learn count download print locate discover examine
    pull-up bring-up obtain grab figure-out determine identify recommend suggest check-whether check-if check-on
    check-how check-what check-which see-if tail peek explore filter go-through dump`,
  ],
  [
    { read: 1, act: 0.6 },
    'check compare preview monitor review access load export audit measure estimate work-out',
  ],
  [
    { create: 1 },
    `create add new make generate register insert define build establish set-up spin-up provision compose draft
    append upload post submit send publish invite issue file raise write mint onboard enroll sign-up book place
    hire recruit schedule record log leave-a open-a open-an start-a start-an begin-a request ask produce draw
    initialize init introduce host declare reserve order buy purchase comment reply react`,
  ],
  [
    { create: 1, update: 0.7 },
    `put store save attach assign grant give apply link connect share tag label allow include join follow watch star
    subscribe pin ban block protect associate bookmark like favorite nominate whitelist allowlist install report`,
  ],
  [
    { update: 1 },
    `update edit modify change rename alter adjust patch amend revise correct fix tweak replace overwrite reword
    rewrite configure reconfigure customize increase decrease lower bump extend reassign retitle reschedule reopen
    make-it raise-the reduce`,
  ],
  [
    { update: 1, act: 0.8 },
    `set mark move switch toggle enable disable turn turn-on turn-off activate deactivate close resolve lock mute
    unmute hide reorder rearrange sort transfer promote demote upgrade downgrade archive unarchive suspend resize
    scale limit restrict cap reset complete finish convert`,
  ],
  [
    { remove: 1 },
    `delete remove erase destroy drop discard purge wipe trash get-rid throw-away throw-out take-off take-away take-out
    take-down tear-down kick kick-out expel eliminate scrap ditch unregister deregister uninstall unassign unfollow
    unwatch unstar unsubscribe unpin unban unblock unshare untag strip lift forget leave quit give-up dissolve disband`,
  ],
  [
    { remove: 1, act: 0.8 },
    `revoke cancel clear prune clean clean-up free-up reclaim detach disconnect unlink dismiss withdraw retract rescind
    evict unlock invalidate empty flush undo retire abandon`,
  ],
  [{ act: 1, update: 0.6, remove: 0.6 }, 'stop end terminate abort halt kill shut-down hang-up call-off'],
  [
    { act: 1, create: 0.6 },
    `run execute trigger start begin launch kick-off invoke fire dispatch copy clone duplicate fork import migrate
    deploy push pay charge refund verify validate test calculate compute translate transcribe render notify email
    text dial call train mirror bundle sign authorize authenticate`,
  ],
  [
    { act: 1, update: 0.6 },
    `approve reject accept decline deny confirm pause resume unpause freeze unfreeze restart reboot retry rerun
    refresh sync synchronize merge restore recover revert roll-back bring-back rotate regenerate renew finalize capture
    void expire release wake play skip seek shuffle repeat bounce`,
  ],
];

const FIT_BY_VERB = new Map(
  VERBS.flatMap(([fit, verbs]) => verbs.split(/\s+/).map((verb) => [lemmasOf(verb).join(' '), fit] as const)),
);

/** Verbs that say no more than the method does. */
export const PLAIN_VERBS = new Set(
  `get list show fetch retrieve read view see display return tell give know look create add new make post put update
  edit modify change patch set delete remove`.split(/\s+/),
);

/** Verbs that are as often the name of a resource, as in "issue comments". */
export const NOUN_VERBS = new Set(
  `issue file comment tag label log record order report review audit access release charge refund transfer call text
  email test check run build request schedule share link block watch star pin ban invite post draft host book place
  query filter count export import mirror fork trigger lock archive limit scale monitor trash bundle sign play like
  favorite bookmark reply purchase store grant push pay merge preview deploy download upload sync install end cap`.split(
    /\s+/,
  ),
);

/** The intent of a verb, or of a phrase whose words are joined by spaces. */
export function intentOfVerb(verb: string): IntentFit | undefined {
  return FIT_BY_VERB.get(verb);
}
