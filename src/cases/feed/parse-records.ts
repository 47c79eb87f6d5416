import { parse as parseToml } from 'smol-toml';
import { z } from 'zod';
import { errorMessage, InputError } from '../../errors/index.js';
import { parseWith } from '../../host/index.js';
import { type Advisory, advisorySchema, list } from '../formats/advisory.js';
import { documentsIn } from '../formats/read-advisories.js';

/** The records that were read, and a message for each one that could not be. */
export interface Records {
  records: Advisory[];
  unreadable: { id: string; detail: string }[];
}

const FRONT_MATTER = /^\s*```toml[ \t]*\n(.*?)\n```/s;
const CWE_ID = /\bCWE[- ]\d+/g;
const OSV_KEYS = ['affected', 'aliases', 'references', 'modified'];

const cveContainerSchema = z.object({
  problemTypes: list(
    z.object({
      descriptions: list(z.object({ cweId: z.string().nullish(), description: z.string().nullish() })),
    }),
  ),
  references: list(z.object({ url: z.string() })),
});

/** A record in the CVE program's JSON 5 format. */
const cveSchema = z.object({
  cveMetadata: z.object({
    cveId: z.string(),
    state: z.string().nullish(),
    datePublished: z.string().nullish(),
  }),
  containers: z.object({ cna: cveContainerSchema, adp: list(cveContainerSchema) }),
});

const rustSecSchema = z.object({
  advisory: z.object({
    id: z.string(),
    package: z.string(),
    date: z.string(),
    withdrawn: z.string().optional(),
    url: z.string().optional(),
    references: list(z.string()),
    aliases: list(z.string()),
  }),
});

/** Adds the records of one file: OSV as JSON or YAML, CVE's JSON, or RustSec's Markdown. Other content adds none. */
export function addRecords(found: Records, name: string, text: string): void {
  const attempt = (read: () => void): void => {
    try {
      read();
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      found.unreadable.push({ id: name, detail: error.message });
    }
  };
  attempt(() => {
    const documents = /\.md$/i.test(name) ? frontMatter(text, name) : documentsIn(text, name);
    for (const document of documents) attempt(() => found.records.push(...recordsOf(document, name)));
  });
}

function frontMatter(text: string, name: string): unknown[] {
  const toml = text.replace(/\r\n?/g, '\n').match(FRONT_MATTER)?.[1];
  try {
    return toml === undefined ? [] : [parseToml(toml)];
  } catch (cause) {
    throw new InputError(`${name}: not valid TOML (${errorMessage(cause).split('\n')[0]})`, { cause });
  }
}

function recordsOf(document: unknown, name: string): Advisory[] {
  const has = (key: string): boolean => Object.hasOwn(Object(document), key);
  let osv = document;
  if (has('cveMetadata')) osv = fromCve(parseWith(cveSchema, document, `${name}: not a CVE record`));
  else if (has('advisory'))
    osv = fromRustSec(parseWith(rustSecSchema, document, `${name}: not a RustSec record`));
  else if (!has('id') || !OSV_KEYS.some(has)) return [];
  // A database has up to 300,000 records, and a case needs none of their prose.
  return [{ ...parseWith(advisorySchema, osv, `${name}: not an OSV advisory`), details: undefined }];
}

function fromCve({ cveMetadata, containers }: z.infer<typeof cveSchema>): object {
  const all = [containers.cna, ...containers.adp];
  const problems = all
    .flatMap(({ problemTypes }) => problemTypes)
    .flatMap(({ descriptions }) => descriptions);
  return {
    id: cveMetadata.cveId,
    published: cveMetadata.datePublished,
    withdrawn: cveMetadata.state === 'REJECTED' ? 'rejected' : undefined,
    references: all.flatMap(({ references }) => references),
    database_specific: {
      cwe_ids: problems.flatMap(({ cweId, description }) => cweId ?? description?.match(CWE_ID) ?? []),
    },
  };
}

function fromRustSec({ advisory }: z.infer<typeof rustSecSchema>): object {
  const { id, aliases, date, withdrawn, url, references } = advisory;
  return {
    id,
    aliases,
    published: date,
    withdrawn,
    references: [...(url ? [url] : []), ...references].map((link) => ({ url: link })),
    affected: [{ package: { ecosystem: 'crates.io', name: advisory.package } }],
  };
}
