import { ACTIONS } from './actions.js';
import { COMMUNICATION } from './communication.js';
import { CONTENT } from './content.js';
import { MONEY } from './money.js';
import { PEOPLE_AND_ACCESS } from './people.js';
import { SYSTEMS } from './systems.js';
import { WORK_AND_CODE } from './work.js';

/**
 * Ways to say one thing. A line is a group of equals, or `what people say > what APIs call it`.
 * A hyphen joins the words of a phrase.
 */
export const SYNONYMS = [
  ACTIONS,
  PEOPLE_AND_ACCESS,
  WORK_AND_CODE,
  MONEY,
  COMMUNICATION,
  CONTENT,
  SYSTEMS,
].join('');
