/** The document, or one operation in it, can't be imported. The message is meant for the user. */
export class ImportError extends Error {
  override name = 'ImportError';
}
