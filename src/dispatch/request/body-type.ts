import type { BodyVariant, Operation } from '../../catalog/index.js';
import { invalidArguments, quoted } from '../../platform/index.js';
import { covers, essence, isConcrete, JSON_TYPE, kindOf, MULTIPART_TYPE } from './media-type.js';

const JSON_PATCH = 'application/json-patch+json';
const MERGE_PATCH = 'application/merge-patch+json';

/** The caller's own `contentType`, with what the operation declares for it. */
export function namedVariant(operation: Operation, contentType: string): BodyVariant {
  const mediaType = contentType.trim();
  if (!isConcrete(mediaType)) {
    throw invalidArguments(
      `"contentType" ${quoted(contentType)} is not a media type. Send one such as "${JSON_TYPE}", or leave it out.`,
    );
  }
  const content = operation.requestBody?.content ?? [];
  const declared =
    content.find((variant) => essence(variant.mediaType) === essence(mediaType)) ??
    content.find((variant) => covers(variant.mediaType, mediaType));
  return { ...declared, mediaType };
}

/** JSON, unless the operation declares only other types. */
export function variantForBody(operation: Operation, body: unknown): BodyVariant {
  const content = operation.requestBody?.content ?? [];
  // JSON Patch is the one kind of patch that is a list, so the body tells Kubernetes' kinds apart.
  const isList = Array.isArray(body) || (typeof body === 'string' && /^\s*\[/.test(body));
  const rank = ({ mediaType }: BodyVariant): number => {
    if (essence(mediaType) === JSON_PATCH) return isList ? 0 : 3;
    if (covers(mediaType, JSON_TYPE)) return 1;
    return { json: 2, form: 4, multipart: 5, raw: 6 }[kindOf(mediaType)];
  };
  const best = content.reduce((a, b) => (rank(b) < rank(a) ? b : a), content[0] ?? { mediaType: JSON_TYPE });
  return isConcrete(best.mediaType) ? best : { ...best, mediaType: standIn(best.mediaType) };
}

/** Kinds of patch differ in what they do to a list, so the agent is told which one was chosen for it. */
export function patchWarnings({ method, requestBody }: Operation, chosen: BodyVariant): string[] {
  const used = essence(chosen.mediaType);
  const declared = new Set(requestBody?.content.map(({ mediaType }) => essence(mediaType)));
  const others = [...declared].filter(
    (type) => type !== used && (type.includes('patch') || type === JSON_TYPE),
  );
  if (method !== 'PATCH' || others.length === 0 || ![used, ...others].some((type) => type.includes('patch')))
    return [];
  const effect = used === MERGE_PATCH ? ', which replaces each list whole' : '';
  return [
    `The body was sent as ${used}${effect}. Set "contentType" to choose it, or another: ${others.join(', ')}.`,
  ];
}

/** Multipart, unless the operation declares no such thing but does declare raw types: then those. */
export function variantForFiles(operation: Operation): BodyVariant | string[] {
  const content = operation.requestBody?.content ?? [];
  const multipart = content.find(({ mediaType }) => kindOf(mediaType) === 'multipart');
  if (multipart)
    return isConcrete(multipart.mediaType) ? multipart : { ...multipart, mediaType: MULTIPART_TYPE };
  const raw = content.map(({ mediaType }) => mediaType).filter((mediaType) => kindOf(mediaType) === 'raw');
  return raw.length > 0 ? raw : { mediaType: MULTIPART_TYPE };
}

/** What to send where the document gives a range, or no media type at all. */
function standIn(range: string): string {
  const candidates = [JSON_TYPE, 'text/plain', MULTIPART_TYPE];
  return (
    candidates.find((type) => covers(range, type)) ??
    (isConcrete(essence(range)) ? essence(range) : JSON_TYPE)
  );
}
