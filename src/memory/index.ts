export {
  askClosedBook,
  CLOSED_BOOK,
  type ClosedBookQuestion,
  closedBookPins,
  isClosedBook,
} from './ask-closed-book.js';
export { closedBookVerdict } from './closed-book-verdict.js';
export {
  type CaseScore,
  estimateOn,
  gainFromCode,
  type Memory,
  meansByCase,
  measureMemory,
} from './measure-memory.js';
export { memoryBlocks } from './memory-blocks.js';
export {
  type ClosedBookSummary,
  type Contender,
  rankOnUnseen,
  summarizeClosedBook,
  type UnseenRanking,
  unseenScore,
} from './memory-summary.js';
export { formatMemory, type MemoryRow, type MemoryTerms, memoryNotMeasured } from './memory-tables.js';
export { projectName } from './project-name.js';
export { recalledPath } from './recalled-path.js';
export { withoutClosedBook } from './without-closed-book.js';
