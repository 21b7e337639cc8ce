/** Every number that the ranking depends on. Scores are in units of one rare word that matches fully. */
export const WEIGHTS = {
  // How much a word says about an operation, by where it stands.
  resource: 0.8,
  parent: 0.55,
  title: 0.7,
  name: 0.4,
  tag: 0.2,
  lead: 0.4,
  description: 0.25,
  input: 0.25,
  inputDetail: 0.1,
  output: 0.08,
  /** How much more a rare word counts than a common one. */
  rarity: 0.8,

  // How well another word stands for the one in the query.
  stem: 0.75,
  part: 0.5,
  typo: 0.8,
  hostSynonym: 0.9,
  synonym: 0.75,
  /** For a word that names something in this API itself. */
  synonymOfKnown: 0.45,

  // How much a word of the query counts.
  plainVerb: 0.3,
  verb: 1,
  value: 0.4,
  aside: 0.6,
  inPhrase: 0.4,
  decay: 0.03,
  lookUp: 0.3,

  // What is added for the operation as a whole.
  intent: 0.6,
  laterIntent: 0.6,
  unstatedRead: 0.3,
  number: 0.12,
  object: 0.2,
  adjacent: 0.1,
  resourceCovered: 0.35,
  pathCovered: 0.3,
  titleCovered: 0.3,
  depth: 0.02,
  deprecated: 0.1,

  /** The share of the best score below which an operation is not listed. */
  relevant: 0.35,
};
