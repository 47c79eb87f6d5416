import { quote } from 'shlex';
import { caseFromLine } from '../../cases/index.js';
import { findCwe } from '../../cwe/index.js';
import { InputError } from '../../errors/index.js';
import { type WitnessTest, witnessTestSchema } from '../../formats/index.js';
import { parseJson, readAsset, readText } from '../../host/index.js';
import type { Changes, FileEntry } from '../patches/changes.js';
import { TEST_SCRIPT } from '../tasks/task-files.js';
import type { ForgeSubject } from './subjects.js';

const FOLDER = 'test_security_witness';
const MAX_WITNESS_BYTES = 128 * 2 ** 20;
export const CONTROL_TEST = 'control';

/** The case of a confirmed witness, with the witness as its hidden test. */
export async function readWitness(file: string): Promise<ForgeSubject> {
  const witness = parseJson(witnessTestSchema, await readText(file, MAX_WITNESS_BYTES), file);
  if (witness.route !== 'full_project') {
    throw new InputError(
      `${file}: this witness runs a function taken out of its project, so it cannot test a repair`,
    );
  }
  if (witness.persists_after_fix)
    throw new InputError(`${file}: the violation persists after the fix, so no repair is known to pass`);
  const line = {
    id: witness.cve ?? `fix-${witness.fix_sha.slice(0, 12)}`,
    cwe: witness.cwe?.filter(findCwe) ?? [],
    ...revisionsOf(witness, file),
  };
  return { item: caseFromLine(line, file, '.'), witness };
}

/** The witness's two revisions, as the fields of a line of a case file. */
function revisionsOf({ source, repo, parent_sha, fix_sha }: WitnessTest, file: string): object {
  if (source === undefined) return { repo, vulnerable_sha: parent_sha, fixed_sha: fix_sha };
  if (source === 'zip') {
    throw new InputError(
      `${file}: this witness comes from two zips, which a task cannot fetch. Audit the fix's commit or releases.`,
    );
  }
  const [registry, name] = repo.split(':');
  return { package: { registry, name }, vulnerable_version: parent_sha, fixed_version: fix_sha };
}

/** `run_tests.sh`, and the files that it lays over the tree. */
export function witnessFiles({ files, test, control, env = {} }: WitnessTest): Changes {
  const variables = Object.entries(env).map(([name, value]) => quote(`${name}=${value}`));
  const settings = `WITNESS=${quote(test)}\nCONTROL=${quote(control ?? '')}\nCONTROL_ENV=(${variables.join(' ')})`;
  const script = readAsset('repair/forge/witness.sh').replace('{settings}', () => settings);
  const entries = new Map<string, FileEntry>();
  entries.set(TEST_SCRIPT, { mode: 'executable', content: Buffer.from(script) });
  for (const [path, { base64, executable }] of Object.entries(files)) {
    const content = Buffer.from(base64, 'base64');
    entries.set(`${FOLDER}/${path}`, { mode: executable ? 'executable' : 'file', content });
  }
  return entries;
}
