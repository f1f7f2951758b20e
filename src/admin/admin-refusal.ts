import { z } from 'zod';

/** An error response of the admin port, with a message for the operator. */
export class AdminRefusal extends Error {
  override name = 'AdminRefusal';
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

export function parsed<Input>(schema: z.ZodType<Input>, given: unknown): Input {
  const { data, error } = schema.safeParse(given);
  if (error) throw new AdminRefusal(400, z.prettifyError(error));
  return data;
}
