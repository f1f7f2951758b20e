/** An answer other than 200, with a message for the operator. */
export class AdminRefusal extends Error {
  override name = 'AdminRefusal';
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}
