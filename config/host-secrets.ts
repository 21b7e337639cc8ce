import type { Environment } from './environment.js';
import { StartError } from './start-error.js';

const REFERENCE = /\$\{([A-Za-z_]\w*)\}/g;

/** Reads the secrets of one host from the environment. No message repeats a value. */
export class HostSecrets {
  /** The secrets that are no part of `auth`. */
  readonly masked: string[] = [];
  /** The first fault, when secrets are optional. */
  incomplete?: string;

  constructor(
    private readonly where: string,
    private readonly env: Environment,
    private readonly areOptional: boolean,
  ) {}

  /** The value of the variable that the setting `key` names. */
  read(key: string, variable: string, { mayBeEmpty = false, inHeader = false } = {}): string {
    // A secret mounted from a file usually ends in a line break.
    const value = this.env[variable]?.replace(/\r?\n$/, '');
    // People paste the secret where its variable's name belongs, so only a conventional name is repeated.
    const named = /^[A-Z][A-Z\d]*(_[A-Z\d]+)+$|^[A-Z]{1,16}$/.test(variable) ? variable : 'a variable';
    if (value === undefined || (value === '' && !mayBeEmpty)) {
      this.unavailable(`${key} names ${named}, which is not set. Export it, then start again.`);
    } else if (inHeader && !/^[\x20-\x7e]*$/.test(value)) {
      this.unavailable(`${key} names ${named}, whose value cannot go in a header. Use one line of ASCII.`);
    } else return inHeader ? value.trim() : value;
    return '';
  }

  /** Replaces each `${NAME}` whose variable exists. */
  fillHeaders(headers: Record<string, string>, warnings: string[]): Record<string, string> {
    const fill = (header: string, text: string): string =>
      text.replace(REFERENCE, (reference, variable: string) => {
        if (typeof this.env[variable] !== 'string') {
          warnings.push(
            `${this.where}.headers.${header} holds ${reference}, which is sent as written because that variable is not set. Export it, then start again.`,
          );
          return reference;
        }
        const value = this.read(`headers.${header}`, variable, { mayBeEmpty: true, inHeader: true });
        // A host may repeat a token without the scheme before it.
        this.masked.push(value, value.replace(/^(bearer|basic|token) +/i, ''));
        return value;
      });
    return Object.fromEntries(Object.entries(headers).map(([name, text]) => [name, fill(name, text)]));
  }

  /** A secret is missing or unusable. `fault` starts with the setting's key. */
  unavailable(fault: string): void {
    if (!this.areOptional) throw this.wrong(fault);
    this.incomplete ??= this.wrong(fault).message;
  }

  /** The settings are wrong, whatever the environment holds. */
  wrong(fault: string): StartError {
    return new StartError(`${this.where}.${fault}`);
  }
}
