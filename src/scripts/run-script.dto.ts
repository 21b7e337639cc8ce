import { MIB } from '../../config/index.js';
import { TextField } from '../platform/index.js';

export class RunScriptArguments {
  // The tool has a refusal of its own for long code.
  @TextField({ maxLength: 10 * MIB })
  code!: string;

  @TextField({
    optional: true,
    description:
      'The scriptId of a script that did not complete. Writes identical to those it made are skipped, and get their earlier results.',
  })
  resume?: string;
}
