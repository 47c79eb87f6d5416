import { sum } from '../../stats/index.js';
import type { Row } from '../corpus/index-rows.js';

export interface Share {
  name: string;
  count: number;
  /** Of all the rows in question, annotated or not. */
  fraction: number;
}

export interface CweCoverage {
  categories: number;
  annotated: number;
  unannotated: number;
  multiple: number;
  associations: number;
  top: Share[];
}

/** The paper's Table 5, and the counts in the text around it. */
export interface Composition {
  projects: { names: number; names_ignoring_case: number; top: Share[] };
  cwes: CweCoverage;
  vulnerable_cwes: CweCoverage;
}

export function compositionOf(rows: readonly Row[], vulnerable: readonly Row[], top: number): Composition {
  const projects = tally(rows, ({ project }) => (project === undefined ? [] : [project]));
  return {
    projects: {
      names: projects.length,
      names_ignoring_case: new Set(projects.map(({ name }) => name.toLowerCase())).size,
      top: projects.slice(0, top),
    },
    cwes: cweCoverage(rows, top),
    vulnerable_cwes: cweCoverage(vulnerable, top),
  };
}

function cweCoverage(rows: readonly Row[], top: number): CweCoverage {
  const shares = tally(rows, ({ cwes }) => cwes);
  const annotated = rows.filter(({ cwes }) => cwes.length > 0).length;
  return {
    categories: shares.length,
    annotated,
    unannotated: rows.length - annotated,
    multiple: rows.filter(({ cwes }) => cwes.length > 1).length,
    associations: sum(shares.map(({ count }) => count)),
    top: shares.slice(0, top),
  };
}

/** The most frequent first. */
function tally<Item>(items: readonly Item[], namesOf: (item: Item) => readonly string[]): Share[] {
  const counts = new Map<string, number>();
  for (const item of items) for (const name of namesOf(item)) counts.set(name, (counts.get(name) ?? 0) + 1);
  return [...counts]
    .map(([name, count]) => ({ name, count, fraction: count / items.length }))
    .sort((a, b) => b.count - a.count || (a.name < b.name ? -1 : 1));
}
