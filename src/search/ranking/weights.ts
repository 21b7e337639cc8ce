/** The numbers that the ranking depends on. Scores are in units of one rare word that matches fully. */
export const WEIGHTS = {
  /** How much a word says about an operation, by where it stands. */
  fields: { path: 0.75, prose: 0.5, context: 0.3, label: 0.15 },

  // How well another word stands for the one in the query.
  hostSynonym: 0.9,
  synonym: 0.75,
  stem: 0.65,
  /** A part of the word, a word with its root, or a synonym of a word that the API has itself. */
  distant: 0.5,
  /** A synonym of a synonym. */
  remote: 0.15,

  // How much a word of the query counts, when it is less than fully.
  light: 0.7,
  value: 0.3,

  /** What is added for the operation as a whole. signals.ts says what each one is. */
  signals: {
    suitedExplained: 0.8,
    intent: 0.5,
    plainWrite: 0.2,
    number: 0.17,
    collection: 0.05,
    sameVerb: 0.2,
    sameObject: 0.2,
    takesIdentified: 0.35,
    takesValue: 0.25,
    mistakesGiven: -0.3,
    titleCovered: 0.4,
    pathCovered: 0.2,
    adjacent: 0.2,
    topicExplained: 0.2,
    pathWords: -0.06,
    inputWords: -0.03,
    unaskedNamespace: -0.15,
    unaskedSpecial: -0.4,
    discouraged: -0.2,
  },

  /** An operation that explains less than this share of what the best one does is not listed. */
  relevant: 0.2,
  /** A match that is less convincing than this is weak. A single word has to reach only half of it. */
  convincing: 2.05,
};
