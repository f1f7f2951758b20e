#!/usr/bin/env node
import { enableCompileCache } from 'node:module';

// Before the rest is imported, as loading it is most of the time that a start takes.
enableCompileCache();

const { runProgram } = await import('./program.ts');
await runProgram(process.argv);
