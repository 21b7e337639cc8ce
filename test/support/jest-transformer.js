import swcJest from '@swc/jest';

/** It stays on the first line, so that line numbers hold. */
const PRELUDE = "'use strict'; require = requireFor(__filename, require);";

export default {
  /** `@swc/jest`, with imports that go through jest-environment.js. */
  createTransformer(options) {
    const swc = swcJest.createTransformer(options);
    return {
      ...swc,
      process(...parameters) {
        const { code, map } = swc.process(...parameters);
        return { code: PRELUDE + code, map };
      },
    };
  },
};
