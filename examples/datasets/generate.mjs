// Writes functions.csv and outcomes.csv: made-up C functions in BigVul's columns, and a made-up audit.
// As in BigVul, every function that a fix touches is labelled vulnerable, although only one has the defect.
import { writeFileSync } from 'node:fs';
import { seededRandom } from '../../dist/stats/index.js';

const COMMITS = 150;
const random = seededRandom(7);
const pick = (choices) => choices[Math.floor(random() * choices.length)];

/** A CWE, the operation, and the guard that makes it safe. */
const DEFECTS = [
  ['CWE-787', 'memcpy(s->buf, src, n);', 'if (n > sizeof(s->buf))'],
  ['CWE-125', 's->last = s->table[n];', 'if (n >= s->count)'],
  ['CWE-476', 's->peer->refs++;', 'if (!s->peer)'],
  ['CWE-369', 's->step = s->total / n;', 'if (n == 0)'],
];
const FILLER = ['s->calls++;', 's->flags |= DIRTY;', 'touch(s);', 's->seen += n;', 'flush(s->out);'];
const LOGGING = 'debug_log(s, "enter");';
const VERBS = ['read', 'parse', 'copy', 'scan', 'load', 'store', 'merge', 'check', 'emit', 'pack'];
const NOUNS = ['header', 'frame', 'chunk', 'name', 'entry', 'tile', 'packet', 'index', 'block', 'tag'];

function code(name, statements) {
  const lines = [...statements, 'return 0;'].map((line) => `\t${line}\n`).join('');
  return `int ${name}(struct state *s, char *src, size_t n)\n{\n${lines}}\n`;
}

const rows = [];
for (let number = 0; number < COMMITS; number++) {
  const [cwe, operation, guard] = pick(DEFECTS);
  const commit = { cwe, project: pick(['libtile', 'minizap', 'netpack']), id: `c0ffee${1000 + number}` };
  const guarded = [guard, '\treturn -1;', operation];
  const add = (before, after, outcome) => {
    const name = `${pick(VERBS)}_${pick(NOUNS)}_${pick(NOUNS)}`;
    const start = [pick(FILLER)];
    rows.push({
      commit,
      outcome,
      before: code(name, [...start, ...before]),
      after: after && code(name, [...start, ...after]),
    });
  };
  add([operation], guarded, random() < 0.85 ? 'confirmed' : pick(['undecided', 'not_measured']));
  if (random() < 0.8)
    add([LOGGING], [LOGGING, 'trace(s);'], random() < 0.85 ? 'label_correction' : 'undecided');
  add(guarded);
  add([pick(FILLER)]);
  add([random() < 0.25 ? LOGGING : pick(FILLER), pick(FILLER)]);
  // Some callers check first, which the body alone does not show.
  add(random() < 0.2 ? [operation] : [pick(FILLER), ...guarded]);
}
// A later commit leaves an old function alone, and so labels a copy of it non-vulnerable.
for (const { before } of rows.filter(({ outcome }) => outcome).slice(0, 8)) {
  rows.push({ commit: pick(rows).commit, before: `/* unchanged */\n${before}` });
}
for (let copy = 0; copy < 10; copy++) rows.push({ ...pick(rows.filter(({ outcome }) => !outcome)) });
rows.sort((a, b) => Number(Boolean(a.outcome)) - Number(Boolean(b.outcome)));

const quoted = (text = '') => text && `"${text.replaceAll('"', '""')}"`;
const functions = rows.map(({ commit: { cwe, project, id }, before, after, outcome }, index) => {
  const link = `https://example.invalid/${project}/commit/${id}`;
  return `${index},${cwe},${link},${id},${quoted(after)},${quoted(before)},C,${project},${outcome ? 1 : 0}\n`;
});
const outcomes = rows.map(({ outcome }, index) => (outcome ? `${index},${outcome}\n` : ''));
const write = (name, lines) => writeFileSync(new URL(name, import.meta.url), lines.join(''));
write('functions.csv', [
  ',CWE ID,codeLink,commit_id,func_after,func_before,lang,project,vul\n',
  ...functions,
]);
write('outcomes.csv', ['id,outcome\n', ...outcomes]);
