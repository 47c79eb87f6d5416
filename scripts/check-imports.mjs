// Checks that imports under src/ point down. Tests and their testing/ folders may import anything.
// Usage: node scripts/check-imports.mjs [SOURCE_FOLDER]
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** From top to bottom. A folder imports only from the lines below its own. */
const LAYERS = [
  ['cli', 'index'],
  ['api'],
  ['report'],
  ['tracks'],
  ['scan'],
  ['locate', 'repair'],
  // Before it trusts an outcome, datasets has the audit judge the evidence again.
  ['datasets'],
  ['audit'],
  ['ranker'],
  ['memory'],
  ['track-module'],
  ['fleet'],
  ['document'],
  ['runs'],
  ['agents'],
  ['ecosystems'],
  ['sandbox'],
  ['cases'],
  ['code', 'cwe'],
  ['formats'],
  ['tables'],
  ['stats'],
  ['host'],
  ['errors'],
];
/** They exchange files, and never import each other. */
const TRACKS = ['locate', 'repair', 'audit'];
const RELATIVE_IMPORT = /\b(?:from|import)[\s(]*'(\.\.?\/[^']+\.js)'/g;
const TEST_CODE = /\.test\.ts$|(^|\/)testing\//;

const root = process.argv[2] ?? 'src';
const partOf = (path) => path.split(/[/.]/)[0];
const layerOf = (path) => LAYERS.findIndex((parts) => parts.includes(partOf(path)));

function mayImport(file, target) {
  if (partOf(target) === partOf(file)) return true;
  const bothTracks = TRACKS.includes(partOf(file)) && TRACKS.includes(partOf(target));
  return !bothTracks && layerOf(target) > layerOf(file);
}

function faultsOf(file) {
  if (layerOf(file) < 0) return [`${partOf(file)} has no place in LAYERS in scripts/check-imports.mjs`];
  const imports = [...readFileSync(join(root, file), 'utf8').matchAll(RELATIVE_IMPORT)];
  return imports
    .map(([, specifier]) => join(dirname(file), specifier))
    .filter((target) => !mayImport(file, target))
    .map((target) => `imports ${target}, which ${partOf(file)} may not use`);
}

const sources = readdirSync(root, { recursive: true }).filter(
  (file) => file.endsWith('.ts') && !TEST_CODE.test(file),
);
for (const file of sources) {
  for (const fault of faultsOf(file)) {
    console.error(`${join(root, file)}: ${fault}`);
    process.exitCode = 1;
  }
}
