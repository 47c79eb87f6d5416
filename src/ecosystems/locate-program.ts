import { findProgram, runProgram } from '../host/index.js';

/** A virtual environment needs the very Python that made it, whatever PATH says later, so that one has a path. */
export async function locateProgram(name: string): Promise<string | undefined> {
  if (!findProgram(name)) return undefined;
  if (!name.startsWith('python')) return name;
  const version = /\d\.\d+$/.exec(name)?.[0];
  // pyenv's stand-in for a version that is installed works only while that version is selected.
  for (const env of [{}, ...(version ? [{ PYENV_VERSION: version }] : [])]) {
    const { exitCode, stdout } = await runProgram(name, ['-I', '-c', 'import sys; print(sys.executable)'], {
      env,
    });
    if (exitCode === 0) return stdout.toString().trim();
  }
  return undefined;
}
