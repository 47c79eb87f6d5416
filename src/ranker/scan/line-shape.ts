import * as ascii from './ascii.js';
import { CUE, type Dialect, PATTERN } from './vocabulary.js';

/** What the scanner has seen of the code on one line. */
export class LineShape {
  cues = 0;
  firstCue = 0;
  names = 0;
  secrets = 0;
  /** The first name that is followed by a parenthesis, unless a dot or an assignment comes before it. */
  firstCall = 0;
  assigns = false;
  compares = false;
  hasArrow = false;
  /** A regex began and never ended. Trying each later slash of the line too would take quadratic time. */
  hasOpenRegex = false;
  openBrackets = 0;
  lastByte: number = ascii.NEWLINE;
  depth = 0;

  reset(depth: number): void {
    this.cues = this.firstCue = this.names = this.secrets = this.firstCall = this.openBrackets = 0;
    this.assigns = this.compares = this.hasArrow = this.hasOpenRegex = false;
    this.lastByte = ascii.NEWLINE;
    this.depth = depth;
  }

  isImport(): boolean {
    return (this.firstCue & CUE.import) !== 0;
  }

  startsFunction(dialect: Dialect): boolean {
    if (this.cues & CUE.function) return dialect !== 'go' || (this.firstCue & CUE.function) !== 0;
    if (this.cues & (CUE.branch | CUE.loop | CUE.new)) return false;
    const opensBlock = this.lastByte === ascii.OPEN_BRACE;
    if (dialect === 'javascript')
      return opensBlock && (this.hasArrow ? this.depth < 2 : this.firstCall !== 0);
    if (this.firstCall === 0 || this.lastByte === ascii.SEMICOLON) return false;
    if (dialect === 'java') return opensBlock || (this.cues & CUE.modifier) !== 0;
    return dialect === 'c' && (opensBlock || this.depth === 0);
  }

  /** The pattern that the whole line shows, or 0. */
  pattern(): number {
    if (this.firstCue & CUE.loop && (this.names === 1 || (this.names === 2 && this.cues & CUE.true))) {
      return PATTERN['endless-loop'];
    }
    if (this.secrets > 0 && this.cues & CUE.log) return PATTERN['logged-secret'];
    return this.secrets > 1 && (this.compares || this.cues & CUE.equals) ? PATTERN['secret-comparison'] : 0;
  }
}
