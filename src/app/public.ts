export { type Breakwater, createBreakwater } from './create-breakwater.ts';
export type { LogEntry } from '../observe/logs/logger.ts';
export type { BreakwaterOptions } from './options.ts';
export { type Config, defineConfig, type DemoOptions } from './project/config.ts';
