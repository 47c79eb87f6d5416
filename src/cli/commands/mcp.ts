import type { Command } from 'commander';
import { addSandboxOptions, type SandboxFlags, sandboxChoiceFrom } from '../options/sandbox.js';
import { addSourceOptions, type SourceFlags, sourceOptionsFrom } from '../options/source.js';

export function register(program: Command): void {
  const command = program
    .command('mcp')
    .description(
      "Serve the audit's tools over MCP on stdio; inside a command: agent's trial, that trial's tools.",
    )
    .option('--out <dir>', 'where sessions and outcomes go', 'vulntrial-audit');
  addSandboxOptions(addSourceOptions(command)).action(
    async (flags: SourceFlags & SandboxFlags & { out: string }) => {
      const { relayEpisode, serveTools } = await import('../../agents/index.js');
      const socket = process.env.VULNTRIAL_MCP_SOCKET;
      if (socket) return relayEpisode(socket);
      const { auditTools } = await import('../../audit/index.js');
      const { auditMethod } = await import('../../audit/controllers/agent-controller.js');
      const tools = auditTools(flags.out, {
        source: sourceOptionsFrom(flags),
        sandbox: sandboxChoiceFrom(flags),
      });
      return serveTools(tools, { instructions: auditMethod() });
    },
  );
}
