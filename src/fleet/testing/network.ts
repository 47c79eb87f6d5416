import { type ChildProcess, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { type AddressInfo, connect, type Server } from 'node:net';
import { pipeline } from 'node:stream';
import { kill } from './servers.js';

/** From the range that is kept for examples. It exists only inside the namespaces. */
export const SWITCH = '192.0.2.1';
const IS_ROOT = process.getuid?.() === 0;
// Debian keeps `ip` out of an ordinary user's PATH.
const ENV = { ...process.env, PATH: `${process.env.PATH}:/usr/sbin:/sbin` };

const LISTENER = `const server = require('node:net').createServer();
  server.listen(0, process.argv[1], () => process.send('', server, () => process.exit()));`;

/**
 * A switch, and hosts that reach nothing but it. Each is a fresh network namespace, which ends with the
 * process that holds it. Every link is made inside them, so this machine's own network is never changed.
 */
export async function startNetwork() {
  const holders: ChildProcess[] = [];
  const servers: Server[] = [];

  async function namespace(unshare: string[]) {
    // `cat` ends when this process does, however that happens.
    const [program = '', ...args] = [...unshare, '--net', 'sh', '-c', 'echo; exec cat'];
    const holder = spawn(program, args, { stdio: ['pipe', 'pipe', 'inherit'] });
    holders.push(holder);
    await Promise.race([once(holder.stdout, 'data'), once(holder, 'exit')]);
    if (holder.exitCode !== null) throw new Error('A network namespace cannot be made here');
    const user = IS_ROOT ? [] : ['--user', '--preserve-credentials'];
    const inside = ['nsenter', `--target=${holder.pid}`, '--net', ...user];
    const ip = (...commands: string[]) =>
      execFileSync('nsenter', [...inside.slice(1), 'ip', '-batch', '-'], {
        input: commands.join('\n'),
        env: ENV,
      });
    return { pid: holder.pid, inside, ip };
  }

  const hub = await namespace(['unshare', ...(IS_ROOT ? [] : ['--map-root-user'])]);
  hub.ip('link add name switch type bridge', `address add ${SWITCH}/24 dev switch`, 'link set dev switch up');

  return {
    /** `inside` is what goes before a command to run it on the host. */
    async addHost() {
      const { pid, inside, ip } = await namespace([...hub.inside, 'unshare']);
      const port = `port${holders.length}`;
      const address = SWITCH.replace(/\d+$/, String(holders.length));
      const plugIn = () => hub.ip(`link set dev ${port} master switch up`);
      hub.ip(`link add name ${port} type veth peer name eth0 netns ${pid}`);
      ip(`address add ${address}/24 dev eth0`, 'link set dev eth0 up', 'link set dev lo up');
      plugIn();
      // Its link stays up and its packets are lost, so neither end of a connection is told.
      return { inside, plugIn, cutOff: () => hub.ip(`link set dev ${port} nomaster`) };
    },

    /** The URL at which the hosts reach a server on this machine's loopback. Bytes pass unread. */
    async expose(url: string) {
      const target = new URL(url);
      const args = [...hub.inside.slice(1), process.execPath, '-e', LISTENER, SWITCH];
      const listener = spawn('nsenter', args, { stdio: ['ignore', 'ignore', 'inherit', 'ipc'] });
      const exited = once(listener, 'exit');
      // A socket stays in the namespace in which it was made.
      const [, server] = (await once(listener, 'message')) as [string, Server];
      await exited;
      servers.push(server);
      server.on('connection', (near) => {
        const far = connect({ port: Number(target.port), host: target.hostname, noDelay: true });
        pipeline(near.setNoDelay(), far, near, () => {});
      });
      return url.replace(target.host, `${SWITCH}:${(server.address() as AddressInfo).port}`);
    },

    async close() {
      for (const server of servers) server.close();
      await Promise.all(holders.map((holder) => kill(holder)));
    },
  };
}
