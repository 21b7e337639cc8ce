/** Every number that the ranking depends on. Scores are in units of one rare word that matches fully. */
export const WEIGHTS = {
  // How much a word says about an operation, by where it stands.
  resource: 0.8,
  target: 0.3,
  parent: 0.55,
  pathParameter: 0.25,
  title: 0.7,
  phraseOfReference: 0.7,
  name: 0.4,
  tag: 0.2,
  lead: 0.4,
  guide: 0.4,
  description: 0.3,
  topic: 0.15,
  about: 0.2,
  input: 0.3,
  filter: 0.2,
  inputDetail: 0.15,
  output: 0.12,
  outputOfWrite: 0.05,
  /** How much more a rare word counts than a common one. */
  rarity: 0.8,

  // How well another word stands for the one in the query.
  same: 1,
  stem: 0.75,
  root: 0.6,
  part: 0.5,
  undone: 0.8,
  hostSynonym: 0.9,
  synonym: 0.75,
  /** For a word that names something in this API itself. */
  synonymOfKnown: 0.5,
  /** For a word that stands better for another part of the query. */
  echo: 0.5,

  // How much a word of the query counts.
  plainVerb: 0.3,
  verb: 1,
  objectWord: 1,
  light: 0.4,
  personal: 0.6,
  value: 0.4,
  aside: 0.6,
  phrase: 1,
  inPhrase: 0.4,
  decay: 0.03,
  lookUp: 0.3,
  length: 0.2,

  // How surely the query says what kind of operation it wants.
  laterIntent: 0.6,
  unstatedRead: 0.4,
  singular: 0.6,

  // What is added for the operation as a whole.
  intent: 0.6,
  numberOfRead: 0.1,
  numberOfWrite: 0.03,
  sameVerb: 0.15,
  sameObject: 0.2,
  sameGiven: 0.08,
  adjacent: 0.1,
  resourceCovered: 0.3,
  pathCovered: 0.25,
  titleCovered: 0.25,
  mentionCurve: 0.8,
  mentionFloor: 0.5,
  depth: 0.02,
  deprecated: 0.1,

  /** The share of the best score below which an operation is not listed. */
  relevant: 0.35,
};
