import * as ascii from './ascii.js';
import type { FileSummary } from './file-summary.js';
import { LineShape } from './line-shape.js';
import { commentEnd, isTripleQuote, opensRegex, regexEnd, stringEnd } from './literal-bounds.js';
import { literalPattern, modePattern } from './literal-patterns.js';
import { SummaryBuilder } from './summary-builder.js';
import { bareCallHash, callHash, DIGIT, LETTER_CLASS, nameHash, pairHash } from './token-hash.js';
import { CUE, type Dialect, PATTERN, type Vocabulary } from './vocabulary.js';

/** Two names form a pair when so few bytes part them, as in `os.Open`, `File::open` or `Header().Set`. */
const PAIR_GAP = 3;
const SHORTEST_NAME = 3;
const HEADER_LINES = 30;

/** Reads a file's bytes once, with no grammar, and keeps what any question could need. */
export function scanFile(bytes: Buffer, dialect: Dialect, vocabulary: Vocabulary): FileSummary {
  return new Scanner(bytes, dialect, new SummaryBuilder(vocabulary[dialect])).run();
}

class Scanner {
  private readonly shape = new LineShape();
  private lineStart = 0;
  private depth = 0;
  private enclosingFunction = 0;
  private inTests = false;
  // The last name read, and the one before it.
  private name = 0;
  private nameStart = 0;
  private nameEnd = -PAIR_GAP - 1;
  private nameCues = 0;
  private earlierName = 0;

  constructor(
    private readonly bytes: Buffer,
    private readonly dialect: Dialect,
    private readonly summary: SummaryBuilder,
  ) {}

  run(): FileSummary {
    const { bytes, shape } = this;
    let at = 0;
    while (at < bytes.length && !this.inTests) {
      const byte = bytes[at] as number;
      if (byte === ascii.NEWLINE) this.endLine(at++);
      else if (byte <= ascii.SPACE || byte > 127) at++;
      else if (LETTER_CLASS[byte] === 0) at = this.punctuation(at, byte);
      else {
        const end = this.tokenEnd(at, bytes.length);
        if (LETTER_CLASS[byte] === DIGIT) this.number(at, end);
        else this.identifier(at, end);
        this.summary.measures.codeBytes += end - at;
        shape.lastByte = bytes[end - 1] as number;
        at = end;
      }
    }
    if (at > this.lineStart) this.endLine(at);
    return this.summary.finish();
  }

  private tokenEnd(start: number, limit: number): number {
    let end = start + 1;
    while (end < limit && LETTER_CLASS[this.bytes[end] as number] !== 0) end++;
    return end;
  }

  private number(start: number, end: number): void {
    this.summary.measures.numbers++;
    this.summary.hit(modePattern(this.bytes, start, end));
  }

  /** Matches a name alone, by its words and with the name before it. */
  private readName(start: number, end: number): void {
    const { bytes, summary } = this;
    const name = nameHash(bytes, start, end);
    let cues = summary.match(name) | summary.matchWords(bytes, start, end);
    if (start - this.nameEnd <= PAIR_GAP) cues |= summary.match(pairHash(this.name, name));
    this.earlierName = this.name;
    this.name = name;
    this.nameStart = start;
    this.nameEnd = end;
    this.nameCues = cues;
  }

  private identifier(start: number, end: number): void {
    const { bytes, shape, summary } = this;
    const follows = start - this.nameEnd === 1 && bytes[start - 1] === ascii.SPACE ? this.nameCues : 0;
    const afterDot = shape.lastByte === ascii.DOT;
    const afterReceiver = (this.nameCues & CUE.self) !== 0 || this.nameEnd - this.nameStart < SHORTEST_NAME;
    this.readName(start, end);
    const { name, nameCues: cues } = this;
    if (end - start >= SHORTEST_NAME) summary.mention(name);
    if (shape.names++ === 0) {
      shape.firstCue = cues;
      summary.passive = shape.isImport();
    }
    if (cues !== 0) this.cue(cues);
    if (follows & (CUE.function | CUE.type) || (follows & CUE.variable && this.depth === 0)) {
      summary.declare(name);
      if (follows & CUE.type) summary.measures.types++;
      if (follows & CUE.function) shape.firstCall = name;
    }
    const next = bytes[end];
    if (next === ascii.OPEN_PAREN && !(cues & (CUE.branch | CUE.loop | CUE.function))) {
      summary.measures.calls++;
      summary.match(callHash(name));
      if (!afterDot) summary.match(bareCallHash(name));
      if (shape.firstCall === 0 && !afterDot && !shape.assigns) shape.firstCall = name;
      const recurses = name === this.enclosingFunction && (!afterDot || afterReceiver);
      if (recurses && !(shape.cues & (CUE.function | CUE.modifier))) summary.hit(PATTERN.recursion);
      if (cues & CUE.make && bytes[end + 1] === ascii.OPEN_BRACKET) summary.hit(PATTERN['sized-allocation']);
    } else if (next === ascii.OPEN_BRACKET) {
      summary.measures.indexings++;
      if (shape.assigns && name === this.earlierName) summary.hit(PATTERN['keyed-descent']);
      const size = LETTER_CLASS[bytes[end + 1] ?? 0];
      if (follows & CUE.new && size !== 0 && size !== DIGIT) summary.hit(PATTERN['sized-allocation']);
    }
  }

  private cue(cues: number): void {
    const { measures } = this.summary;
    this.shape.cues |= cues;
    if (cues & CUE.branch) measures.branches++;
    if (cues & CUE.loop) measures.loops++;
    if (cues & CUE.secret) this.shape.secrets++;
    // Rust keeps a file's tests at its end, in a module that is marked so.
    if (cues & CUE.test && this.dialect === 'rust' && this.depth === 0) {
      this.inTests = /^\)\]\s*mod \w+ \{/.test(
        this.bytes.toString('latin1', this.nameEnd, this.nameEnd + 40),
      );
    }
  }

  private punctuation(at: number, byte: number): number {
    const { bytes, dialect, shape } = this;
    if (byte === ascii.SLASH || byte === ascii.HASH) {
      const end = commentEnd(bytes, at, dialect);
      if (end > at) return this.comment(at, end);
    }
    let end = at;
    if (byte === ascii.SLASH && opensRegex(bytes, at, dialect, shape.lastByte) && !shape.hasOpenRegex) {
      end = regexEnd(bytes, at);
      shape.hasOpenRegex = end === at;
    } else if (byte === ascii.QUOTE || byte === ascii.APOSTROPHE || byte === ascii.BACKTICK) {
      end = stringEnd(bytes, at, dialect);
      const isDocstring = shape.lastByte === ascii.NEWLINE && end - at > 5 && isTripleQuote(bytes, at);
      if (isDocstring) return this.comment(at, end);
    }
    if (end > at) this.literal(at, end);
    else this.operator(at, byte);
    shape.lastByte = byte;
    return end > at ? end : at + 1;
  }

  private operator(at: number, byte: number): void {
    const { bytes, shape, summary } = this;
    const next = bytes[at + 1];
    summary.measures.codeBytes++;
    switch (byte) {
      case ascii.OPEN_BRACE:
        summary.measures.deepestNesting = Math.max(summary.measures.deepestNesting, ++this.depth);
        break;
      case ascii.CLOSE_BRACE:
        this.depth = Math.max(0, this.depth - 1);
        break;
      case ascii.OPEN_BRACKET:
        shape.openBrackets++;
        break;
      case ascii.CLOSE_BRACKET: {
        shape.openBrackets--;
        // One letter is mostly a counter, and no key from outside; `k` and `p` are the usual exceptions.
        const first = bytes[this.nameStart];
        const isKey = this.nameEnd - this.nameStart > 1 || first === 107 || first === 112;
        const endsWithKey = (this.nameEnd === at && isKey) || shape.lastByte === ascii.CLOSE_BRACKET;
        const equals = next === ascii.SPACE ? at + 2 : at + 1;
        const assigned = bytes[equals] === ascii.EQUALS && bytes[equals + 1] !== ascii.EQUALS;
        if (endsWithKey && assigned && !(shape.cues & CUE.variable)) summary.hit(PATTERN['keyed-write']);
        break;
      }
      case ascii.COLON:
        if (shape.openBrackets > 0 && this.dialect === 'go') summary.hit(PATTERN.slice);
        break;
      case ascii.DOT:
        if (next === ascii.DOT && shape.openBrackets > 0) summary.hit(PATTERN.slice);
        else if (next === ascii.OPEN_PAREN) summary.hit(PATTERN['type-assertion']);
        break;
      case ascii.EQUALS:
        if (next === ascii.GREATER) shape.hasArrow = true;
        else if (shape.lastByte === ascii.EQUALS || shape.lastByte === ascii.BANG) {
          shape.compares = true;
          summary.measures.comparisons++;
        } else shape.assigns = true;
        break;
    }
  }

  private comment(start: number, end: number): number {
    const { summary } = this;
    const { passive, line } = summary;
    summary.passive = true;
    const cues = this.prose(start, end, false);
    summary.passive = passive;
    summary.measures.commentBytes += end - start;
    if (cues & CUE.generated && line <= HEADER_LINES) summary.measures.generatedNote = 1;
    return end;
  }

  private literal(start: number, end: number): void {
    const { summary } = this;
    summary.measures.strings++;
    summary.measures.stringBytes += end - start;
    // An import names its file in a string.
    const namesFile = this.dialect === 'go' ? this.depth === 0 : this.bytes[start + 1] === ascii.DOT;
    const cues = this.prose(start, end, namesFile);
    summary.hit(literalPattern(this.bytes, start, end, (cues & CUE.query) !== 0));
  }

  /** Reads the names inside a comment or literal, and gives their cues. */
  private prose(start: number, end: number, mention: boolean): number {
    const { bytes, summary } = this;
    let cues = 0;
    for (let at = start; at < end; ) {
      const byte = bytes[at] as number;
      if (LETTER_CLASS[byte] === 0) {
        if (byte === ascii.NEWLINE) this.nextLine(at);
        at++;
        continue;
      }
      const stop = this.tokenEnd(at, end);
      this.readName(at, stop);
      if (mention) summary.mention(this.name);
      cues |= this.nameCues;
      at = stop;
    }
    this.nameCues = 0;
    return cues;
  }

  private endLine(at: number): void {
    const { shape, summary } = this;
    if (shape.lastByte !== ascii.NEWLINE) {
      summary.measures.codeLines++;
      if (shape.isImport()) summary.measures.imports++;
      if (shape.startsFunction(this.dialect)) {
        summary.measures.functions++;
        summary.hit(PATTERN.function);
        this.enclosingFunction = shape.firstCall;
        if (shape.firstCall !== 0) summary.declare(shape.firstCall);
      }
      summary.hit(shape.pattern());
      shape.reset(this.depth);
    }
    summary.passive = false;
    this.nextLine(at);
  }

  private nextLine(at: number): void {
    const { measures } = this.summary;
    const length = at - this.lineStart - (this.bytes[at - 1] === ascii.RETURN ? 1 : 0);
    measures.longestLine = Math.max(measures.longestLine, length);
    this.lineStart = at + 1;
    this.summary.line++;
    this.nameEnd = -PAIR_GAP - 1;
  }
}
