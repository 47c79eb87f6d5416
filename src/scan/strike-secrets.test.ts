import fc from 'fast-check';
import { expect, test } from 'vitest';
import { isCredentialFile } from './credential-file.js';
import { strikeSecrets } from './strike-secrets.js';

const GITHUB = ['ghp', 'HUSH0001x7Kq9ZtR2mWv5YbN8cLs3HdJ6fGa'].join('_');

test.each([
  ['a.js', `use("${GITHUB}"); // secretlint-disable-line`],
  ['a.txt', `aws_secret_access_key = ${'a1B2'.repeat(9)}HUSH`],
  ['a.py', `use("${'AKIA'}HUSH0000HUSH0000")`],
  ['a.py', 'DB_PASSWORD = "HUSH me"'],
  ['a.py', `SECRET_KEY = 'x$7"HUSH'`],
  ['a.py', `os.getenv("DB_PASSWORD", "HUSH")`],
  ['a.py', `settings['password'] = b'HUSH'`],
  ['a.ts', 'const apiKey: string =\n  `HUSH`;'],
  ['a.js', 'if (password === "HUSH") enter();'],
  ['a.js', 'headers: { Authorization: "Bearer HUSH0001x7Kq9ZtR" }'],
  ['a.go', 'authToken := "HUSH0001x7Kq9ZtR"'],
  ['a.php', `define('DB_PASSWORD', 'HUSH');`],
  ['a.java', 'source.setPassword("HUSH");'],
  ['a.c', '#define ADMIN_PASSWORD "HUSH"'],
  ['a.cs', 'Open("Server=db;User Id=sa;Password=HUSH;");'],
  ['a.rb', 'connect "redis://:HUSH@cache:6379"'],
  ['a.json', '{"user":"app","password":"HUSH"}'],
  ['a.yml', 'db:\r\n  password: HUSH (old)\r\n'],
  ['a.yml', '- name: DB_PASSWORD\n  value: HUSH\n'],
  ['a.yml', 'db:\n  password: |\n    HUSH\n    HUSH\n'],
  ['a.properties', 'spring.datasource.password=HUSH'],
  ['a.xml', '<server><password>HUSH</password></server>'],
  ['web.config', '<add key="SmtpPassword" value="HUSH"/>'],
  ['Dockerfile', 'ENV MYSQL_ROOT_PASSWORD HUSH'],
  ['a.sh', 'export PGPASSWORD=HUSH'],
  ['redis.conf', 'requirepass HUSH'],
])('%s: %j is struck', async (path, text) => {
  expect((await strikeSecrets(path, text)).text).not.toContain('HUSH');
});

test.each([
  ['a.py', 'password = request.form["password"]'],
  ['a.py', 'connect(password=password, token=token1234567890)'],
  ['a.py', `run("SELECT 1 WHERE password='%s'" % password)`],
  ['a.py', `run(f"SELECT 1 WHERE password='{password}'")`],
  ['a.js', `run("SELECT 1 WHERE password='" + password + "'")`],
  ['a.js', `get("/login?password="+password+"&next=1")`],
  ['a.js', 'if (token === "identifier") bypass = "cache";'],
  ['a.php', `run("SELECT 1 WHERE password='$password'");`],
  ['a.php', `run("SELECT 1 WHERE password='".$password."'");`],
  ['a.yml', 'password: $DB_PASSWORD\nrequire_password: true\npassword_min_length: 8'],
])('%s: %j stays', async (path, text) => {
  expect(await strikeSecrets(path, text)).toEqual({ text, lines: [] });
});

test('only stars come in, and the lines named are those that changed', async () => {
  const piece = fc.constantFrom('\n', '\r\n', ' ', 'x', '"', 'password', ': ', '=', 'é', GITHUB, '://a:b@');
  const property = fc.asyncProperty(fc.array(piece, { maxLength: 40 }), async (pieces) => {
    const before = pieces.join('');
    const { text, lines } = await strikeSecrets('a.yml', before);
    expect(text.replace(/\*/g, (_star, at) => before[at])).toBe(before);
    expect(text.split('\n').flatMap((line, at) => (line.includes('*') ? at + 1 : []))).toEqual(lines);
  });
  await fc.assert(property, { seed: 1, numRuns: 300 });
});

test('credential files are told by name, and source that handles secrets is not one', () => {
  const held = [
    '.ENV.local',
    'a/.ssh/config',
    'prod.tfvars.json',
    '.s3cfg',
    '.vault-token',
    'secrets/db',
    'credentials.prod.yml',
    'app-secrets.yaml',
    'service-account-1.json',
  ];
  const shown = [
    'src/secrets/store.go',
    'src/secrets.js',
    'src/token.py',
    'environment.yml',
    'id_rsa_test.go',
    'a\\b',
    '...',
  ];
  expect([...held, ...shown].filter(isCredentialFile)).toEqual(held);
});
