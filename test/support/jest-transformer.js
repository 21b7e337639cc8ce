import swcJest from '@swc/jest';

export default {
  /** `@swc/jest`, with a cache key that leaves out the suite's settings, so that a file is compiled once for all suites. */
  createTransformer(options) {
    const swc = swcJest.createTransformer(options);
    return {
      ...swc,
      getCacheKey: (source, path, context) => swc.getCacheKey(source, path, { ...context, configString: '' }),
    };
  },
};
