/** The project or its settings can't be started. The command prints the message without a stack. */
export class StartupError extends Error {
  override name = 'StartupError';
  readonly problems: readonly string[];

  constructor(summary: string, problems: readonly string[] = [], options?: ErrorOptions) {
    super([summary, ...problems.map((problem) => `  - ${problem}`)].join('\n'), options);
    this.problems = problems;
  }
}
