const MAX_ENDING_BYTES = 4096;

/** One command's share of an output stream, which ends in MARK, a report, MARK. Only the head is kept. */
export class MarkedStream {
  /** What the command printed, kept or not. */
  bytes = 0;
  /** Set once the stream has ended. */
  report: string | undefined;
  readonly #mark: Buffer;
  readonly #maxBytes: number;
  readonly #head: Buffer[] = [];
  /** What may yet turn out to be the start of the ending. */
  #undecided: Buffer = Buffer.alloc(0);

  constructor(mark: string, maxBytes: number) {
    this.#mark = Buffer.from(mark);
    this.#maxBytes = maxBytes;
  }

  get truncated(): boolean {
    return this.bytes > this.#maxBytes;
  }

  write(chunk: Buffer): void {
    if (this.report !== undefined) return;
    const data = Buffer.concat([this.#undecided, chunk]);
    const opening = data.indexOf(this.#mark);
    const decided = opening >= 0 ? opening : Math.max(0, data.length - this.#mark.length);
    this.#keep(data.subarray(0, decided));
    this.#undecided = data.subarray(decided);
    const closing = opening >= 0 ? this.#undecided.indexOf(this.#mark, this.#mark.length) : -1;
    if (closing >= 0) this.report = this.#undecided.toString('utf8', this.#mark.length, closing);
    else if (this.#undecided.length > MAX_ENDING_BYTES) {
      this.#keep(this.#undecided);
      this.#undecided = Buffer.alloc(0);
    }
  }

  /** For a stream that was cut off before its ending. */
  flush(): void {
    if (!this.#undecided.includes(this.#mark)) this.#keep(this.#undecided);
    this.#undecided = Buffer.alloc(0);
  }

  text(): string {
    // Streaming holds back a character that the cut split.
    const decoder = new TextDecoder('utf-8', { ignoreBOM: true });
    return decoder.decode(Buffer.concat(this.#head), { stream: this.truncated });
  }

  #keep(data: Buffer): void {
    if (this.bytes < this.#maxBytes) this.#head.push(data.subarray(0, this.#maxBytes - this.bytes));
    this.bytes += data.length;
  }
}
