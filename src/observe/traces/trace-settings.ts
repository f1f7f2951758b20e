import { z } from 'zod';
import { flag, type SettingsReader, wholeNumber } from '../../core/settings/settings-reader.ts';
import { readChoice } from '../read-choice.ts';

const PROTOCOLS = ['http/protobuf', 'http/json'] as const;
const SAMPLERS = ['always_on', 'always_off', 'traceidratio'] as const;

/** The exporter reads its headers, timeout, compression and certificates from `OTEL_EXPORTER_OTLP_*` itself. */
export interface TraceSettings {
  /** Undefined means the exporter's default, which is a collector on this host. */
  readonly url: string | undefined;
  readonly protocol: (typeof PROTOCOLS)[number];
  readonly serviceName: string | undefined;
  /** The share of traces to keep, and whether a caller's own decision overrides it. */
  readonly sampling: { readonly ratio: number; readonly parentBased: boolean };
  readonly batching: {
    readonly scheduledDelayMillis: number | undefined;
    readonly exportTimeoutMillis: number | undefined;
    readonly maxQueueSize: number | undefined;
    readonly maxExportBatchSize: number | undefined;
  };
}

const httpUrl = z.url({ protocol: /^https?$/, error: 'must be a URL such as http://collector:4318' });
const error = 'must be a number from 0 to 1';
const ratio = z.coerce.number({ error }).min(0, { error }).max(1, { error });

/** Returns undefined if tracing is off. It is off unless an endpoint or an exporter is set. */
export function readTraceSettings(reader: SettingsReader): TraceSettings | undefined {
  if (reader.optional('OTEL_SDK_DISABLED', flag)) return undefined;
  const exporter = readChoice(reader, 'OTEL_TRACES_EXPORTER', ['otlp', 'none']);
  if (exporter === 'none') return undefined;
  const base = reader.optional('OTEL_EXPORTER_OTLP_ENDPOINT', httpUrl);
  const url =
    reader.optional('OTEL_EXPORTER_OTLP_TRACES_ENDPOINT', httpUrl) ?? base?.replace(/\/?$/, '/v1/traces');
  if (!url && !exporter) return undefined;

  return {
    url,
    protocol:
      readChoice(reader, 'OTEL_EXPORTER_OTLP_TRACES_PROTOCOL', PROTOCOLS) ??
      readChoice(reader, 'OTEL_EXPORTER_OTLP_PROTOCOL', PROTOCOLS) ??
      'http/protobuf',
    serviceName: reader.optional('OTEL_SERVICE_NAME', z.string().trim()),
    sampling: readSampling(reader),
    batching: {
      scheduledDelayMillis: reader.optional('OTEL_BSP_SCHEDULE_DELAY', wholeNumber(0)),
      exportTimeoutMillis: reader.optional('OTEL_BSP_EXPORT_TIMEOUT', wholeNumber(1)),
      maxQueueSize: reader.optional('OTEL_BSP_MAX_QUEUE_SIZE', wholeNumber(1)),
      maxExportBatchSize: reader.optional('OTEL_BSP_MAX_EXPORT_BATCH_SIZE', wholeNumber(1)),
    },
  };
}

function readSampling(reader: SettingsReader): TraceSettings['sampling'] {
  const names = [...SAMPLERS, ...SAMPLERS.map((name) => `parentbased_${name}`)];
  const sampler = readChoice(reader, 'OTEL_TRACES_SAMPLER', names) ?? 'parentbased_always_on';
  const parentBased = sampler.startsWith('parentbased_');
  if (sampler.endsWith('ratio'))
    return { parentBased, ratio: reader.optional('OTEL_TRACES_SAMPLER_ARG', ratio) ?? 1 };
  return { parentBased, ratio: sampler.endsWith('always_on') ? 1 : 0 };
}
