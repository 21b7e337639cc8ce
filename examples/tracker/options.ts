export const OPTIONS = Symbol('tracker options');

export interface TrackerOptions {
  databaseUrl: string;
  /** Shared with Hatchway, whose `run-jwt` credential is signed with it. */
  jwtSecret: string;
  /** A free port by default. */
  port?: number;
  /** The bearer token of the people in charge. Without one, nobody is the board. */
  boardToken?: string;
}
