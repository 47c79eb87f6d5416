export {
  type FileVersions,
  findRenames,
  followMoves,
  type ParsedFile,
  parseFile,
  parseFiles,
} from '../../cases/index.js';
