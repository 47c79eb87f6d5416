// Makes a table for `dataset evaluate` of BigVul's vulnerable rows alone: each function, and its fixed form as
// the negative. Commits are split 70/10/20 by their hash. A pair is left out if an earlier one has either body.
//
//   node bench/fixed-pairs.mjs CSV... > pairs.jsonl
import { DuckDBInstance, listValue } from '@duckdb/node-api';
import { sha256 } from '../dist/host/index.js';

const SPLITS = ['test', 'test', 'valid', ...Array(7).fill('train')];
const QUERY = `
  SELECT "Unnamed: 0" AS id, commit_id, func_before, func_after
  FROM read_csv($1, header = true, all_varchar = true, quote = '"', escape = '"', max_line_size = 33554432)
  WHERE vul = '1' AND func_before <> func_after ORDER BY id::INTEGER`;

const connection = await (await DuckDBInstance.create()).connect();
const result = await connection.runAndReadAll(QUERY, [listValue(process.argv.slice(2))]);
const seen = new Set();
for (const { id, commit_id, func_before, func_after } of result.getRowObjects()) {
  if (seen.has(func_before) || seen.has(func_after)) continue;
  seen.add(func_before).add(func_after);
  const split = SPLITS[Number.parseInt(sha256(commit_id).slice(0, 8), 16) % SPLITS.length];
  const shared = { commit_id, split };
  console.log(JSON.stringify({ id, func: func_before, target: 1, pair_of: `${id}-fixed`, ...shared }));
  console.log(JSON.stringify({ id: `${id}-fixed`, func: func_after, target: 0, pair_of: id, ...shared }));
}
