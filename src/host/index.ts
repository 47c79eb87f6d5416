export { cacheDir } from './cache-dir.js';
export { counted } from './counted.js';
export { canonicalJson, sha256 } from './digest.js';
export { fillTemplate } from './fill-template.js';
export { findProgram } from './find-program.js';
export { isAlive, isRenewed, keepRenewed, OWNER, PID_SPACE } from './lease.js';
export { memoizer } from './memoizer.js';
export {
  assertReplaceable,
  assertReplaceableFolder,
  filesIn,
  isOwnOutput,
  jsonLinesOutput,
  jsonOutput,
  type OutputKind,
  sheetOutput,
} from './own-output.js';
export { packagePath, packageVersion, readAsset } from './package-path.js';
export { jsonLines, parseJson, parseWith } from './parse-with.js';
export { printable } from './printable.js';
export { decodeText, readText } from './read-text.js';
export { credentialsIn, redact, strike, withoutCredentials } from './redact.js';
export { type ProgramOptions, type ProgramResult, programOutput, runProgram } from './run-program.js';
export { makeTempDir, removeAbandonedTempDirs, removeTree, withTempDir } from './temp-dir.js';
export { writeAtomic, writeJson } from './write-atomic.js';
