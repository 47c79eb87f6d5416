export { type FileKind, fileKind } from './file-kind.js';
export { type CodeFunction, changedFunctions, findFunctions } from './functions.js';
export { type Language, languageOf } from './language.js';
export { type LineChange, lineChanges } from './line-changes.js';
export { canParse, type SyntaxNode, withSyntaxTree } from './syntax-tree.js';
