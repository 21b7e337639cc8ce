/** A mistake that the person who typed the command can put right. It is shown without a stack. */
export class UsageError extends Error {}
