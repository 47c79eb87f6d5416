/** A table as the page's script gets it. */
export interface TableData {
  pageRows: number;
  /** The columns that offer a choice among their values. */
  facets: number[];
  /** Each distinct cell once. */
  cells: [markup: string, sortKey: string | number | null, alsoFoundBy?: string][];
  /** Indexes into `cells`. */
  rows: number[][];
}
