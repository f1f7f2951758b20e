// A workflow's body may loop for ever, or end its thread. So the check runs in a worker thread, which notes the run that it
// is replaying in shared memory. If the thread stalls or dies, the check starts again and leaves that run out.
import { isMainThread, parentPort, Worker, workerData } from 'node:worker_threads';
import { StartupError } from '../core/startup-error.ts';
import { UsageError } from '../core/usage-error.ts';
import type { RunCheck } from '../durable/check/run-check.ts';

const BEAT_MS = 250;
const STALLED_AFTER_BEATS = 20;
/** A fault in the code usually affects many runs. After this many, the other runs of their queue aren't tried. */
const MAX_CULPRITS_PER_QUEUE = 3;
const NOTE_BYTES = 256;

interface Culprit {
  readonly id: string;
  readonly queue: string;
  readonly problem: string;
}

interface ThreadData {
  readonly culprits: readonly Culprit[];
  readonly beats: Int32Array;
  /** The id and the queue of the latest run, separated by a space. */
  readonly note: SharedArrayBuffer;
}

type Message = { readonly check: RunCheck } | { readonly refusal: string } | { readonly error: unknown };

export async function checkRunsInThread(): Promise<RunCheck> {
  const culprits: Culprit[] = [];
  for (;;) {
    const ending = await runThread(culprits);
    if ('check' in ending) return ending.check;
    if ('refusal' in ending) throw new StartupError(ending.refusal);
    if ('error' in ending) throw ending.error;
    culprits.push(ending);
  }
}

async function runThread(culprits: readonly Culprit[]): Promise<Message | Culprit> {
  const data: ThreadData = {
    culprits,
    beats: new Int32Array(new SharedArrayBuffer(4)),
    note: new SharedArrayBuffer(NOTE_BYTES),
  };
  const thread = new Worker(new URL(import.meta.url), { workerData: data, stdout: true });
  // What the project's code prints must not end up in the report.
  thread.stdout.pipe(process.stderr);
  const { promise, resolve } = Promise.withResolvers<Message | Culprit>();
  const latest = (): string[] => Buffer.from(data.note).toString().replaceAll('\0', '').trim().split(' ');
  const blame = (problem: string, error: unknown): void => {
    const [id, queue] = latest();
    resolve(id && queue && !culprits.some((each) => each.id === id) ? { id, queue, problem } : { error });
  };

  let silentBeats = 0;
  const watching = setInterval(() => {
    silentBeats = Atomics.exchange(data.beats, 0, 0) > 0 || latest()[0] === '' ? 0 : silentBeats + 1;
    if (silentBeats < STALLED_AFTER_BEATS) return;
    const problem = `The replay kept the thread busy for ${(BEAT_MS * STALLED_AFTER_BEATS) / 1000} s, and was stopped.`;
    blame(problem, new StartupError("The project's code keeps the thread busy, so the check can't go on."));
  }, BEAT_MS);
  thread.on('message', resolve);
  thread.on('error', (error) =>
    blame('The replay ended its thread with an error that nothing caught.', error),
  );
  thread.on('exit', () =>
    blame('The replay ended its thread.', new StartupError("The project's code ended the check.")),
  );
  const ending = await promise;
  clearInterval(watching);
  await thread.terminate();
  return ending;
}

async function checkInThisThread({ culprits, beats, note }: ThreadData): Promise<RunCheck> {
  const { loadProject } = await import('../app/project/project.ts');
  const { checkRunsOf } = await import('../app/check-runs.ts');
  const { listenForRejections } = await import('../durable/unhandled-rejections.ts');
  listenForRejections((error) => {
    throw error;
  });
  const noted = Buffer.from(note);
  setInterval(() => Atomics.store(beats, 0, 1), BEAT_MS);
  return checkRunsOf(await loadProject(process.cwd(), process.env), ({ id, queue }) => {
    const earlier = culprits.filter((culprit) => culprit.queue === queue);
    const problem = earlier.find((culprit) => culprit.id === id)?.problem;
    if (problem) return problem;
    if (earlier.length >= MAX_CULPRITS_PER_QUEUE)
      return `It was not replayed, because ${earlier.length} others didn't end.`;
    noted.write(`${id} ${queue}`.padEnd(NOTE_BYTES));
    return undefined;
  });
}

if (!isMainThread) {
  // An error loses its class on the way to the main thread.
  const report = (error: unknown): Message =>
    error instanceof StartupError || error instanceof UsageError ? { refusal: error.message } : { error };
  void checkInThisThread(workerData as ThreadData)
    .then((check) => ({ check }), report)
    .then((message) => parentPort!.postMessage(message));
}
