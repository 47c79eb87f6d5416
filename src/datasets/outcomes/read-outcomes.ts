import { existsSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { InputError } from '../../errors/index.js';
import { bodyMatchSchema, EVIDENCE_FORMAT, LATER_FORMAT, OUTCOMES_FILE } from '../../formats/index.js';
import { parseId, parseWord, present } from '../corpus/cell-values.js';
import { datasetName } from '../corpus/corpus.js';
import { rowKey, withoutDataset } from '../corpus/index-rows.js';
import { BadRow } from '../tables/bad-rows.js';
import type { Database } from '../tables/database.js';
import { readSheet } from '../tables/sheet.js';
import { type InstanceId, type InstanceOutcome, OUTCOME_WORDS, parseVerdict } from './outcome.js';

export interface OutcomeOptions {
  /** `outcomes.jsonl` of `audit run` or its folder, or any table with `id` and `outcome`. */
  outcomes?: readonly string[];
  /** `verdicts.csv` of `dataset review score` or its folder, or any table with `id` and `verdict`. */
  reviews?: readonly string[];
}

export const ID_COLUMNS = ['instance', 'id', 'idx', 'index', 'sample_index'];
export const VERDICTS_FILE = 'verdicts.csv';

const OUTCOME_COLUMNS = {
  required: { id: ID_COLUMNS, outcome: ['outcome'] },
  optional: {
    format: ['format'],
    dataset: ['dataset'],
    bodyMatch: ['body_match'],
    repo: ['repo'],
    commit: ['fix_sha'],
    file: ['file'],
    function: ['function'],
    evidence: ['evidence'],
    rules: ['rules'],
  },
};

/** The audit's outcomes, each with its review verdict. */
export async function readOutcomes(database: Database, options: OutcomeOptions): Promise<InstanceOutcome[]> {
  const { outcomes, reviews } = outcomeFiles(options);
  const instances = new Map<string, InstanceOutcome>();
  const rulesOf = new Map<InstanceOutcome, number>();
  for (const path of outcomes) {
    await readSheet(database, path, OUTCOME_COLUMNS, (row) => {
      const { format, rules, bodyMatch, evidence, ...cells } = row;
      if (Number(format) > EVIDENCE_FORMAT) throw new BadRow(LATER_FORMAT);
      const instance: InstanceOutcome = {
        ...cells,
        ...parseInstanceId(cells),
        outcome: parseWord('outcome', cells.outcome, OUTCOME_WORDS),
        sourceDiscrepancy: present(bodyMatch) !== undefined && isSubstantive(bodyMatch),
        evidence: evidence && present(evidence) && resolve(dirname(path), evidence),
      };
      const earlier = instances.get(rowKey(instance));
      if (earlier && earlier.outcome !== instance.outcome) {
        throw new BadRow(
          `${rowKey(instance)} already has the outcome ${earlier.outcome}. Keep one of the two`,
        );
      }
      if (!earlier || instance.sourceDiscrepancy) instances.set(rowKey(instance), instance);
      // A plain table is its author's word. What `audit` wrote has a format, or names a package that is there.
      const audited =
        instance.evidence && (format !== undefined || existsSync(join(instance.evidence, 'binding.json')));
      if (audited) rulesOf.set(instance, Number(present(rules) ?? 1));
    });
  }
  await applyTodaysRules(rulesOf);
  if (reviews.length > 0 && outcomes.length === 0)
    throw new InputError('--review needs the --outcomes that it judged.');

  const find = finder([...instances.values()]);
  const columns = { required: { id: ID_COLUMNS, verdict: ['verdict'] }, optional: { dataset: ['dataset'] } };
  for (const path of reviews) {
    await readSheet(database, path, columns, (cells) => {
      const verdict = parseVerdict(cells.verdict);
      const instance = find(parseInstanceId(cells));
      if (!instance) throw new BadRow(`the outcomes have no instance ${rowKey(parseInstanceId(cells))}`);
      // One review that withholds support is enough to exclude a row.
      if (instance.verdict === undefined || verdict !== 'supported') instance.verdict = verdict;
    });
  }
  return [...instances.values()];
}

/** A decision of earlier rules stands only if today's reach it too. */
async function applyTodaysRules(rulesOf: Map<InstanceOutcome, number>): Promise<void> {
  if (rulesOf.size === 0) return;
  const { rejectionOfOutcome } = await import('../../audit/index.js');
  for (const [instance, rules] of rulesOf) {
    const today = await rejectionOfOutcome({ outcome: instance.outcome, rules }, instance.evidence);
    if (today) Object.assign(instance, { outcome: 'undecided', rejected: true });
  }
}

/** What to tell of the decisions that today's rules reject. */
export function rejectionWarnings(instances: readonly InstanceOutcome[]): string[] {
  const rejected = instances.filter((instance) => instance.rejected);
  if (!rejected[0]) return [];
  return [
    `Decisions of an earlier vulntrial count as undecided where today's rules reject them, or a correction's evidence package is not at hand: ${rejected.length}, such as ${rowKey(rejected[0])}. \`vulntrial audit verify\` on the audit's folder says why; audit them again in a new folder.`,
  ];
}

export function outcomeFiles({ outcomes = [], reviews = [] }: OutcomeOptions): Required<OutcomeOptions> {
  return {
    outcomes: outcomes.map((path) => fileIn(path, OUTCOMES_FILE)),
    reviews: reviews.map((path) => fileIn(path, VERDICTS_FILE)),
  };
}

export function parseInstanceId(cells: { dataset?: string; id?: string }): InstanceId {
  const id = parseId(cells.id);
  const dataset = cells.dataset === undefined ? undefined : datasetName(cells.dataset);
  return { dataset, id: dataset === undefined ? id : withoutDataset(dataset, id) };
}

/** Finds an item by `dataset:id`, or by its id alone where either side names no dataset. */
export function finder<Item extends InstanceId>(
  items: Iterable<Item>,
): (wanted: InstanceId) => Item | undefined {
  const byDataset = new Map<string | undefined, Map<string, Item>>();
  for (const item of items) {
    const byId = byDataset.get(item.dataset) ?? new Map<string, Item>();
    if (!byId.has(item.id)) byDataset.set(item.dataset, byId.set(item.id, item));
  }
  return (wanted) => {
    const { dataset, id } = wanted;
    if (dataset !== undefined) {
      const unnamed = byDataset.get(undefined);
      return byDataset.get(dataset)?.get(id) ?? unnamed?.get(rowKey(wanted)) ?? unnamed?.get(id);
    }
    const found = [...byDataset].flatMap(
      ([name, byId]) => byId.get(name ? withoutDataset(name, id) : id) ?? [],
    );
    if (found.length > 1) {
      throw new InputError(
        `The id ${id} could be ${found.map(rowKey).join(' or ')}. Add a "dataset" column.`,
      );
    }
    return found[0];
  };
}

function isSubstantive(bodyMatch: string | undefined): boolean {
  const words = Object.fromEntries(bodyMatchSchema.options.map((word) => [word, word]));
  return ['truncated', 'different'].includes(parseWord('body_match', bodyMatch, words));
}

function fileIn(path: string, name: string): string {
  return statSync(path, { throwIfNoEntry: false })?.isDirectory() ? join(path, name) : path;
}
