import { once } from 'node:events';
import { connect } from 'node:net';
import { errorCode, SetupError } from '../../errors/index.js';

/** Joins stdin and stdout to the MCP server of a running trial, until either side leaves. */
export async function relayEpisode(socketPath: string): Promise<void> {
  const socket = connect(socketPath);
  await once(socket, 'connect').catch((cause: unknown) => {
    throw new SetupError(
      `No trial is listening at ${socketPath} (${errorCode(cause)}). VULNTRIAL_MCP_SOCKET holds only while its trial runs.`,
      { cause },
    );
  });
  // A trial that ends resets the connection; that is no fault of the relay.
  socket.on('error', () => {});
  process.stdin.pipe(socket).pipe(process.stdout);
  await new Promise((resolve) => socket.on('close', resolve));
  process.stdin.destroy();
}
