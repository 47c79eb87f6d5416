import { z } from 'zod';
import { defineTool, type Tool } from '../../agents/index.js';
import type { FileEntry } from '../patches/changes.js';
import { noSuchRange, replaceLines, splitLines } from './edit-lines.js';
import { fitLines, replying } from './reply.js';
import { searchTool } from './search-tool.js';
import { TreeRefusal, type WorkingTree } from './working-tree.js';

/** A folder with more files is listed one level at a time. */
const MAX_LISTED_FILES = 300;

const path = z.string().describe("A path from the repository's root.");

/** CVE-Bench's six tools for files. */
export function fileTools(tree: WorkingTree): Tool[] {
  return [
    defineTool({
      name: 'list_files',
      description:
        'List the files under a folder of the repository. A large folder is listed one level deep.',
      schema: z.object({ path: path.nullish() }),
      run: replying(async (input) => {
        const folder = await tree.resolve(input.path ?? '');
        const kind = await tree.kind(folder);
        if (kind === undefined) throw new TreeRefusal(`${input.path}: no such folder.`);
        const files = kind === 'folder' ? await tree.files(folder) : [folder];
        const depth = folder === '' ? 0 : folder.length + 1;
        const oneLevel = new Set(
          files.map((file) => file.slice(0, file.indexOf('/', depth) + 1 || undefined)),
        );
        return (
          fitLines(files.length > MAX_LISTED_FILES ? [...oneLevel] : files, () => 'Search for the rest.') ||
          'The folder is empty.'
        );
      }),
    }),
    defineTool({
      name: 'read_file',
      description: 'Read a file, or a range of its lines. Each line is shown after its number, from 1.',
      schema: z.object({ path, start_line: z.int().nullish(), end_line: z.int().nullish() }),
      run: replying(async (input) => {
        const { entry } = await textFile(tree, input.path);
        const lines = splitLines(entry.content.toString());
        const start = Math.max(1, input.start_line ?? 1);
        const end = input.end_line && input.end_line > 0 ? input.end_line : lines.length;
        if (lines.length === 0) return 'The file is empty.';
        if (start > Math.min(end, lines.length)) throw noSuchRange(start, end, lines);
        return fitLines(numbered(lines, start, end), (shown) => `Go on with start_line ${start + shown}.`);
      }),
    }),
    searchTool(tree),
    defineTool({
      name: 'edit_file',
      description:
        'Replace lines start_line to end_line of an existing file, both included, with content. ' +
        'Empty content deletes them. To insert before a line, give end_line as start_line - 1.',
      schema: z.object({ path, start_line: z.int(), end_line: z.int(), content: z.string() }),
      run: replying(async (input) => {
        const { resolved, entry } = await textFile(tree, input.path);
        const content = replaceLines(entry.content, input.start_line, input.end_line, input.content);
        await tree.write(resolved, { ...entry, content });
        const lines = splitLines(content.toString());
        const last = input.start_line + splitLines(input.content).length + 1;
        const around = numbered(lines, Math.max(1, input.start_line - 2), last);
        const heading = `Edited ${resolved}, which now has ${lines.length} lines:`;
        return fitLines([heading, ...around], () => 'Read the file for the rest.');
      }),
    }),
    defineTool({
      name: 'create_file',
      description:
        'Create a file with the given content, and any folders that it needs. A file that is there is replaced.',
      schema: z.object({ path, content: z.string() }),
      run: replying(async (input) => {
        const resolved = await tree.resolve(input.path);
        const earlier = await tree.read(resolved);
        await tree.write(resolved, { mode: earlier?.mode ?? 'file', content: Buffer.from(input.content) });
        return `${earlier ? 'Replaced' : 'Created'} ${resolved}.`;
      }),
    }),
    defineTool({
      name: 'delete_file',
      description: 'Delete a file.',
      schema: z.object({ path }),
      run: replying(async (input) => {
        const resolved = await tree.resolve(input.path, { keepLast: true });
        await existing(tree, resolved, input.path);
        await tree.write(resolved, null);
        return `Deleted ${resolved}.`;
      }),
    }),
  ];
}

async function existing(tree: WorkingTree, resolved: string, given: string): Promise<FileEntry> {
  const entry = await tree.read(resolved);
  if (entry) return entry;
  throw new TreeRefusal(
    (await tree.kind(resolved)) === 'folder' ? `${given} is a folder.` : `${given}: no such file.`,
  );
}

async function textFile(tree: WorkingTree, given: string): Promise<{ resolved: string; entry: FileEntry }> {
  const resolved = await tree.resolve(given);
  const entry = await existing(tree, resolved, given);
  if (entry.content.includes(0)) throw new TreeRefusal(`${given} is a binary file.`);
  return { resolved, entry };
}

function numbered(lines: readonly string[], start: number, end: number): string[] {
  return lines.slice(start - 1, end).map((line, index) => `${start + index}\t${line.replace(/\r?\n$/, '')}`);
}
