const MAX_TEXT_LENGTH = 500;
const HIDDEN = '[hidden]';

/** These patterns match the places where libraries and Node quote values in their error messages. */
const VALUES: readonly RegExp[] = [
  // This matches from the first quotation mark to the last, or to the end, as a value may hold such marks itself.
  /(?<![\p{L}\d])["'`](?:.*["'`](?![\p{L}\d])|.*)/gu,
  /[{[](?!hidden]).*/g,
  /(?<=\bReceived |\bcannot represent [^:]{0,60}: |^Cannot convert (?=.* to a BigInt)).*/g,
  /(?<=\b(?:bearer|basic) )\S{8,}|\beyJ[\w-]+\.[\w.-]+/gi,
  // A URL keeps its scheme and host.
  /(?<=:\/\/)[^\s/]*(?=@)|(?<=:\/\/[^\s/?]+[/?])\S+/g,
];

/** A simulation replaces this for the code that it runs, whose values are all made up. */
export const valueHiding = { isOn: (): boolean => true };

/** Returns the first line of a third party's message, and hides anything that may be a token, a variable or a body. */
export function withoutValues(message: string): string {
  if (!valueHiding.isOn()) return message;
  const [firstLine] = message.slice(0, MAX_TEXT_LENGTH).split(/[\n\r\u2028\u2029]/, 1);
  return VALUES.reduce((text, value) => text.replace(value, HIDDEN), firstLine!);
}
