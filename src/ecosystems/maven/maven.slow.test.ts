import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runProgram } from '../../host/index.js';
import { scratch } from '../../testing/index.js';
import { parseTestReport } from '../index.js';
import { conformance } from '../testing/conformance.js';
import { maven } from './maven.js';
import { mavenTest } from './maven-runner.js';

const testFile = 'src/test/java/p/SignTest.java';
const files = {
  'pom.xml': `<project><modelVersion>4.0.0</modelVersion>
<groupId>p</groupId><artifactId>sign</artifactId><version>1</version>
<properties><maven.compiler.source>8</maven.compiler.source><maven.compiler.target>8</maven.compiler.target></properties>
<dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.13.2</version></dependency></dependencies>
</project>`,
  'src/main/java/p/Sign.java': `package p;
class Sign {
  static int sign(int n) {
    if (n == -1 || (n < 0 && n % 2 == 0)) return -1;
    return new Sign().hashCode();
  }
}`,
  [testFile]: `package p;
public class SignTest {
  @org.junit.Test
  public void signs() { Sign.sign(-1); Sign.sign(-3); Sign.sign(2); }
}`,
};

conformance(maven, {
  files,
  span: { name: 'sign', file: 'src/main/java/p/Sign.java', startLine: 3, endLine: 6 },
  testFile,
  tests: { maven: { id: 'p.SignTest$Inner::signs(int)[1]', heading: '  void signs(int n) {' } },
});

test('the runner reports the selected class, and nothing of an earlier run', async () => {
  const failing =
    'package p; public class BadTest { @org.junit.Test public void fails() { throw new Error(); } }';
  const cwd = scratch({ ...files, 'src/test/java/p/BadTest.java': failing });
  const env = { REPORT: join(scratch(), 'report'), MAVEN_OPTS: `-Dmaven.repo.local=${scratch()}` };
  await runProgram('mvn', ['-B', '-q', 'test'], { cwd, env });
  await runProgram(
    'bash',
    ['-c', mavenTest.command, 'tests', ...mavenTest.select(['p.BadTest::fails'], [])],
    {
      cwd,
      env,
    },
  );
  const reports = readdirSync(env.REPORT, { recursive: true }).filter((path) => path.endsWith('.xml'));
  const { tests } = parseTestReport(...reports.map((path) => readFileSync(join(env.REPORT, path), 'utf8')));
  expect(tests).toMatchObject([{ id: 'p.BadTest::fails', outcome: 'error' }]);
});
