import type { LocatedFile } from '../locate/locators/locator.js';

/** A file that an agent named for a weakness, on its way to becoming a finding. */
export interface Candidate extends LocatedFile {
  cwe: string;
  score: number;
  /** The ranker presumed a weakness that nobody named, so the scan may judge the file not worth reading. */
  isPresumed: boolean;
  /** Other weaknesses with the same lines for the same reasons. */
  otherCwes: string[];
  /** Other files that repeat this one, and were named too. */
  copies: string[];
}
