/** Every number that the ranking depends on. Scores are in units of one rare word that matches fully. */
export const WEIGHTS = {
  // How much a word says about an operation, by where it stands.
  resource: 0.75,
  target: 0.3,
  parent: 0.95,
  pathParameter: 0.25,
  title: 0.5,
  phraseOfReference: 0.7,
  name: 0.3,
  tag: 0.2,
  lead: 0.55,
  guide: 0.4,
  description: 0.5,
  topic: 0.25,
  about: 0.25,
  input: 0.5,
  filter: 0.2,
  inputDetail: 0.3,
  output: 0.12,
  outputOfWrite: 0.05,
  /** How much more a rare word counts than a common one. */
  rarity: 0.35,

  // How well another word stands for the one in the query.
  same: 1,
  stem: 0.65,
  root: 0.45,
  part: 0.5,
  undone: 0.6,
  hostSynonym: 0.9,
  synonym: 0.75,
  /** For a word that names something in this API itself. */
  synonymOfKnown: 0.75,
  /** For a word that stands better for another part of the query. */
  echo: 0.5,

  // How much a word of the query counts.
  plainVerb: 0.35,
  verb: 1,
  objectWord: 1,
  light: 0.4,
  personal: 0.6,
  value: 0.55,
  text: 0.2,
  aside: 0.8,
  phrase: 0.85,
  inPhrase: 0.3,
  decay: 0.02,
  lookUp: 0.5,
  length: 0.15,

  // How surely the query says what kind of operation it wants.
  laterIntent: 0.6,
  unstatedRead: 0.75,
  singular: 0.8,

  // What is added for the operation as a whole.
  intent: 0.6,
  numberOfRead: 0.14,
  numberOfWrite: 0.04,
  sameVerb: 0.2,
  sameObject: 0.2,
  sameGiven: 0.15,
  adjacent: 0.1,
  resourceCovered: 0.16,
  pathCovered: 0.25,
  titleCovered: 0.25,
  mentionCurve: 0.45,
  mentionFloor: 0.5,
  depth: 0.03,
  deprecated: 0.1,
  /** A factor, for what the adapter says is not meant for agents. That is advice, and wrong at times. */
  notForAgents: 0.9,

  /** The share of the best score below which an operation is not listed. */
  relevant: 0.35,
};
