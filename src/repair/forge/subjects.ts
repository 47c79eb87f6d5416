import { join } from 'node:path';
import { parse as parseYaml } from 'yaml';
import { z } from 'zod';
import { type Case, caseFromLine, importAdvisories } from '../../cases/index.js';
import { findCwe } from '../../cwe/index.js';
import { errorMessage, InputError } from '../../errors/index.js';
import type { WitnessTest } from '../../formats/index.js';
import { parseWith, readText, withTempDir, writeJson } from '../../host/index.js';

const MAX_ADVISORY_BYTES = 16 * 2 ** 20;

/** What a task is forged from. */
export interface ForgeSubject {
  item: Case;
  /** Becomes `advisory.md`, and helps to tell which tests belong. */
  advisoryText?: string;
  /** The hidden test, in place of the maintainer's. */
  witness?: WitnessTest;
}

const list = <Item extends z.ZodType>(item: Item): z.ZodType<z.output<Item>[]> =>
  z.preprocess((value) => value ?? [], z.array(item));

const osvSchema = z.object({
  id: z.string(),
  aliases: list(z.string()),
  summary: z.string().nullish(),
  details: z.string().nullish(),
  withdrawn: z.string().nullish(),
  database_specific: z.object({ cwe_ids: list(z.string()) }).nullish(),
  affected: list(
    z.object({
      package: z.object({ ecosystem: z.string(), name: z.string() }).nullish(),
      versions: list(z.string()),
      ranges: list(z.object({ type: z.string(), events: list(z.object({ fixed: z.string().optional() })) })),
    }),
  ),
});

export interface Advisory {
  file: string;
  /** The id and its aliases. */
  ids: string[];
  text?: string;
  osv: z.infer<typeof osvSchema>;
  /** The file's whole content. */
  record: unknown;
}

/** An OSV record, as JSON or as the YAML that PyPA publishes. */
export async function readAdvisory(file: string): Promise<Advisory> {
  const text = await readText(file, MAX_ADVISORY_BYTES);
  let record: unknown;
  try {
    record = /^\s*\{/.test(text) ? JSON.parse(text) : parseYaml(text, { schema: 'failsafe' });
  } catch (cause) {
    throw new InputError(`${file}: neither JSON nor YAML (${errorMessage(cause)})`, { cause });
  }
  const osv = parseWith(osvSchema, record, `${file}: not an OSV advisory`);
  const body = [`# ${osv.summary ?? osv.id}`, osv.details].filter(Boolean).join('\n\n');
  return {
    file,
    ids: [osv.id, ...osv.aliases],
    text: osv.summary || osv.details ? body : undefined,
    osv,
    record,
  };
}

/** The case that an advisory describes: its one fix commit, or else the releases on either side of the fix. */
export async function caseOfAdvisory(advisory: Advisory, { releases = false } = {}): Promise<Case> {
  const { file, osv, record } = advisory;
  if (osv.withdrawn) throw new InputError(`${file}: ${osv.id} was withdrawn`);
  const { cases, skipped } = await withTempDir(async (dir) => {
    await writeJson(join(dir, 'advisory.json'), record);
    return importAdvisories([dir]);
  });
  const line = (releases ? undefined : cases[0]) ?? releasePair(osv);
  if (line) return caseFromLine(line, file, '.');
  const commits = releases ? '' : `${skipped[0]?.reason}, and `;
  throw new InputError(
    `${file}: ${commits}no release is listed before the fixed one. Add --repo and --fix, or --package and --versions.`,
  );
}

function releasePair({ id, aliases, affected, database_specific }: Advisory['osv']): object | undefined {
  const order = new Intl.Collator('en', { numeric: true }).compare;
  for (const { package: from, versions, ranges } of affected) {
    const fixes = ranges
      .filter(({ type }) => type !== 'GIT')
      .flatMap(({ events }) => events.flatMap(({ fixed }) => fixed ?? []));
    const fixed = fixes.sort(order).at(-1);
    const vulnerable = versions
      .filter((version) => /^v?[\d.]+$/.test(version) && order(version, fixed ?? '') < 0)
      .sort(order)
      .at(-1);
    if (!from || !/^(pypi|npm|go)$/i.test(from.ecosystem) || !fixed || !vulnerable) continue;
    const cwe = (database_specific?.cwe_ids ?? []).filter(findCwe);
    return {
      id,
      aliases,
      cwe,
      package: { registry: from.ecosystem, name: from.name },
      vulnerable_version: vulnerable,
      fixed_version: fixed,
    };
  }
  return undefined;
}
