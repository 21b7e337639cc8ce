import { userInfo } from 'node:os';

/** The responsible user of `hatchway mcp`: the account that runs it. MCP clients may not pass `USER` on. */
export function localUserId(): string {
  try {
    return `local:${userInfo().username}`;
  } catch {
    // A container's user may have no name.
    return `local:${process.getuid?.()}`;
  }
}
