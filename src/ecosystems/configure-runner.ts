import { quote, join as shellWords } from 'shlex';
import type { TestRunner, TestSettings } from './test-runner.js';

/** The runner as one task uses it. Its command still starts at the repository's root, and takes paths from there. */
export function configureRunner(runner: TestRunner, settings: TestSettings): TestRunner {
  const { folder, variables = {}, build, options = [], args } = settings;
  const steps = [
    ...Object.entries(variables).map(([name, value]) => `export ${name}=${quote(value)}`),
    folder &&
      `export VULNTRIAL_ROOT=$PWD; cd ${quote(folder)} || exit; set -- "\${@#${quote(`${folder}/`)}}"`,
    folder && 'PATH=$PWD/node_modules/.bin:$PATH',
    // Tests of what an earlier build left would say nothing of the patch.
    build && `(${build}\n) || exit`,
    options.length > 0 && `set -- ${shellWords(options)} "$@"`,
    runner.command,
  ];
  return { ...runner, command: steps.filter(Boolean).join('\n'), suite: args ?? runner.suite };
}
