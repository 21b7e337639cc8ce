#!/usr/bin/env node
// The build turns the program for `hatchway mcp` into a bundle, which starts in a fraction of the time.
const { main } = await (process.argv[2] === 'mcp' ? import('./mcp-program.js') : import('./program.js'));
await main();
