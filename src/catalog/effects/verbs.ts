import { setOfWords } from '../../platform/index.js';

/** These mean one thing wherever they stand. */
export const DESTROYING = setOfWords(`
  delete remove destroy purge revoke wipe erase expunge prune terminate shutdown poweroff teardown uninstall
  unregister deregister deprovision decommission deallocate deauthorize deauthorise invalidate logout logoff signout
  destruct obliterate shred nuke evict undeploy anonymize anonymise cleanup truncate
  supprimer effacer löschen loeschen entfernen eliminar borrar excluir apagar remover elimina verwijder verwijderen`);

/** These have other meanings too, so they count only as the first word. */
export const DESTROYING_IF_FIRST = setOfWords(
  'del rm clear clean flush drop kill trash discard forget unset tidy scrub dispose kick',
);

const MACHINES = `server instance vm machine container cluster node host droplet database db service app application
  environment deployment pod device system workspace sandbox runtime engine gateway appliance site endpoint notebook`;
const CREDENTIALS = 'token session key credential password secret lease certificate';

/** These destroy only the things that go with them: to stop a server is to shut it down, and to stop a timer is not. */
export const DESTROYING_WITH: ReadonlyMap<string, ReadonlySet<string>> = new Map(
  Object.entries({
    stop: MACHINES,
    halt: MACHINES,
    rebuild: 'server instance vm machine droplet',
    reimage: MACHINES,
    format: 'disk drive volume partition storage',
    seal: 'vault sys',
    close: 'account tenant',
    reset: 'factory all data database db cluster factor mfa storage store repository sandbox index',
    empty: 'trash bin bucket folder cache queue recycle mailbox',
    expire: CREDENTIALS,
    end: 'session',
  }).map(([verb, things]) => [verb, setOfWords(things)]),
);

export const DESTRUCTIONS = setOfWords(
  'deletion deletions removal removals destruction revocation revocations termination erasure invalidation eviction deregistration',
);

/** After one of the words above, these make it the name of something else, as in "delete protection". */
export const NAMED_AFTER = setOfWords(`
  protection policy policies reason reasons status preview url uri link links marker markers check off down ship
  shipping shipment switch date time eligibility impact estimate summary history`);

/** These of them are also things that get deleted, as in "Delete policy". */
export const ALSO_DESTROYED = setOfWords('policy policies link links marker markers history');

export const READING = setOfWords(`
  get list search query find fetch retrieve return read show describe view count check lookup look filter paginate
  download export preview validate inspect browse obtain display provide calculate estimate simulate is can has`);

/** What one of these sets going may itself be destructive: "request the deletion of an account". */
export const STARTING = setOfWords(
  'create request schedule start initiate begin submit trigger perform execute run confirm queue allow force send',
);

export const CHANGING = setOfWords(`
  add update set edit modify change replace save insert upsert upload import write configure enable disable cancel
  abort undo restore recover undelete prevent protect reject register install assign attach move copy rename post put
  patch generate issue grant invite join leave mark open publish subscribe unsubscribe activate deactivate archive
  accept approve apply reset rotate regenerate restart reboot resume pause suspend toggle sync transfer verify test`);
