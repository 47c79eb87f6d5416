import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';

const SUBMIT = 'submit_no_vulnerability_found';

/**
 * An instant model that speaks OpenAI's chat API: it asks for each command in turn, and then ends.
 * It is also the clock, so every harness is timed alike. `onEnd` gets a trial's tool replies.
 */
export async function startModel(commands, onEnd) {
  const starts = [];
  const server = createServer(async (request, response) => {
    const { messages, tools = [], model } = await json(request);
    const replies = messages.filter(({ role }) => role === 'tool').map(({ content }) => content);
    const turn = replies.length;
    if (turn === 0) starts.push(performance.now());
    if (turn === commands.length) onEnd(replies);
    const call = (name, input) => ({
      content: null,
      tool_calls: [
        { id: `call_${turn}`, type: 'function', function: { name, arguments: JSON.stringify(input) } },
      ],
    });
    const ending = tools.some((tool) => tool.function.name === SUBMIT)
      ? call(SUBMIT, {})
      : { content: 'None.' };
    const message = turn < commands.length ? call('terminal', { command: commands[turn] }) : ending;
    response.setHeader('content-type', 'application/json');
    response.end(
      JSON.stringify({
        id: 'bench',
        object: 'chat.completion',
        created: 0,
        model,
        choices: [
          {
            index: 0,
            message: { role: 'assistant', ...message },
            finish_reason: message.tool_calls ? 'tool_calls' : 'stop',
          },
        ],
        usage: { prompt_tokens: 1000, completion_tokens: 20, total_tokens: 1020 },
      }),
    );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${server.address().port}/v1`,
    starts,
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}
