export { type BreakwaterPlugin, breakwaterPlugin, type PluginOptions } from './app/apollo-plugin.ts';
export { withExactScalars } from './gateway/values/exact-scalars.ts';
