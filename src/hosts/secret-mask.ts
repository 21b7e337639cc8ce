export const MASKED = '[redacted]';

// Shorter values occur in ordinary text by chance.
const MIN_SECRET_LENGTH = 4;
const MIN_ENCODED_LENGTH = 8;
const LONGEST_ESCAPE = 8;

const ESCAPE =
  /%(?:25)?([0-9a-f]{2})|\\{1,2}u([0-9a-f]{4})|&#x([0-9a-f]{1,4});|&#(\d{1,5});|\\{1,3}(["/\\])|&(amp|lt|gt|quot|apos);/gi;
const HALF_ESCAPE = /(%(25)?[0-9a-f]?|\\+(u[0-9a-f]{0,3})?|&#?\w{0,5})$/i;
const ENTITIES: Record<string, string> = { amp: '&', lt: '<', gt: '>', quot: '"', apos: "'" };

/** Finds a credential in what a host sends back: plain, in base64 or hex, or behind URL, JSON or HTML escapes. */
export class SecretMask {
  private readonly needles: string[];
  /** The most bytes that one occurrence can span. Read this far past a cut, mask, and only then cut. */
  readonly reach: number;

  constructor(secrets: readonly string[]) {
    const forms = secrets.filter(({ length }) => length >= MIN_SECRET_LENGTH).flatMap(formsOf);
    this.needles = [...new Set(forms)].sort((a, b) => b.length - a.length);
    this.reach = (this.needles[0]?.length ?? 0) * LONGEST_ESCAPE;
  }

  mask(text: string): string {
    let masked = text;
    for (const needle of this.needles) masked = masked.replaceAll(needle, MASKED);
    return this.needles.length === 0 ? masked : this.maskEscaped(masked);
  }

  /** As `mask`, for a text that was cut off. It also drops an end that is the start of a secret. */
  maskCutOff(text: string): string {
    const masked = this.mask(text);
    const from = Math.max(0, masked.length - this.reach);
    const tail = masked.slice(from).replace(HALF_ESCAPE, '');
    const decoded = unescapeAll(tail);
    const starts = this.needles.flatMap((needle) => [
      ...startOfPart(needle, tail),
      ...startOfPart(needle, decoded).map((at) => sourceOffsets(tail)(at)),
    ]);
    return starts.length === 0 ? masked : masked.slice(0, from + Math.min(...starts));
  }

  /** Gives a function to call with each chunk of a stream; it says whether a secret has appeared, even across chunks. */
  scanner(): (chunk: Buffer) => boolean {
    if (this.needles.length === 0) return () => false;
    // Encoders escape either no letters and digits or all of them, so most chunks are ruled out by a byte search.
    const anchors = [...new Set(this.needles.map(longestPlainRun))];
    const anchorBytes = [...anchors, ...escapedInFull(anchors.at(-1)!)].map((anchor) => Buffer.from(anchor));
    const holdsSecret = (bytes: Buffer): boolean => {
      if (!anchorBytes.some((anchor) => bytes.includes(anchor))) return false;
      const text = bytes.toString('latin1');
      return this.mask(text) !== text;
    };
    let tail: Buffer = Buffer.alloc(0);
    return (chunk) => {
      const seam = Buffer.concat([tail, chunk.subarray(0, this.reach)]);
      const isShort = chunk.length <= this.reach;
      tail = Buffer.from((isShort ? seam : chunk).subarray(-this.reach));
      return holdsSecret(seam) || (!isShort && holdsSecret(chunk));
    };
  }

  private maskEscaped(text: string): string {
    const decoded = unescapeAll(text);
    const needle = decoded === text ? undefined : this.needles.find((form) => decoded.includes(form));
    if (needle === undefined) return text;

    const sourceOffset = sourceOffsets(text);
    let masked = '';
    let copied = 0;
    for (let at = decoded.indexOf(needle); at !== -1; at = decoded.indexOf(needle, at + needle.length)) {
      masked += text.slice(copied, sourceOffset(at)) + MASKED;
      copied = sourceOffset(at + needle.length);
    }
    masked += text.slice(copied);
    // A secret that is part of the mask itself would otherwise be found for ever.
    return MASKED.includes(needle) ? masked : this.maskEscaped(masked);
  }
}

/** Where `text` begins to spell `needle` and goes on doing so to its end, if anywhere. */
function startOfPart(needle: string, text: string): number[] {
  const opening = needle.slice(0, MIN_SECRET_LENGTH);
  for (
    let at = text.indexOf(opening, text.length - needle.length);
    at !== -1;
    at = text.indexOf(opening, at + 1)
  ) {
    if (needle.startsWith(text.slice(at))) return [at];
  }
  return [];
}

function formsOf(secret: string): string[] {
  const bytes = Buffer.from(secret);
  const hex = bytes.toString('hex');
  const encoded = [...base64Forms(bytes), hex, hex.toUpperCase()];
  return [
    secret,
    bytes.toString('latin1'),
    secret.replaceAll(' ', '+'),
    unescapeAll(secret),
    ...encoded.filter(({ length }) => length >= MIN_ENCODED_LENGTH),
  ];
}

/** Inside a longer base64 text a value has three spellings, by its offset, each with uncertain ends. */
function base64Forms(bytes: Buffer): string[] {
  const inner = [0, 1, 2].map((shift) =>
    Buffer.concat([Buffer.alloc(shift), bytes])
      .toString('base64')
      .slice(Math.ceil((shift * 8) / 6), Math.floor(((shift + bytes.length) * 8) / 6)),
  );
  return [...inner, ...inner.map((form) => form.replaceAll('+', '-').replaceAll('/', '_'))];
}

function longestPlainRun(needle: string): string {
  return needle.split(/[^a-z0-9]/i).reduce((longest, run) => (run.length > longest.length ? run : longest));
}

function escapedInFull(anchor: string): string[] {
  const hex = Buffer.from(anchor).toString('hex');
  return [hex, hex.toUpperCase()].flatMap((digits) => [
    digits.replace(/../g, '%$&'),
    digits.replace(/../g, '\\u00$&'),
  ]);
}

function unescapeAll(text: string): string {
  return text.replace(ESCAPE, (_escape, ...groups: (string | undefined)[]) => {
    const [percent, unicode, hexEntity, decimalEntity, literal, entity] = groups;
    const hex = percent ?? unicode ?? hexEntity;
    if (hex !== undefined) return String.fromCharCode(parseInt(hex, 16));
    if (decimalEntity !== undefined) return String.fromCharCode(Number(decimalEntity));
    return literal ?? ENTITIES[entity!.toLowerCase()]!;
  });
}

/** Maps offsets in the unescaped text, asked for in rising order, back to offsets in `text`. */
function sourceOffsets(text: string): (offset: number) => number {
  const escapes = text.matchAll(ESCAPE);
  let next = escapes.next();
  let shift = 0;
  return (offset) => {
    for (; !next.done && next.value.index < offset + shift; next = escapes.next())
      shift += next.value[0].length - 1;
    return offset + shift;
  };
}
