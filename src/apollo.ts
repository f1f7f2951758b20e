export { type BreakwaterPlugin, breakwaterPlugin, type PluginOptions } from './app/apollo-plugin.ts';
