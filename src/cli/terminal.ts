/** Text from a document or a caller must not be able to steer the terminal. */
export function print(lines: string[]): void {
  console.log(lines.map((line) => line.replace(/\p{Cc}/gu, ' ').trimEnd()).join('\n'));
}

export function aligned(rows: string[][]): string[] {
  const widths = rows[0]!.map((_cell, column) =>
    rows.reduce((most, row) => Math.max(most, row[column]!.length), 0),
  );
  return rows.map((row) => row.map((cell, column) => cell.padEnd(widths[column]!)).join('  '));
}

export function counted(count: number, one: string, many = `${one}s`): string {
  return `${count} ${count === 1 ? one : many}`;
}
