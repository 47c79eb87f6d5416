import { join } from 'node:path';
import { caseFile } from '../../cases/testing/index.js';
import { gitRepository, scratch } from '../../testing/index.js';

export const VULNERABLE_SERVER = `const fs = require('fs');
const path = require('path');

exports.download = function download(req, res) {
  const file = path.join('/srv/files', req.query.name);
  res.end(fs.readFileSync(file));
};
`;

/** Larger than the server, and beside the point. */
export const FILLER = Object.fromEntries(
  ['colors', 'layout', 'tables'].map((name, index) => [
    `src/${name}.js`,
    `// flash foo => bar\n${`exports.${name} = ${index};\n`.repeat(40 + index)}`,
  ]),
);

/** One case: a path traversal in src/server.js, whose fix also creates src/guard.js. */
export function traversalCase() {
  const { dir, commits } = gitRepository(
    { 'src/server.js': VULNERABLE_SERVER, ...FILLER, 'README.md': 'Serves files.' },
    {
      'src/server.js': VULNERABLE_SERVER.replace(
        'req.query.name',
        "require('./guard').plain(req.query.name)",
      ),
      'src/guard.js': "exports.plain = require('path').basename;\n",
      'test/server.test.js': '// PATCHED\n',
    },
  );
  const line = { id: 'SECRET-ID', repo: dir, cwe: ['CWE-22'], fixed_sha: commits[1], ecosystem: 'npm' };
  return { line, file: caseFile(line) };
}

export const newOut = () => join(scratch(), 'run');

export const terminal = (command: string, more = {}) => ({
  calls: [{ name: 'terminal', arguments: { command, ...more } }],
});
export const submit = (...files: string[]) => ({
  calls: [{ name: 'submit_vulnerable_files', arguments: { ranked_files: files } }],
});
export const submitNone = { calls: [{ name: 'submit_no_vulnerability_found', arguments: {} }] };
