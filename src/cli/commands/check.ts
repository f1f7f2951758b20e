import { type Command, Option } from 'commander';

export function addCheckCommand(program: Command): void {
  program
    .command('check')
    .description("validate the project and its settings without starting, and print each operation's policy")
    .option(
      '--runs',
      'instead, replay the unfinished runs in DATABASE_URL against this code, without changing them',
    )
    .addOption(new Option('--json', 'print the result of --runs as JSON').implies({ runs: true }))
    .action(async ({ runs, json }: { runs?: boolean; json?: boolean }) => {
      if (runs) {
        const { checkRunsInThread } = await import('../check-runs-in-thread.ts');
        const { printRunCheck } = await import('../output/print-run-check.ts');
        const { printJson } = await import('../output/terminal.ts');
        const check = await checkRunsInThread();
        (json ? printJson : printRunCheck)(check);
        process.exitCode = check.ok ? 0 : 1;
        return;
      }
      const { checkProject } = await import('../../app/tools/check-project.ts');
      const { policyReport } = await import('../output/policy-report.ts');
      const upstreams = await checkProject(process.cwd(), process.env);
      for (const upstream of upstreams) console.log(`${policyReport(upstream)}\n`);
      const warnings = upstreams.flatMap((upstream) => upstream.warnings);
      for (const warning of warnings) console.warn(`Warning: ${warning}`);
      console.log(`The project and its settings are valid. Warnings: ${warnings.length}.`);
    });
}
