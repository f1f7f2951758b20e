import { readFileSync } from 'node:fs';

const MICROSECONDS_PER_TICK = 10_000;

/** From Linux's /proc, so that it is measured the same way for every contender. */
export function processUsage(pid: number) {
  const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1]!.split(' ');
  const residentKb = /VmRSS:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))![1];
  return {
    cpuMicroseconds: (Number(fields[11]) + Number(fields[12])) * MICROSECONDS_PER_TICK,
    megabytes: Number(residentKb) / 1024,
  };
}
