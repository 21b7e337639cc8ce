import type { Operation } from '../../catalog/index.js';
import type { JsonObject } from '../../platform/index.js';
import { plainText } from '../language/words.js';
import { titleOf } from '../ranking/profile.js';
import { bytesOf, type Detail } from './detail.js';
import { bodyView, parametersView, type Subject } from './inputs-view.js';
import type { SchemaView } from './schema-view.js';

const SUMMARY_LENGTH = 240;
const NOTE_LENGTH = 500;
const EXAMPLE_BYTES = 300;

/** One search result. */
export function operationView(subject: Subject, schemas: SchemaView): JsonObject {
  const { operation, note, dedicatedTools } = subject;
  const { docs, rules } = operation;
  const { prose, width } = schemas.detail;
  const lengthOf = (most: number): number => Math.min(most, 40 * width) + prose;
  const summary = summaryOf(operation, lengthOf(SUMMARY_LENGTH));
  const about = [...docs.guide, docs.description].join(' ');
  const description = prose > 0 ? plainText(about, 3 * prose) : '';
  return {
    operationId: operation.id,
    host: operation.host,
    summary,
    description: description && description !== summary ? description : undefined,
    note: note && plainText(note, lengthOf(NOTE_LENGTH)),
    deprecated: docs.deprecated || undefined,
    ...parametersView(subject, schemas),
    headerParams: rules.headerParams.length > 0 ? rules.headerParams : undefined,
    requestBody: bodyView(operation, schemas),
    responses: responsesOf(operation, schemas.detail),
    authorization: plainText(docs.authorization ?? 'unknown', lengthOf(SUMMARY_LENGTH)),
    allowedModes: rules.allowedModes,
    ownTaskParam: rules.taskParam,
    transport: rules.protocol ? 'protocol' : 'rest',
    client: rules.protocol && plainText(rules.protocol, lengthOf(SUMMARY_LENGTH)),
    sensitive: rules.sensitive,
    examples: examplesOf(operation, schemas.detail),
    dedicatedTools,
  };
}

/** What is left to say of an operation when not even its least view fits. */
export function stubOf({ id, host, parameters, requestBody }: Operation): JsonObject {
  return {
    operationId: id,
    host,
    moreParameters: parameters.length > 0 ? { schemaPath: 'parameters' } : undefined,
    requestBody: requestBody?.content.length ? { schemaPath: 'body' } : undefined,
  };
}

export function summaryOf(operation: Operation, maxLength: number): string {
  return plainText(operation.summary || titleOf(operation) || (operation.docs.name ?? ''), maxLength);
}

function responsesOf({ docs }: Operation, { prose, width }: Detail): JsonObject {
  const length = Math.min(200, 40 + prose / 4);
  const shown = docs.responses.slice(0, width);
  return Object.fromEntries(shown.map(({ status, description }) => [status, plainText(description, length)]));
}

/** Arguments for `call_api`: the reference's, else the document's example of a body. */
function examplesOf({ docs, requestBody }: Operation, { depth, prose }: Detail): unknown[] | undefined {
  const body = requestBody?.content.find(({ example }) => example !== undefined)?.example;
  const all = docs.examples.length > 0 || body === undefined ? docs.examples : [{ body }];
  let room = depth > 0 ? EXAMPLE_BYTES + 3 * prose : 0;
  const shown = all.filter((example) => room > 0 && (room -= bytesOf(example)) >= 0);
  return shown.length > 0 ? shown : undefined;
}
