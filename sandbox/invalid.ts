import type { StandInAnswer } from 'breakwater';
import { z } from 'zod';

export function invalid(error: z.ZodError): StandInAnswer {
  return { status: 400, body: { error: z.prettifyError(error) } };
}
