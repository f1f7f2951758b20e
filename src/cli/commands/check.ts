import type { Command } from 'commander';

export function addCheckCommand(program: Command): void {
  program
    .command('check')
    .description("validate the project and its settings without starting, and print each operation's policy")
    .action(async () => {
      const { checkProject } = await import('../../app/tools/check-project.ts');
      const { policyReport } = await import('../output/policy-report.ts');
      const upstreams = await checkProject(process.cwd(), process.env);
      for (const upstream of upstreams) console.log(`${policyReport(upstream)}\n`);
      const warnings = upstreams.flatMap((upstream) => upstream.warnings);
      for (const warning of warnings) console.warn(`Warning: ${warning}`);
      console.log(`The project and its settings are valid. Warnings: ${warnings.length}.`);
    });
}
