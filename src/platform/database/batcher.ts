interface Waiter<Item, Result> {
  item: Item;
  resolve(result: Result): void;
  reject(error: unknown): void;
}

/**
 * Lets all who come in the same turn of the event loop share one round trip. Nobody joins work that has begun, so
 * each result is as fresh as one asked for alone.
 */
export class Batcher<Item, Result = void> {
  private readonly waiting = new Map<string, Waiter<Item, Result>[]>();

  /**
   * `work` gives the items' results in their order, if they have any. Its failure is that of them all.
   * Only items with the same key share a batch.
   */
  constructor(
    private readonly maxItems: number,
    private readonly work: (items: Item[]) => Promise<Result[] | void>,
    private readonly keyOf: (item: Item) => string = () => '',
  ) {}

  add(item: Item): Promise<Result> {
    return new Promise((resolve, reject) => {
      if (this.waiting.size === 0) setImmediate(() => this.flush());
      const key = this.keyOf(item);
      if (!this.waiting.has(key)) this.waiting.set(key, []);
      this.waiting.get(key)!.push({ item, resolve, reject });
    });
  }

  private flush(): void {
    const groups = [...this.waiting.values()];
    this.waiting.clear();
    for (const group of groups) while (group.length > 0) void this.run(group.splice(0, this.maxItems));
  }

  private async run(batch: Waiter<Item, Result>[]): Promise<void> {
    try {
      const results = await this.work(batch.map(({ item }) => item));
      batch.forEach((waiter, index) => waiter.resolve(results?.[index] as Result));
    } catch (error) {
      for (const waiter of batch) waiter.reject(error);
    }
  }
}
