import { setOfWords } from '../../platform/index.js';

/** Each says which form or which copy of the secret a field has, so `password_hash` is read as `password`. */
export const FORMS = setOfWords(`
  value string text plain plaintext clear raw data b base hex pem hash hashed encrypted encoded json content binary
  new old hsm current previous confirm confirmation primary secondary prod production live test staging stage dev
  development sandbox local`);

/** Before one of these, a name is whole: `password_for_meetings`. */
export const PREPOSITIONS = setOfWords('for of');

/** A name that begins with one of these asks or labels, as `has_password` does. */
export const ASKING = setOfWords(`
  has is was can should must use uses allow allows require requires required enable enabled show hide include need
  needs forgot label button num number count total max min`);

export const PASSWORDS = setOfWords('password passwd passphrase passcode pwd psk mnemonic passwort');

/** `pass` is a password alone, or after one of these. */
export const BEFORE_PASS = setOfWords(
  'db user smtp mail admin root auth ftp ssh proxy redis mysql key store ldap bind',
);

export const OTHER_SECRETS = setOfWords('jwt bearer keypair kubeconfig otp totp cvc cvv');

/** A token with one of these in its name is a cursor, an id, an address, a coin or a piece of text. */
export const HARMLESS_TOKENS = setOfWords(`
  next page paging pagination continuation continue cursor sync delta skip prev previous scroll resume start starting
  marker forward backward after before offset position shard iterator more idempotency idempotence idempotent dedupe
  change lock concurrency version etag correlation trace tracking device push dkim domain verification confirmation
  cost price card base quote native reward from to stop eos bos pad unk input output prompt completion design public`);

/** A key with one of these before it opens something. */
export const SECRET_KEYS = setOfWords(`
  api secret private priv access auth authentication authorization signing encryption decryption crypto master license
  licence shared preshared subscription consumer sdk unseal recovery hmac activation symmetric aes wpa wep`);

/** These do too, if the value looks random. */
export const LIKELY_KEYS = setOfWords(`
  primary secondary account app application client server admin root service session stream write read webhook
  integration device user mobile deploy ingest ingestion registration enrollment storage host tls ssl agent`);

export const PUBLIC_KEYS = setOfWords(
  'public pub publishable site idempotency partition sort row cache foreign kms',
);

export const SECRET_CODES = setOfWords(
  'auth access activation recovery backup emergency redemption pass secret otp totp mfa pairing unlock',
);

/** These hold the secret itself, where their parent is one. */
export const CONTENTS = setOfWords(
  'value values data content payload plaintext plain raw hash string text current',
);

/** A name that ends in one of these tells of a secret, and is none. */
export const ATTRIBUTES = setOfWords(`
  id ids uid uuid guid sid gid kid arn ref reference name names title label description type kind status state url uri
  href link path at date time count version prefix suffix hint fingerprint thumbprint checksum digest slug accessor etag cursor by email
  username user login owner namespace scope scopes region host algorithm format mode policy expiry expires`);
