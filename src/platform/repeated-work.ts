/** Work in the background, of which one round runs at a time. `work` must not reject. */
export class RepeatedWork {
  private timer?: NodeJS.Timeout;
  private round?: Promise<unknown>;

  constructor(private readonly work: () => Promise<unknown>) {}

  /** It does not keep the process alive. */
  repeatEvery(intervalMs: number): void {
    this.timer = setInterval(() => void this.run(), intervalMs).unref();
  }

  /** Begins a round, unless one is under way, and waits for it. */
  async run(): Promise<void> {
    await (this.round ??= this.work().finally(() => (this.round = undefined)));
  }

  async stop(): Promise<void> {
    clearInterval(this.timer);
    await this.round;
  }
}
