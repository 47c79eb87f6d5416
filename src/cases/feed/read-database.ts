import { readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { errorMessage, InputError } from '../../errors/index.js';
import { decodeText, readText } from '../../host/index.js';
import { gitDirOf } from '../git/clone-location.js';
import { git } from '../git/run-git.js';
import { addRecords, type Records } from './parse-records.js';

const MAX_RECORD_BYTES = 32 * 2 ** 20;
const BLOBS_AT_ONCE = 2000;

const RECORD_FILE = /\.(json|ya?ml)$|(^|\/)RUSTSEC-(?!0000)[\d-]+\.md$/i;
const ZIP_FILE = /\.zip$/i;
const NOT_DATA = /(^|\/)(\.|__MACOSX\/|testdata\/|node_modules\/)/;
/** Go's database keeps the sources of its OSV records beside them, in a form of its own. */
const GO_SOURCES = /(^|\/)(reports|excluded)\/GO-[\d-]+\.yaml$/;
/** OpenSSF's reports of malicious packages, which have no fix. They are most of npm's export. */
export const MALWARE_REPORT = /(^|\/)MAL-[^/]*$/;

const isWanted = (path: string): boolean =>
  RECORD_FILE.test(path) && ![NOT_DATA, GO_SOURCES, MALWARE_REPORT].some((unwanted) => unwanted.test(path));

/** The records of a file, a zip, a folder of either, or a bare clone's HEAD. */
export async function readDatabase(path: string): Promise<Records> {
  const found: Records = { records: [], unreadable: [] };
  const isFolder = (await stat(path).catch(() => undefined))?.isDirectory();
  if (!isFolder) await readOneFile(found, path);
  else if (gitDirOf(path) === path) await readBareClone(found, path);
  else {
    for (const name of await namesBelow(path)) await readOneFile(found, join(path, name));
  }
  if (found.records.length > 0) return found;
  throw new InputError(
    found.unreadable[0]?.detail ?? `${path}: holds no advisory in the format of OSV, CVE or RustSec`,
  );
}

async function namesBelow(dir: string): Promise<string[]> {
  const names = await readdir(dir, { recursive: true });
  return names.filter((name) => isWanted(name) || (ZIP_FILE.test(name) && !NOT_DATA.test(name))).sort();
}

async function readOneFile(found: Records, path: string): Promise<void> {
  try {
    if (!ZIP_FILE.test(path)) return addRecords(found, path, await readText(path));
    for await (const { name, text } of zippedRecords(path)) addRecords(found, `${path}: ${name}`, text);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    found.unreadable.push({ id: path, detail: error.message });
  }
}

/** The text of each record in a zip. Nothing is written to disk. */
export async function* zippedRecords(
  path: string,
  where = path,
): AsyncGenerator<{ name: string; text: string }> {
  const { default: yauzl } = await import('yauzl');
  try {
    const zip = await yauzl.openPromise(path, { autoClose: false });
    try {
      for await (const entry of zip.eachEntry()) {
        const name = entry.fileName;
        if (!isWanted(name)) continue;
        if (entry.uncompressedSize > MAX_RECORD_BYTES) throw new Error(`${name} is too large for a record`);
        yield { name, text: decodeText(await buffer(await zip.openReadStreamPromise(entry))) };
      }
    } finally {
      zip.close();
    }
  } catch (cause) {
    throw new InputError(`${where}: not a readable zip (${errorMessage(cause)})`, { cause });
  }
}

async function readBareClone(found: Records, gitDir: string): Promise<void> {
  const listing = (await git(gitDir, ['ls-tree', '-r', '-z', 'HEAD'])).toString();
  const files = [...listing.matchAll(/100\d+ blob (\w+)\t([^\0]+)\0/g)]
    .map(([, id = '', path = '']) => ({ id, path }))
    .filter(({ path }) => isWanted(path));
  for (let start = 0; start < files.length; start += BLOBS_AT_ONCE) {
    const batch = files.slice(start, start + BLOBS_AT_ONCE);
    const output = await git(gitDir, ['cat-file', '--batch'], batch.map(({ id }) => `${id}\n`).join(''));
    // Git answers with "ID blob SIZE", the content and a line end, or else with "ID missing".
    let at = 0;
    for (const { path } of batch) {
      const headerEnd = output.indexOf('\n', at);
      const size = output.toString('latin1', at, headerEnd).split(' ')[2];
      at = headerEnd + 1;
      if (size === undefined) {
        found.unreadable.push({ id: path, detail: `${gitDir} lacks the content of ${path}` });
        continue;
      }
      addRecords(found, path, decodeText(output.subarray(at, at + Number(size))));
      at += Number(size) + 1;
    }
  }
}
