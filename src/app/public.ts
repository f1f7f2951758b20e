export { checkRuns } from './check-runs.ts';
export type { RunCheck, RunProblem } from '../durable/check/run-check.ts';
export { type Breakwater, createBreakwater } from './create-breakwater.ts';
export type { LogEntry } from '../observe/logs/logger.ts';
export type { BreakwaterOptions } from './options.ts';
export { type Config, defineConfig, type DemoOptions } from './project/config.ts';
