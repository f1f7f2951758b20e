export { startTestApp, type TestApp, type TestAppOptions } from './app/testing/test-app.ts';
export type { CrashEnding } from './durable/test-driver.ts';
export type { TestAnswer, TestRequest } from './app/testing/test-request.ts';
