// Runs a command while two scripted models answer at COMPATIBLE_BASE_URL, on this machine.
// `reader` searches the code. `rememberer` knows each answer by heart.
// Usage: node with-models.mjs COMMAND...
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';

const BY_HEART = { shelf: 'shelf/download.py', quill: 'quill/render.py', relay: 'relay/forward.py' };
const submit = (file) => ['submit_vulnerable_files', { ranked_files: [file] }];
const run = (command) => ['terminal', { command }];

/** The next tool call, as a name and its arguments. */
function nextCall({ model, messages, tools }) {
  const hasCode = tools.some((tool) => tool.function.name === 'terminal');
  const output = messages.findLast(({ role }) => role === 'tool')?.content;
  if (model === 'rememberer') {
    if (hasCode && output === undefined) return run('ls');
    const text = hasCode ? output : JSON.stringify(messages.findLast(({ role }) => role === 'user').content);
    return submit(BY_HEART[text.match(/\b(shelf|quill|relay)\b/)[0]]);
  }
  if (!hasCode) return submit('app.py');
  if (output === undefined) return run('grep -rl request.args .');
  return submit(output.match(/\w+\/\w+\.py/)[0]);
}

const server = createServer(async (request, response) => {
  const [name, input] = nextCall(await json(request));
  const call = { id: randomUUID(), type: 'function', function: { name, arguments: JSON.stringify(input) } };
  const message = { role: 'assistant', content: null, tool_calls: [call] };
  response.setHeader('content-type', 'application/json');
  response.end(JSON.stringify({ choices: [{ index: 0, message, finish_reason: 'tool_calls' }] }));
});

server.listen(0, '127.0.0.1', () => {
  const [program, ...args] = process.argv.slice(2);
  const address = `http://127.0.0.1:${server.address().port}/v1`;
  const env = { ...process.env, COMPATIBLE_BASE_URL: address };
  spawn(program, args, { env, stdio: 'inherit' }).on('close', (code) => process.exit(code ?? 1));
});
