export { startTestApp, type TestApp } from './app/testing/test-app.ts';
export type { TestAppOptions } from './app/testing/test-options.ts';
export type { TestAnswer, TestRequest } from './app/testing/test-request.ts';
export type { CrashEnding } from './durable/test-driver.ts';
export type { HistoryStep, Replay } from './simulation/history.ts';
export { simulate, type SimulationOptions, type SimulationReport } from './simulation/simulate.ts';
export { SimulationFailure } from './simulation/simulation-failure.ts';
