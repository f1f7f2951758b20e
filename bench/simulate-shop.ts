// Simulates the example shop: node --conditions=breakwater-source bench/simulate-shop.ts [histories] [seed]
import { simulate } from 'breakwater/testing';
import { shop } from '../test/simulation/shop.ts';

const [histories = 5_000, seed = 1] = process.argv.slice(2).map(Number);
const began = performance.now();
const report = await simulate({ ...shop, histories, seed });
const { user, system } = process.cpuUsage();
console.log(report);
console.log(
  `${((performance.now() - began) / 1e3).toFixed(1)} s, of which CPU ${((user + system) / 1e6).toFixed(1)} s`,
);
