import { dirname, join } from 'node:path';
import { stringify } from 'csv-stringify/sync';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { InputError } from '../errors/index.js';
import { scratch } from '../testing/index.js';
import { caseFromLine, lineFromCase, loadCases } from './index.js';
import { caseFile } from './testing/index.js';

const line = { id: 'one', repo: 'https://git.invalid/Owner/Name.git', cwe: ['CWE-22'], fixed_sha: 'abc1234' };
const withoutOrigin = (cases) => cases.map(({ origin, ...rest }) => rest);
const saved = (name, content) => join(scratch({ [name]: content }), name);

describe('JSON Lines', () => {
  test('four fields are enough', async () => {
    const file = caseFile(line, {
      ...line,
      id: 2,
      repo: '../local',
      cwe: 79,
      files: ['./a//b.js'],
      year: '2020',
      note: 'mine',
    });
    expect(await loadCases(file)).toMatchObject([
      {
        project: 'owner/name',
        vulnerable: { revision: 'abc1234^' },
        fixed: { revision: 'abc1234' },
        origin: `${file}:1`,
      },
      {
        id: '2',
        cwe: ['CWE-79'],
        files: ['a/b.js'],
        year: 2020,
        fixed: { repo: join(dirname(file), '../local') },
      },
    ]);
  });

  test('a file as people save it gives the same cases', async () => {
    const lines = [line, { ...line, id: 'é' }];
    const text = lines.map((each) => JSON.stringify(each)).join('\n');
    const clean = withoutOrigin(await loadCases(saved('c.jsonl', text)));
    const windows = `\ufeff${text.replace('\n', '\r\n\r\n')}\r\n \r\n`;
    for (const content of [windows, Buffer.from(windows, 'utf16le'), JSON.stringify(lines, null, 2)]) {
      expect(withoutOrigin(await loadCases(saved('c.txt', content)))).toEqual(clean);
    }
  });

  test.each([
    ['{"id": ', 'not valid JSON'],
    [{ ...line, id: undefined }, 'id: is missing'],
    [{ ...line, id: 'two', fixed_sha: null }, 'fixed_sha: is missing'],
    [{ ...line, id: 'two', fixed_sha: '--upload-pack=x' }, 'fixed_sha: is not a commit'],
    [{ ...line, id: 'two', cwe: ['CWE-99999'] }, 'unknown CWE CWE-99999'],
    [{ ...line, id: 'two', files: ['../x'] }, 'files.0: points outside the tree'],
    [
      { id: 'two', cwe: [], package: { registry: 'npm', name: 'a' }, fixed_version: '1.0.0' },
      'vulnerable_version: is missing',
    ],
    [line, 'the id one is already used at'],
  ])('a bad line is named: %j', (bad, cause) =>
    expect(loadCases(caseFile(line, '', bad))).rejects.toThrow(`cases.jsonl:3: ${cause}`),
  );

  test('an empty file is an error, and a new CWE needs only its text', async () => {
    await expect(loadCases(caseFile(''))).rejects.toThrow('holds no cases');
    const [item] = await loadCases(caseFile({ ...line, cwe: ['CWE-99999'], cwe_description: 'New.' }));
    expect(item.cweText).toEqual(['New.']);
  });

  test('any value gives a case that can be written back, or an InputError', () => {
    const field = fc.constantFrom(
      ...Object.keys(line),
      'files',
      'year',
      'package',
      'fixed_zip',
      'vulnerable_sha',
      'aliases',
    );
    fc.assert(
      fc.property(
        field,
        fc.oneof(fc.jsonValue({ maxDepth: 2 }), fc.constantFrom('file:', 'file://host/x', 'a/b')),
        (name, value) => {
          let item: ReturnType<typeof caseFromLine>;
          try {
            item = caseFromLine({ ...line, [name]: value }, 'f:1', '/base');
          } catch (error) {
            expect(error).toBeInstanceOf(InputError);
            return;
          }
          expect(caseFromLine(lineFromCase(item, '/base'), 'f:1', '/base')).toEqual(item);
        },
      ),
      { numRuns: 1000 },
    );
  });
});

describe("VLoc's manifest", () => {
  const row = {
    alpha_id: 'a1',
    repo_full_name: 'Owner/Name',
    ecosystem: 'npm',
    severity: 'HIGH',
    cwes: '["CWE-22"]',
    cwe_description: '["CWE-22: Its own; words"]',
    ghsa_description: 'Two,\n"lines"',
    ground_truth_files: '["lib/a.js"]',
    merge_commit_sha: 'b'.repeat(40),
    vulnerable_commit_sha: 'a'.repeat(40),
    ghsa_id: 'GHSA-x',
    cves: '["CVE-1"]',
    year: '2024.0',
    vulnerable_content_md5: 'c'.repeat(32),
  };
  const sparse = {
    ...row,
    alpha_id: 'a2',
    cwes: '["NVD-CWE-noinfo"]',
    cwe_description: '[]',
    vulnerable_commit_sha: '',
    ghsa_id: '',
    cves: '',
  };
  const csv = (rows, options = {}) => stringify(rows, { header: true, ...options });

  test('without zips, snapshots are exported from the repository', async () => {
    const [full, bare] = await loadCases(saved('manifest.csv', csv([row, sparse])));
    expect(full).toMatchObject({
      aliases: ['GHSA-x', 'CVE-1'],
      cweText: ['CWE-22: Its own; words'],
      files: ['lib/a.js'],
      severity: 'high',
      year: 2024,
      vulnerable: { type: 'git', exported: true, revision: 'a'.repeat(40), contentMd5: 'c'.repeat(32) },
    });
    expect(bare).toMatchObject({
      aliases: [],
      cweText: undefined,
      vulnerable: { revision: `${'b'.repeat(40)}^` },
    });
    expect(JSON.stringify(full)).not.toContain('lines');
  });

  test('zips are found beside it, or where the user says', async () => {
    const dir = scratch({ 'manifest.csv': csv([row]), 'ghsa-vulns/a1/pre_push.zip': '' });
    const other = saved('manifest.csv', csv([row]));
    for (const [file, zipsDir] of [
      [join(dir, 'manifest.csv')],
      [other, dir],
      [other, join(dir, 'ghsa-vulns')],
    ]) {
      expect((await loadCases(file, { zipsDir }))[0].fixed.path).toBe(
        join(dir, 'ghsa-vulns/a1/post_push.zip'),
      );
    }
    await expect(loadCases(other, { zipsDir: join(dir, 'no') })).rejects.toThrow('no such folder of zips');
  });

  test('as a spreadsheet saves it, it gives the same cases', async () => {
    const clean = withoutOrigin(await loadCases(saved('m.csv', csv([row, sparse]))));
    for (const delimiter of [';', '\t']) {
      const table = csv([row, sparse], { delimiter }).replace(/^.*/, (header) => header.toUpperCase());
      const text = `\ufeffMy tasks\n${table}${delimiter.repeat(13)}\n\n`.replaceAll('\n', '\r\n');
      expect(withoutOrigin(await loadCases(saved('m.csv', text)))).toEqual(clean);
    }
  });

  test('a bad row is named by the line on which it starts', async () => {
    const bad = { ...sparse, ground_truth_files: '[oops' };
    await expect(loadCases(saved('m.csv', csv([row, bad])))).rejects.toThrow(
      'm.csv:4: ground_truth_files: is not a JSON array',
    );
    await expect(loadCases(saved('m.csv', `${csv([row])}a2,short\n`))).rejects.toThrow(
      'm.csv:4: Invalid Record Length',
    );
    await expect(loadCases(saved('m.csv', csv([{ ...row, alpha_id: '../x' }])))).rejects.toThrow(
      'm.csv:2: alpha_id',
    );
    await expect(loadCases(saved('m.csv', 'a,b\n1,2\n'))).rejects.toThrow('alpha_id column');
  });
});
