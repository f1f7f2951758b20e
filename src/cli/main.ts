#!/usr/bin/env node
import module from 'node:module';
import { relaunchWithHeapLimit } from './process/relaunch.ts';

// The compile cache is enabled before the rest is imported, as loading is most of a start's time. Node 20 has no such
// cache.
module.enableCompileCache?.();

if (process.argv[2] === 'start') relaunchWithHeapLimit();

const { runProgram } = await import('./program.ts');
await runProgram(process.argv);
