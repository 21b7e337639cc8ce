/** A value that has a handle. */
export interface Secret {
  id: string;
  /** With any base64 undone. */
  value: string;
}

/** Where a host gave a secret. */
export interface Origin {
  host: string;
  operationId: string;
  /** The nearest key above it. It is empty for a whole body, and absent if the secret was only repeated, as in an error. */
  field?: string;
  /** It stood there as a number, and goes back as one. */
  isNumber?: boolean;
  /** It was known already, and nothing there marked it as a secret. */
  isEcho?: boolean;
}

export interface SecretWithOrigins extends Secret {
  origins: Origin[];
}
