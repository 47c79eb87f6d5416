import { describe, expect, it } from 'vitest';
import { z } from 'zod';
import { defineTool, traceEventSchema } from '../index.js';
import { echo, play, ROUTES, SUBMIT } from '../testing/play.js';

const reminder = { text: 'Call a tool.', limit: 3 };

describe.each(ROUTES)('the tool loop on $name', (route) => {
  it('keeps the calls in the history, each with its reply, and records everything', async () => {
    const usage = { input: 100, cached: 40, output: 10 };
    const first = { text: 'Looking.', calls: [echo('naïve 日本')], usage };
    const prices = { [route.spec]: { input: 2, cached_input: 0.5, output: 10 } };
    const { run, requests, events, eventsOf, gate } = await play(route, [first, SUBMIT], { prices });

    expect(await run()).toMatchObject({ stop: 'finished', turns: 2 });
    const { wire, system, user, calls, replies, body } = requests[1] ?? expect.unreachable();
    expect({ wire, user }).toEqual({ wire: route.wire, user: 'Find it.' });
    expect(system).toMatch(/^Be brief\./);
    expect(JSON.stringify(body)).toContain('Repeats a text.');
    expect(calls).toEqual([{ id: expect.any(String), name: 'echo', arguments: '{"text":"naïve 日本"}' }]);
    expect(replies).toEqual([{ id: calls[0]?.id, text: 'echo naïve 日本' }]);

    expect(events.map((event) => traceEventSchema.parse(event).type).join(' ')).toBe(
      'system user assistant tool assistant tool',
    );
    expect(eventsOf('assistant')[0]).toMatchObject({
      text: 'Looking.',
      usage: { input_tokens: 100, cached_input_tokens: 40, output_tokens: 10, cost_usd: 0.00024 },
    });
    const provider = route.spec.split(':')[0];
    expect(gate).toEqual([provider, 0.00024, 'release', provider, 0.0003, 'release']);
  });

  it('runs the calls of one turn in order (Antares: only the first)', async () => {
    const { run, requests, echoed } = await play(route, [
      { calls: [echo('a'), echo('b'), echo('c')] },
      SUBMIT,
    ]);
    await run();
    expect(echoed).toEqual(route.wire === 'completions' ? ['a'] : ['a', 'b', 'c']);
    expect(requests[1]?.replies.map(({ text }) => text)).toEqual(echoed.map((text) => `echo ${text}`));
    expect(requests[1]?.replies.map(({ id }) => id)).toEqual(requests[1]?.calls.map(({ id }) => id));
  });

  it('reminds a silent model, and stops at the third silence in a row', async () => {
    const script = [{}, { calls: [echo('a')] }, { text: 'Hm.' }];
    const { run, eventsOf, requests } = await play(route, script, {}, { reminder, maxTurns: 9 });
    expect(await run()).toMatchObject({ stop: 'silent', turns: 5 });
    expect(eventsOf('user').filter(({ text }) => text === reminder.text)).toHaveLength(3);
    expect(JSON.stringify(requests[1]?.body)).toMatch(/\(no reply\).*Call a tool\./);
  });

  it('answers an unknown tool and wrong arguments with errors', async () => {
    const script = [
      { calls: [{ name: 'repo.read' }] },
      { calls: [{ name: 'echo', arguments: { text: 1 } }] },
      SUBMIT,
    ];
    const { run, eventsOf, requests } = await play(route, script);
    await run();
    expect(eventsOf('tool').map(({ error }) => error)).toEqual(['unknown-tool', 'bad-arguments', undefined]);
    expect(requests[2]?.calls[0]?.name).toBe('repo_read');
    expect(requests[2]?.replies.map(({ text }) => text)).toEqual([
      expect.stringContaining('echo, submit'),
      expect.stringContaining('text: '),
    ]);
  });
});

describe('the tool loop', () => {
  const route = { spec: 'compatible:m' };

  it('ends at the first silence when there is no reminder, with no cost for an unpriced model', async () => {
    const { run, eventsOf } = await play(route, [{ text: 'Done.' }]);
    expect(await run()).toMatchObject({ stop: 'silent', turns: 1 });
    expect(eventsOf('assistant')[0]?.usage?.cost_usd).toBeNull();
  });

  it('mends a character that a tool cut in half', async () => {
    const { run, requests } = await play(route, [{ calls: [echo('😀😀'.slice(0, 3))] }, SUBMIT]);
    await run();
    expect(requests[1]?.replies[0]?.text).toBe('echo 😀\ufffd');
  });

  it('stops when the turns are spent', async () => {
    const { run, requests } = await play(route, [{ calls: [echo('a')] }]);
    expect(await run()).toMatchObject({ stop: 'out-of-turns', turns: 5 });
    expect(requests).toHaveLength(5);
  });

  it('runs nothing after the call that ends the episode', async () => {
    const { run, echoed } = await play(route, [{ calls: [echo('a'), ...SUBMIT.calls, echo('b')] }]);
    expect((await run()).stop).toBe('finished');
    expect(echoed).toEqual(['a']);
  });

  it.each(['', 'null'])('takes the arguments %j as none', async (text) => {
    const { run } = await play(route, [{ calls: [{ name: 'submit', arguments: text }] }]);
    expect((await run()).stop).toBe('finished');
  });

  it("lets a tool's throw void the trial, and keeps the cost so far", async () => {
    const run = () => Promise.reject(new Error('sandbox died'));
    const tools = [defineTool({ name: 'submit', description: '', schema: z.object({}), run })];
    const played = await play(route, [SUBMIT], {}, { tools });
    await expect(played.run()).rejects.toThrow('sandbox died');
    expect(played.eventsOf('assistant')[0]?.usage?.input_tokens).toBe(100);
  });
});
