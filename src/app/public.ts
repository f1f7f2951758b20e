export { type Config, defineConfig, type DemoOptions } from './project/config.ts';
