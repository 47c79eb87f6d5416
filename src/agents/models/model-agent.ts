import type { ModelSpec } from '../agent-spec.js';
import { readEnvironment } from '../environment.js';
import type { ToolAgent } from '../episode.js';
import type { ModelSettings } from '../model-settings.js';
import { openAntaresModel } from './antares-model.js';
import { createAsk } from './ask.js';
import { resolveEndpoint } from './endpoint.js';
import { openSdkModel } from './sdk-models.js';
import { runToolLoop } from './tool-loop.js';

export async function createModelAgent(spec: ModelSpec, settings: ModelSettings): Promise<ToolAgent> {
  const endpoint = resolveEndpoint(spec, settings, await readEnvironment());
  const open = spec.provider === 'antares' ? openAntaresModel : openSdkModel;
  const ask = createAsk(await open(spec, endpoint, settings), spec, endpoint, settings);
  return {
    confined: true,
    run: (episode, context) => runToolLoop({ ask, redact: endpoint.redact }, episode, context),
  };
}
