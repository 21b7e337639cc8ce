const [QUOTE, BACKSLASH, COMMA, COLON, SPACE, OPEN_ARRAY, CLOSE_ARRAY, OPEN_OBJECT, CLOSE_OBJECT] =
  Buffer.from('"\\,: []{}');
// Roughly what V8 takes for an item of an array, and for an array, an object or a member of one.
const ITEM_BYTES = 16;
const CONTAINER_BYTES = 64;
const MAX_TOP_LEVEL_BYTES = 1024;

/** Measures JSON as its bytes arrive, so that it can be refused before any of it is built. It checks no syntax. */
export class JsonMeter {
  /** Of all but white space and strings. However the value is written again, it takes at least as much. */
  structureBytes = 0;
  /** An estimate of the memory that the parsed value takes, beside its strings. */
  parsedBytes = 0;
  private readonly topLevelBytes: number[] = [];
  private depth = 0;
  private isInString = false;
  private isEscaped = false;

  /** The start of the text, without anything that is nested: `{"id":1,"params":{}}`. */
  get topLevel(): string {
    return Buffer.from(this.topLevelBytes).toString();
  }

  add(chunk: Buffer): void {
    for (let at = 0; at < chunk.length; at++) {
      const byte = chunk[at]!;
      const depthBefore = this.depth;
      if (this.isInString) this.addToString(byte);
      else if (byte <= SPACE!) continue;
      else this.addToStructure(byte);
      if ((depthBefore <= 1 || this.depth <= 1) && this.topLevelBytes.length < MAX_TOP_LEVEL_BYTES) {
        this.topLevelBytes.push(byte);
      }
    }
  }

  private addToString(byte: number): void {
    this.isInString = this.isEscaped || byte !== QUOTE;
    this.isEscaped = !this.isEscaped && byte === BACKSLASH;
  }

  private addToStructure(byte: number): void {
    this.structureBytes++;
    if (byte === COMMA) {
      this.parsedBytes += ITEM_BYTES;
    } else if (byte === QUOTE) {
      this.isInString = true;
    } else if (byte === COLON) {
      this.parsedBytes += CONTAINER_BYTES;
    } else if (byte === OPEN_ARRAY || byte === OPEN_OBJECT) {
      this.parsedBytes += CONTAINER_BYTES;
      this.depth++;
    } else if (byte === CLOSE_ARRAY || byte === CLOSE_OBJECT) {
      this.depth--;
    }
  }
}
