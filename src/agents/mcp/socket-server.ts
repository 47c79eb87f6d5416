import { once } from 'node:events';
import { createServer, type Socket } from 'node:net';
import { setImmediate } from 'node:timers/promises';
import type { EpisodeService } from './episode-service.js';
import { connectToolServer } from './tool-server.js';

export interface SocketServer {
  wasReached(): boolean;
  close(): void;
}

/** An agent may connect several times: once to list the tools, say, and again to work. */
export async function listenOnSocket(path: string, service: EpisodeService): Promise<SocketServer> {
  const sockets: Socket[] = [];
  const server = createServer({ allowHalfOpen: true }, (socket) => {
    sockets.push(socket);
    // An agent that dies mid-call shows in its exit code.
    socket.on('error', () => {});
    // A client that has sent all of its requests still gets their replies.
    socket.on('end', async () => {
      await setImmediate();
      await service.idle();
      await setImmediate();
      socket.end();
    });
    connectToolServer(service, socket, socket).catch(() => socket.destroy());
  });
  await once(server.listen(path), 'listening');
  return {
    wasReached: () => sockets.length > 0,
    close() {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}
