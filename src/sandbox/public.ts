export type { Fault } from './fault.ts';
export { type Sandbox, type SandboxOptions, startSandbox } from './sandbox.ts';
export { type StandIn, standIn, type StandInAnswer, type StandInRequest } from './stand-in.ts';
export type { SeenRequest, Traffic } from './traffic-log.ts';
