import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { lexicon } from '../knowledge/lexicon.js';
import { decodeSummary, encodeSummary, isPassive, lineOf, termOf } from './file-summary.js';
import { scanFile } from './scan-file.js';
import { hashesOfWords, hashOfName } from './token-hash.js';
import { DIALECTS, type Dialect } from './vocabulary.js';

const scan = (dialect: Dialect, text: string | Uint8Array) =>
  scanFile(Buffer.from(text), dialect, lexicon().vocabulary);

/** Each term that runs, as `LINE TERM`, in the form in which terms are compared. */
function hitsOf(dialect: Dialect, text: string) {
  const running = [...scan(dialect, text).hits].filter((hit) => !isPassive(hit));
  return running.map((hit) => `${lineOf(hit)} ${lexicon().terms[termOf(hit)]?.toLowerCase()}`);
}

describe('tokens', () => {
  it('takes a name as the same in any case style', () => {
    expect(hashOfName('read_file')).toBe(hashOfName('ReadFile'));
    expect(hashOfName('_GET')).not.toBe(hashOfName('get'));
  });

  it('splits identifiers into words, and ignores their endings', () => {
    expect(hashesOfWords('parseHTMLTags_v2')).toEqual(hashesOfWords('parsing html tag v2'));
    expect(hashesOfWords('author')).not.toEqual(hashesOfWords('authorize'));
  });
});

describe('patterns', () => {
  it.each<[Dialect, string, string, string]>([
    ['javascript', '@keyed-write', 'target[key] = value;', 'list[i] = value; if (a[key] === b) {}'],
    ['javascript', '@keyed-descent', 'node = node[part];', 'node = other[part];'],
    ['javascript', '@proto-key', "if (key === '__proto__') return;", 'class A { constructor() {} }'],
    ['javascript', '@nested-regex', 'const r = /^(\\w+\\s?)*$/;', 'const r = (a + b) * c / (d + e) * f / 2;'],
    ['javascript', '@backtracking-regex', 'text.replace(/\\s+$/, "")', 'text.replace(/^\\s+/, "")'],
    ['javascript', '^exec(', 'exec(command)', 'pattern.exec(text)'],
    ['javascript', '@built-markup', 'x = "<b>" + name', 'x = "<b>hello</b>"'],
    [
      'python',
      '@built-query',
      'run(f"select * from t where a = {a}")',
      'run("select * from t where a = ?", a)',
    ],
    ['python', '@endless-loop', 'while True:', 'while more:'],
    ['python', '@recursion', 'def walk(n): pass\n  self.walk(n.left)', 'def walk(n): pass\n  other.walk(n)'],
    ['go', '@slice', 'x := data[4:n]', 'x := data[n]'],
    ['go', '@open-mode', 'os.Mkdir(dir, 0o777)', 'os.Mkdir(dir, 0700)'],
    ['go', '@logged-secret', 'log.Printf("%s", user.Password)', 'log.Printf("wrong password")'],
    ['go', '@secret-comparison', 'if token == storedToken {', 'if token == "" {'],
    ['java', '@sized-allocation', 'byte[] b = new byte[length];', 'byte[] b = new byte[16];'],
    ['rust', '@slice', "fn f<'a>(b: &'a [u8]) { &b[..n] }", 'for i in 0..n {}'],
  ])('%s: %s', (dialect, term, shows, lacks) => {
    expect(hitsOf(dialect, shows).join('\n')).toContain(term);
    expect(hitsOf(dialect, lacks).join('\n')).not.toContain(term);
  });
});

describe('scanFile', () => {
  it('finds no running sink in a comment, a docstring or an import', () => {
    expect(
      hitsOf('go', '// os.Open(x)\n/* os.Open(\n y) */\nos.Open(z)').filter((hit) => hit.endsWith('os.open')),
    ).toEqual(['4 os.open']);
    expect(hitsOf('python', '"""\npickle.loads\n"""\n# pickle.loads\n')).toEqual([]);
    expect(hitsOf('java', 'import java.io.ObjectInputStream;')).toEqual([]);
  });

  it('is not led astray by a quote in a regex, a raw string or a URL', () => {
    expect(hitsOf('javascript', 'a = /[`/]/; b = "http://x"; eval(c)')).toContain('1 eval(');
    expect(hitsOf('go', 'a := `\\`\nexec.Command(b)\nc := `x`')).toContain('2 exec.command');
  });

  it.each<[Dialect, string]>([
    ['go', 'func (s *Server) Serve(w Writer) error {\n}'],
    ['java', '  public void serve(Writer w)\n  {\n}'],
    ['javascript', 'class A {\n  async serve(w) {\n  }\n}'],
    ['python', 'def serve(w):\n  pass'],
    ['rust', 'pub fn serve<W>(w: W) {\n}'],
    ['c', 'static int serve(FILE *w)\n{\n  if (w) {\n  }\n}'],
    ['php', '<?php\nfunction serve($w) {\n}'],
    ['ruby', 'def serve w\nend'],
  ])('sees the one function of a %s file', (dialect, text) => {
    const { measures, declared } = scan(dialect, text);
    expect(measures.functions).toBe(1);
    expect([...declared]).toContain(hashOfName('serve'));
  });

  it("stops at a Rust file's own tests", () => {
    const text = 'fn a() { b.unwrap() }\n#[cfg(test)]\nmod tests {\n  fn c() { d.unwrap() }\n}\n';
    for (const ending of ['\n', '\r\n']) {
      expect(hitsOf('rust', text.replaceAll('\n', ending)).filter((hit) => hit.endsWith('unwrap('))).toEqual([
        '1 unwrap(',
      ]);
    }
  });

  const code = fc
    .array(
      fc.constantFrom(
        ...'exec( os.Open ( ) { } [ ] " \' ` / /* */ // # = . key for def <b + password \\x'.split(' '),
        ' ',
        '\n',
      ),
      { size: 'large' },
    )
    .map((parts) => parts.join(''));

  it('finds the same terms on the same lines with CRLF and a byte order mark', () => {
    fc.assert(
      fc.property(fc.constantFrom(...DIALECTS), code, (dialect, text) => {
        expect(hitsOf(dialect, `\ufeff${text.replaceAll('\n', '\r\n')}`)).toEqual(hitsOf(dialect, text));
      }),
    );
  });

  it('reads any bytes, keeps hits in order inside the file, and leaves nothing behind for the next file', () => {
    fc.assert(
      fc.property(
        fc.constantFrom(...DIALECTS),
        fc.oneof(code, fc.uint8Array({ size: 'large' })),
        (dialect, text) => {
          const summary = scan(dialect, text);
          const lines = [...summary.hits].map(lineOf);
          expect(lines).toEqual(lines.toSorted((a, b) => a - b));
          expect(lines.at(-1) ?? 1).toBeLessThanOrEqual(
            Buffer.from(text).toString('latin1').split('\n').length,
          );
          expect(decodeSummary(encodeSummary(scan(dialect, text)))).toEqual(summary);
        },
      ),
    );
  });
});
