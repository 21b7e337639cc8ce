// The last step of the build.
import { join } from 'node:path';
import { bundle } from './bundler.js';

const compiled = join(import.meta.dirname, '../dist/src');

// An MCP client waits for `hatchway mcp` each time it opens. Unbundled, most of that time goes to finding 3,000 files.
await bundle(compiled, 'cli/mcp-program.js');
// Search uses two small files of a package that would install a dictionary and three database drivers.
await bundle(compiled, 'search/language/natural.js');
