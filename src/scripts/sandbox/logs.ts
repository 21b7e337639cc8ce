/** Keeps the first and the last lines that a script logs, within a number of bytes as JSON. */
export class Logs {
  private readonly first: string[] = [];
  private readonly last: string[] = [];
  private firstBytes = 0;
  private lastBytes = 0;
  private leftOut = 0;
  private hasChanged = false;

  constructor(private readonly maxBytes: number) {}

  add(text: string): void {
    const half = this.maxBytes / 2;
    let line = text;
    for (let length = half; sizeOf(line) > half; length *= 0.8)
      line = `${text.slice(0, length).toWellFormed()}…`;
    const size = sizeOf(line);
    this.hasChanged = true;
    if (this.last.length === 0 && this.firstBytes + size <= half) {
      this.first.push(line);
      this.firstBytes += size;
      return;
    }
    this.last.push(line);
    this.lastBytes += size;
    for (; this.firstBytes + this.lastBytes > this.maxBytes; this.leftOut++)
      this.lastBytes -= sizeOf(this.last.shift()!);
  }

  /** All the lines that are kept, unless they are the same as when this was last asked. */
  changes(): string[] | undefined {
    if (!this.hasChanged) return undefined;
    this.hasChanged = false;
    return [...this.first, ...(this.leftOut > 0 ? [`… ${this.leftOut} lines left out`] : []), ...this.last];
  }
}

function sizeOf(line: string): number {
  return Buffer.byteLength(JSON.stringify(line)) + 1;
}
