import type { Warnings } from '../warnings.js';
import { mapNumbers } from './json-numbers.js';
import { isShort, LongDecimals } from './long-decimals.js';
import { Spellings } from './spellings.js';

const INTEGER = /^-?\d+$/;
const JSON_NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?(e[+-]?\d+)?$/i;
const LONG_NUMBER = /-?\d[\d.]{12,}(e[+-]\d+)?/g;
const SHOWN_LENGTH = 40;

/** Stands between a script's doubles and JSON, so that a number which the script passes on keeps its digits. */
export class Numbers {
  private readonly decimals = new LongDecimals();
  private readonly spellings = new Spellings();

  constructor(private readonly warnings: Warnings) {}

  /** Whether {@link restore} can change anything yet. */
  get hasAny(): boolean {
    return this.decimals.hasAny || this.spellings.hasAny;
  }

  /** An answer as the script is to parse it. Only one that has a large integer needs the slow parse that makes a `BigInt`. */
  read(given: string): { json: string; hasLargeInteger: boolean } {
    let hasLargeInteger = false;
    const json = mapNumbers(given, (text, field) => {
      if (isShort(text)) return void this.spellings.note(text, Number(text), field);
      if (!INTEGER.test(text)) return this.standInFor(text, field);
      hasLargeInteger ||= !Number.isSafeInteger(Number(text));
      return void this.noteInteger(text, field);
    });
    return { json, hasLargeInteger };
  }

  /** A number in the script's own code, as the script is to have it. */
  readLiteral(text: string): string {
    if (!JSON_NUMBER.test(text)) return text;
    if (INTEGER.test(text)) {
      if (text.length < 300 && BigInt(text) !== BigInt(Number(text)))
        this.warnOfRounding(text, ` Write it as ${text}n, a BigInt.`);
      return text;
    }
    // The script's own 1.10 goes out as JavaScript writes it.
    const value = Number(text);
    if (!isShort(text)) return this.standInFor(text) ?? text;
    this.spellings.note(String(value), value);
    return text;
  }

  /** JSON that the script has written, with the digits that its numbers came with. */
  restore(json: string): string {
    return this.hasAny ? mapNumbers(json, (text, field) => this.textOf(text, field)) : json;
  }

  /** The same for a call's arguments. Outside the body a number becomes text, where 12.0 is not the id 12. */
  restoreArguments(json: string): string {
    if (!this.hasAny) return json;
    if (this.decimals.hasAny) this.warnOfRoundedText(json);
    return mapNumbers(json, (text, field, topField) =>
      this.textOf(text, topField === 'body' ? field : undefined),
    );
  }

  /** A decimal that the script has made into text, as in a template, has only the digits of its double. */
  private warnOfRoundedText(json: string): void {
    const onlyInStrings = mapNumbers(json, () => '0');
    for (const [text] of onlyInStrings.matchAll(LONG_NUMBER)) {
      const given = text === String(Number(text)) ? this.decimals.textOf(Number(text)) : undefined;
      if (given !== undefined && given !== text) this.warnOfRounding(given, ' It was put into a string.');
    }
  }

  private textOf(text: string, field?: string): string | undefined {
    const value = Number(text);
    // No double is written so, which makes it a `BigInt`.
    if (text !== String(value)) return undefined;
    return (
      this.decimals.textOf(value) ?? (field === undefined ? undefined : this.spellings.textOf(value, field))
    );
  }

  /** An integer goes out as the script has it, so nothing else may be restored from its digits. */
  private noteInteger(text: string, field: string): void {
    const value = Number(text);
    if (text !== String(value)) return;
    this.spellings.note(text, value, field);
    const displaced = this.decimals.reserve(value);
    if (displaced !== undefined) this.warnOfRounding(displaced);
  }

  private standInFor(text: string, field?: string): string | undefined {
    const double = this.decimals.doubleFor(text);
    if (double === undefined) return void this.warnOfRounding(text);
    if (this.decimals.textOf(double) === undefined)
      this.spellings.note(field === undefined ? String(double) : text, double, field);
    return double === Number(text) ? undefined : double.toExponential();
  }

  private warnOfRounding(text: string, advice = ''): void {
    const shown = text.length > SHOWN_LENGTH ? `${text.slice(0, SHOWN_LENGTH)}…` : text;
    this.warnings.add(
      'rounded',
      `The script could not keep the digits of ${shown}, and has it as ${Number(text)}.${advice}`,
    );
  }
}
