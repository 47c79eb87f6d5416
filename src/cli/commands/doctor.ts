import type { Command } from 'commander';
import { type AgentFlags, addAgentOptions, agentsFrom } from '../options/agent.js';
import { EXIT, type JsonFlag, printResult } from '../output.js';

export function register(program: Command): void {
  const command = program
    .command('doctor')
    .description('say what this machine lacks, and try each --agent with one tiny request');
  addAgentOptions(command)
    .option('--json', 'print one JSON document')
    .action(async (flags: AgentFlags & JsonFlag) => {
      const { diagnose, formatDiagnosis } = await import('../doctor/diagnose.js');
      const { agents, model } = await agentsFrom(flags);
      const diagnosis = await diagnose(agents, model);
      printResult(flags, diagnosis, formatDiagnosis);
      if (!diagnosis.ok) process.exitCode = EXIT.checkFailed;
    });
}
