import { type Database, prepared, type Statement } from './database.js';

interface Asker<Row> {
  values: (string | undefined)[];
  resolve(row: Row | undefined): void;
  reject(error: unknown): void;
}

/**
 * A query for one row, which all who ask in the same turn of the event loop send together. Nothing is cached, and
 * nobody joins a query that has left, so each answer is as fresh as one asked for alone.
 */
export class BatchedLookup<Row> {
  private readonly statement: Statement;
  private readonly waiting: Asker<Row>[] = [];

  /** `sql` takes text parameters, as `$1`, `$2` and so on. */
  constructor(
    private readonly database: Database,
    sql: string,
  ) {
    const forEach = sql.replace(
      /\$(\d+)/g,
      (_parameter, number: string) => `(asked.given ->> ${+number - 1})`,
    );
    // With JSON, unlike arrays, the planner cannot see a batch's size and so keeps one plan. LIMIT keeps that a loop of index lookups.
    this.statement = prepared(`
      SELECT asked.place, found.*
      FROM jsonb_array_elements($1) WITH ORDINALITY AS asked (given, place), LATERAL (${forEach} LIMIT 1) found`);
  }

  find(...values: (string | undefined)[]): Promise<Row | undefined> {
    return new Promise((resolve, reject) => {
      if (this.waiting.push({ values, resolve, reject }) === 1) setImmediate(() => void this.send());
    });
  }

  private async send(): Promise<void> {
    const askers = this.waiting.splice(0);
    try {
      const asked = JSON.stringify(askers.map(({ values }) => values));
      const rows = await this.database.query<Row & { place: number }>(this.statement, [asked]);
      const byPlace = new Map(rows.map((row) => [row.place, row]));
      askers.forEach((asker, index) => asker.resolve(byPlace.get(index + 1)));
    } catch (error) {
      for (const asker of askers) asker.reject(error);
    }
  }
}
