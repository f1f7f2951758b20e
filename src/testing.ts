export { startTestApp, type TestApp, type TestAppOptions } from './app/testing/test-app.ts';
export type { CrashEnding } from './durable/by-hand.ts';
export type { TestAnswer, TestRequest } from './app/testing/test-request.ts';
