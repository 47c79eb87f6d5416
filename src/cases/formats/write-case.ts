import { relative } from 'node:path';
import type { Case, Source } from '../case.js';
import { isRemote } from '../git/clone-location.js';
import type { CaseLine } from './case-line.js';

/** A case as a line of a case file in the folder `baseDir`. */
export function lineFromCase(item: Case, baseDir: string): CaseLine {
  const side = (name: 'vulnerable' | 'fixed', source: Source): Partial<CaseLine> => ({
    ...(source.type === 'git' && {
      repo: isRemote(source.repo) ? source.repo : relative(baseDir, source.repo) || '.',
      [`${name}_sha`]: source.revision,
    }),
    ...(source.type === 'zip' && { repo: item.project, [`${name}_zip`]: relative(baseDir, source.path) }),
    ...(source.type === 'release' && {
      package: { registry: source.registry, name: source.name },
      [`${name}_version`]: source.version,
    }),
    [`${name}_content_md5`]: source.contentMd5,
    [`${name}_digest`]: source.digest,
  });
  return {
    id: item.id,
    aliases: item.aliases,
    ecosystem: item.ecosystem,
    cwe: item.cwe,
    cwe_description: item.cweText,
    ...side('vulnerable', item.vulnerable),
    ...side('fixed', item.fixed),
    files: item.files,
    audited_files: item.auditedFiles,
    audited_functions: item.auditedFunctions,
    severity: item.severity,
    year: item.year,
    fix_date: item.fixDate,
  } as CaseLine;
}
