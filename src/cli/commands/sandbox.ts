import { type Command, InvalidArgumentError } from 'commander';
import { StartupError } from '../../core/startup-error.ts';
import { secretVariable, splitSecrets } from '../../signatures/webhook-secrets.ts';
import { stopRequest } from '../process/stop-request.ts';

type FirstPorts = ReadonlyMap<string, number>;

interface Options {
  readonly host: string;
  readonly webhooksTo?: string[];
}

export function addSandboxCommand(program: Command): void {
  program
    .command('sandbox')
    .description("serve the project's stand-ins alone, and print their URLs as variables")
    .argument(
      '[name=port...]',
      "a stand-in's port; its other providers take the next ones (default: free ports)",
      addPort,
    )
    .option('--host <host>', 'the address to listen on', '127.0.0.1')
    .option('--webhooks-to <url...>', "the replicas that get the stand-ins' webhooks")
    .action((firstPorts: FirstPorts | [], options: Options) => serveStandIns(new Map(firstPorts), options));
}

function addPort(text: string, earlier: FirstPorts | undefined): FirstPorts {
  const [, name, port] = /^(.+)=(\d+)$/.exec(text) ?? [];
  if (name && Number(port) >= 1 && Number(port) <= 65_535) return new Map(earlier).set(name, Number(port));
  throw new InvalidArgumentError('Write it as payments=4103, with a port from 1 to 65535.');
}

async function serveStandIns(firstPorts: FirstPorts, { host, webhooksTo = [] }: Options): Promise<void> {
  const { loadStandIns } = await import('../../app/project/project.ts');
  const { startSandbox } = await import('../../sandbox/public.ts');
  const standIns = await loadStandIns(process.cwd());
  if (standIns.length === 0)
    throw new StartupError(`No file in ${process.cwd()}/sandbox exports a stand-in.`);

  const ports: Record<string, number[]> = {};
  for (const [name, first] of firstPorts) {
    const standIn = standIns.find((each) => each.name === name);
    if (!standIn)
      throw new StartupError(
        `There is no stand-in for ${name}. There are:`,
        standIns.map((each) => each.name),
      );
    ports[name] = Array.from({ length: standIn.providers }, (_, index) => first + index);
  }

  const badUrl = webhooksTo.find((url) => !/^https?:$/.test(URL.parse(url)?.protocol ?? ''));
  if (badUrl)
    throw new StartupError(`--webhooks-to takes URLs such as http://127.0.0.1:4000, unlike ${badUrl}.`);
  const hooks = standIns.map(({ name, webhook }) => webhook?.name ?? name);
  const secrets = Object.fromEntries(
    hooks.map((name) => [name, splitSecrets(process.env[secretVariable(name)] ?? '')[0]]),
  );

  const stopped = stopRequest();
  const sandbox = await startSandbox(standIns, { host, ports, secrets });
  sandbox.sendWebhooksTo(webhooksTo);
  for (const [variable, urls] of Object.entries(sandbox.environment)) console.log(`${variable}=${urls}`);
  await stopped;
  await sandbox.stop();
}
