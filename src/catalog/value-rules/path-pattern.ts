import { percentDecoded } from '../documents/references.js';
import { PLACEHOLDER } from '../path-template.js';
import { fitsGlob } from '../glob.js';
import { byNumericValue, folded, readingsOf } from './spellings.js';

/** A rule's path, as it applies to the values of a call. `*` is one segment or a part of one, and `**` any number. */
export class PathPattern {
  private readonly exact: string[];
  private readonly loose: string[];

  constructor(path: string) {
    const segments = path
      .replace(PLACEHOLDER, '*')
      .replace(/[?#].*/s, '')
      .split('/')
      .filter(Boolean);
    this.exact = segments.map(percentDecoded);
    this.loose = segments.map((segment) => byNumericValue(folded(segment)));
  }

  /** Whether it has a word after a `**`. */
  get floats(): boolean {
    const first = this.exact.indexOf('**');
    return first !== -1 && this.exact.slice(first).some((glob) => /[^*]/.test(glob));
  }

  /** Whether some values would make a path of this shape fit. In `shape` too, `**` is any number of segments. */
  couldFit(shape: readonly string[]): boolean {
    const { loose } = this;
    if (loose.length > 0 && shape.length > 0 && !couldBeEqual(loose[0]!, shape[0]!)) return false;
    const tried = new Set<number>();
    const from = (glob: number, segment: number): boolean => {
      const place = glob * (shape.length + 1) + segment;
      if (tried.has(place)) return false;
      tried.add(place);
      const [wanted, given] = [loose[glob], shape[segment]];
      if (wanted === '**') return from(glob + 1, segment) || (given !== undefined && from(glob, segment + 1));
      if (wanted === undefined || given === undefined) return wanted === given;
      if (given === '**') return from(glob + 1, segment + 1) || from(glob + 1, segment);
      return couldBeEqual(wanted, given) && from(glob + 1, segment + 1);
    };
    return from(0, 0);
  }

  /** Whether its end could be one value with slashes, such as a file's path, for the last parameter of this shape. */
  couldEndInValueOf(shape: readonly string[]): boolean {
    const last = shape.length - 1;
    const namesValue = shape[last] === '*' && /[^*]/.test(this.loose[last] ?? '');
    return namesValue && !this.floats && this.couldFit(shape.with(last, '**'));
  }

  /** For a rule that lifts a restriction. Letter case counts, except in the operation's own words. */
  fitsExactly(segments: readonly string[], shape: readonly string[]): boolean {
    return fits(this.exact, segments, (glob, segment) => {
      const word = segment.toLowerCase();
      return fitsGlob(glob, segment) || (shape.includes(word) && glob.toLowerCase() === word);
    });
  }

  /** For a rule that restricts. `readings` come from {@link pathReadings}. */
  fitsLoosely(readings: readonly string[][][]): boolean {
    return readings.some((segments) =>
      fits(this.loose, segments, (glob, ways) => ways.some((way) => fitsGlob(glob, way))),
    );
  }
}

/** The ways in which a host may split a path, each with the ways in which it may read each segment. */
export function pathReadings(segments: readonly string[]): string[][][] {
  const whole = segments.map(folded);
  const split = whole.flatMap((segment) => segment.replace(/[?#].*/s, '').split(/[/\\]/)).filter(Boolean);
  const isSame = split.length === whole.length && split.every((segment, at) => segment === whole[at]);
  return (isSame ? [whole] : [whole, split]).map((way) => way.map(readingsOf));
}

function couldBeEqual(glob: string, segment: string): boolean {
  if (!segment.includes('*')) return fitsGlob(glob, segment);
  return glob.includes('*') || fitsGlob(segment, glob);
}

/** It goes back only to the latest `**`, so that no pattern takes more than its length times the path's. */
function fits<Segment>(
  pattern: readonly string[],
  segments: readonly Segment[],
  fitsOne: (glob: string, segment: Segment) => boolean,
): boolean {
  let [glob, segment, restGlob, restSegment] = [0, 0, -1, 0];
  while (segment < segments.length) {
    if (pattern[glob] === '**') [restGlob, restSegment] = [++glob, segment];
    else if (glob < pattern.length && fitsOne(pattern[glob]!, segments[segment]!))
      [glob, segment] = [glob + 1, segment + 1];
    else if (restGlob === -1) return false;
    else [glob, segment] = [restGlob, ++restSegment];
  }
  while (pattern[glob] === '**') glob++;
  return glob === pattern.length;
}
