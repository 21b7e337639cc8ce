import { invalidArguments, type JsonObject, quoted } from '../../platform/index.js';
import { bytesOf, CALLABLE, type Detail, DETAILS, type Fitted, LISTABLE, richest } from './detail.js';
import { follow, type Subject } from './inputs-view.js';
import { operationView, stubOf } from './operation-view.js';
import { SchemaView } from './schema-view.js';

/** What five ranked results aim at. A model reads every byte, and mostly wants the first. */
const USUAL_BYTES = 7700;
const BYTES_PER_RESULT = USUAL_BYTES / 5;
const RUNNER_UP_BYTES = 1000;
/** Below this a later result would say next to nothing, so it waits for the next page. */
const LEAST_BYTES = 600;

/** As many of the subjects as fit in `maxBytes`, and at least the first. `isExact` lets them use all of it. */
export function fitResults(subjects: Subject[], maxBytes: number, isExact: boolean): JsonObject[] {
  const aim = isExact ? maxBytes : Math.max(USUAL_BYTES, BYTES_PER_RESULT * subjects.length);
  const results: JsonObject[] = [];
  let used = 0;
  for (const [at, subject] of subjects.entries()) {
    const room = maxBytes - used;
    if (at > 0 && room < LEAST_BYTES) break;
    const left = subjects.length - at;
    const free = Math.min(aim, maxBytes) - used;
    const share = at === 0 && !isExact ? free - RUNNER_UP_BYTES * (left - 1) : free / left;
    const fit = (details: readonly Detail[], bytes: number): Fitted<JsonObject> | undefined =>
      fitView(subject, details, bytes, (schemas) => operationView(subject, schemas));
    // A result passes its share rather than fall below this. Only the inline limit cuts further.
    const floor = DETAILS.indexOf(at === 0 ? CALLABLE : LISTABLE);
    const most = at === 0 ? room : Math.max(room / left, LEAST_BYTES);
    const fitted = fit(DETAILS.slice(0, floor + 1), share) ?? fit(DETAILS.slice(floor), most);
    if (!fitted && at > 0) break;
    results.push(fitted?.view ?? stubOf(subject.operation));
    used += (fitted?.bytes ?? bytesOf(results[0])) + 1;
  }
  return results;
}

/** What a cut left out, for each of the subjects that has this path. */
export function openCut(subjects: Subject[], schemaPath: string, maxBytes: number): JsonObject[] {
  const targets = subjects.flatMap((subject) => {
    const draw = follow(subject, schemaPath);
    return draw ? [{ subject, draw }] : [];
  });
  if (targets.length === 0) {
    throw invalidArguments(
      `"schemaPath" ${quoted(schemaPath)} leads to nothing in ${subjects[0]!.operation.id}. Copy it from a result, or leave it out.`,
    );
  }
  return targets.map(({ subject, draw }) => {
    const { id: operationId, host } = subject.operation;
    const share = maxBytes / targets.length - 1;
    const fitted = fitView(subject, DETAILS, share, (schemas) => ({ operationId, host, ...draw(schemas) }));
    if (fitted) return fitted.view;
    throw invalidArguments(`What ${quoted(schemaPath)} holds is too large to show. Go on without it.`);
  });
}

function fitView(
  { operation }: Subject,
  details: readonly Detail[],
  maxBytes: number,
  draw: (schemas: SchemaView) => JsonObject,
): Fitted<JsonObject> | undefined {
  return richest(details, maxBytes, (detail, allowance) =>
    draw(new SchemaView(operation.resolve, detail, allowance)),
  );
}
