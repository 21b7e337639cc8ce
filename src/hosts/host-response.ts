/** A host's answer, from the moment its headers arrive. Read `body` to its end or call `cancel`. */
export interface HostResponse {
  status: number;
  /** Names in lower case. */
  headers: Readonly<Record<string, string>>;
  /** `Content-Length`, unless the body is compressed and its real size therefore unknown. */
  declaredBytes?: number;
  /** Decompressed. A reset, a stall, the deadline or a cut-off body throws a {@link TransportError}. */
  body: AsyncIterable<Buffer>;
  /** Drops the connection, and makes a pending read of `body` throw. Harmless once the body has been read. */
  cancel(): void;
}

/** The exchange with a host broke. The message is safe to show: it holds no URL, header or body. */
export class TransportError extends Error {
  override readonly name = 'TransportError';

  constructor(
    message: string,
    /** False only when not one byte of the request left. */
    readonly mayHaveBeenSent: boolean,
    /** True when repeating cannot help, because a setting is wrong. The message then names it. */
    readonly needsAdmin = false,
  ) {
    super(message);
  }
}
