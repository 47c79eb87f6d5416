// The server that a `command:` agent's MCP config names. It loads next to nothing, so it starts at once.
import { errorMessage } from '../../errors/index.js';
import { relayEpisode } from './relay-episode.js';

try {
  await relayEpisode(process.argv[2] ?? '');
} catch (error) {
  console.error(errorMessage(error));
  process.exitCode = 2;
}
