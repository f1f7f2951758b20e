#!/usr/bin/env node
import module from 'node:module';
import { relaunchWithHeapLimit } from './process/relaunch.ts';

// Before the rest is imported, as loading it is most of the time that a start takes. Node 20 has no such cache.
module.enableCompileCache?.();

if (process.argv[2] === 'start') relaunchWithHeapLimit();

const { runProgram } = await import('./program.ts');
await runProgram(process.argv);
