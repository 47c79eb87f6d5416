import { InputError } from '../../errors/index.js';
import { columnKey, findColumn, hasColumn, type Table } from '../tables/table.js';

/** Each field of a row, with the columns that hold it in a table of no known format. Best first. */
const COMMON_COLUMNS = {
  id: ['id', 'idx', 'index'],
  body: ['func', 'body', 'code', 'func_before'],
  label: ['target', 'label', 'vul'],
  fixed_body: ['func_after'],
  dataset: [],
  split: ['split'],
  pair_of: ['pair_of'],
  project: ['project'],
  commit: ['commit_id', 'fix_sha', 'commit'],
  commit_url: ['commit_url', 'codeLink', 'code_link'],
  repo: ['repo_url', 'project_url', 'repo'],
  file: ['file_name', 'file'],
  file_url: [],
  function: ['func_name', 'function_name'],
  language: ['lang', 'language'],
  cwe: ['cwe', 'CWE ID'],
  cve: ['cve', 'CVE ID'],
} satisfies Record<string, string[]>;

export type Field = keyof typeof COMMON_COLUMNS;
export const FIELDS = Object.keys(COMMON_COLUMNS) as Field[];

/** The column of each field, for a table of no known format or to override a known one. */
export type ColumnMapping = Partial<Record<Field, string>>;

export interface Format {
  name: string;
  /** The dataset whose ids the rows carry. */
  dataset?: string;
  /** A table is of this format if it has all of these columns and none of `lacks`. */
  has: string[];
  lacks?: string[];
  columns: Partial<Record<Field, string[]>>;
  /** Holds the body of a non-vulnerable row whose `body` is empty. */
  unchangedBody?: string[];
}

const BIGVUL_COLUMNS = { body: ['func_before'], file_url: ['project_before'] };

/** The first that fits wins, and the last fits any table. */
const FORMATS: Format[] = [
  {
    name: 'vulvalidate',
    has: ['id', 'dataset', 'label_source', 'func', 'target'],
    columns: { dataset: ['dataset'] },
  },
  // A vulnerable row's `func` is its fixed text. A row that the fix did not change has only `func`.
  {
    name: 'megavul',
    dataset: 'megavul',
    has: ['func_before', 'func', 'is_vul'],
    unchangedBody: ['func'],
    columns: {
      body: ['func_before'],
      fixed_body: ['func'],
      label: ['is_vul'],
      project: ['repo_name'],
      commit: ['commit_hash'],
      commit_url: ['git_url'],
      file: ['file_path'],
      cwe: ['cwe_ids'],
      cve: ['cve_id'],
    },
  },
  // The table `method_change`, alone or joined with `file_change`, `fixes` and `cwe_classification`.
  {
    name: 'cvefixes',
    dataset: 'cvefixes',
    has: ['code', 'before_change'],
    columns: {
      id: ['method_change_id', 'id'],
      body: ['code'],
      label: ['before_change'],
      project: ['repo_name', 'repo_url'],
      commit: ['hash'],
      file: ['old_path', 'new_path', 'filename'],
      function: ['name'],
      language: ['programming_language'],
      cwe: ['cwe_id'],
      cve: ['cve_id'],
    },
  },
  {
    name: 'linevul',
    dataset: 'bigvul',
    has: ['processed_func', 'target'],
    columns: { ...BIGVUL_COLUMNS, id: ['index', 'Unnamed: 0'], body: ['func_before', 'processed_func'] },
  },
  {
    name: 'bigvul',
    dataset: 'bigvul',
    has: ['func_before', 'vul'],
    columns: {
      ...BIGVUL_COLUMNS,
      id: ['Unnamed: 0', '', '__index_level_0__', 'index', 'id'],
      label: ['vul'],
    },
  },
  { name: 'primevul-0.1', dataset: 'primevul', has: ['idx', 'func', 'target', 'func_hash'], columns: {} },
  { name: 'primevul', dataset: 'primevul', has: ['idx', 'func', 'target', 'hash'], columns: {} },
  {
    name: 'diversevul',
    dataset: 'diversevul',
    has: ['func', 'target', 'hash', 'size'],
    lacks: ['id'],
    columns: {},
  },
  // Copies of DiverseVul often lack its last columns.
  {
    name: 'diversevul',
    dataset: 'diversevul',
    has: ['func', 'target', 'project', 'commit_id', 'cwe'],
    lacks: ['id', 'idx', 'index'],
    columns: {},
  },
  { name: 'table', has: [], columns: {} },
];

export function formatOf(columns: readonly string[]): Format {
  return FORMATS.find(
    ({ has, lacks = [] }) => has.every((name) => hasColumn(columns, name)) && !hasColumn(columns, ...lacks),
  ) as Format;
}

export function holdsFunctions(columns: readonly string[], mapping: ColumnMapping): boolean {
  const format = formatOf(columns);
  return (['body', 'label'] as const).every((field) =>
    hasColumn(columns, ...namesOf(field, format, mapping)),
  );
}

/** The table's column for each field that it has. */
export function resolveColumns(table: Table, mapping: ColumnMapping): ColumnMapping {
  const format = formatOf(table.columns);
  const columns: ColumnMapping = {};
  for (const field of FIELDS) {
    const names = namesOf(field, format, mapping);
    // An empty header names the id only in the first column; spreadsheets leave others at the end.
    const unnamed = names.includes('') && table.kind === 'csv' && columnKey(table.columns[0] ?? '?') === '';
    const named = names.slice(0, unnamed ? names.indexOf('') : undefined).filter(Boolean);
    columns[field] = findColumn(table, named) ?? (unnamed ? table.columns[0] : undefined);
    if (columns[field] !== undefined) continue;
    if (field === 'body' || field === 'label') {
      throw new InputError(
        `${table.path}: no column holds the ${field}. Its columns are: ${table.columns.join(', ')}. Name one with --column ${field}=NAME.`,
      );
    }
    // A key of JSON rows may first appear far down the file, as `cwe` does in PrimeVul.
    if (field !== 'id' && table.kind.startsWith('json')) columns[field] = COMMON_COLUMNS[field][0];
  }
  return columns;
}

/** A mapped column comes first, but the usual ones still serve, so that one command can mix tables. */
function namesOf(field: Field, format: Format, mapping: ColumnMapping): string[] {
  const mapped = mapping[field];
  return [...(mapped === undefined ? [] : [mapped]), ...(format.columns[field] ?? COMMON_COLUMNS[field])];
}
