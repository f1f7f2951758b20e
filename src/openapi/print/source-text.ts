// Whatever a document says reaches generated code only through `quote`, `key`, `comment` or a cleaned name.

export const LINE_WIDTH = 110;

/** Control characters, and those that make an editor show text in another order than it runs. */
const INVISIBLE = /[^\P{Cc}\n]|[\p{Cs}\p{Bidi_Control}\u2028\u2029]/gu;

export function indent(text: string): string {
  return text.replaceAll(/^(?=.)/gm, '  ');
}

/** Lines of plain text, no wider than `width` where they have spaces to break at. */
export function wrap(text: string, width: number): string[] {
  const lines = text.replaceAll('\r\n', '\n').replaceAll(INVISIBLE, ' ').trim().split('\n');
  const piece = new RegExp(`.{1,${width}}(?: |$)|\\S+ ?`, 'g');
  return lines.flatMap((line) => line.match(piece) ?? ['']).map((line) => line.trimEnd());
}

export function quote(text: string): string {
  const escape = (character: string): string => `\\u{${character.codePointAt(0)!.toString(16)}}`;
  return `'${text.replaceAll(/['\\]/g, '\\$&').replaceAll(INVISIBLE, escape).replaceAll('\n', '\\n')}'`;
}

export function key(name: string): string {
  // In a literal, a plain `__proto__` would set the prototype.
  if (name === '__proto__') return `[${quote(name)}]`;
  return /^[a-z_$][\w$]*$/i.test(name) ? name : quote(name);
}

export function property(name: string, value: string): string {
  return name === value ? name : `${key(name)}: ${value}`;
}

/** Puts a doc comment above the code, when there is text for one. */
export function comment(text: string | undefined, code: string): string {
  if (!text) return code;
  // An @ could start a directive such as ts-expect-error.
  const lines = wrap(text.replaceAll('*/', '*\\/').replaceAll(/(?<!\w)@/g, '\\@'), LINE_WIDTH - 11);
  const block = ['/**', ...lines.map((line) => ` * ${line}`.trimEnd()), ' */'].join('\n');
  return `${lines.length === 1 ? `/** ${lines[0]} */` : block}\n${code}`;
}

export function block(members: readonly string[], terminator = ','): string {
  return `{\n${indent(members.map((member) => member + terminator).join('\n'))}\n}`;
}

/** On one line if it fits into `room` columns. */
export function literal(members: readonly string[], room = 70, separator = ','): string {
  const line = members.length > 0 ? `{ ${members.join(`${separator} `)} }` : '{}';
  return line.length <= room && !line.includes('\n') ? line : block(members, separator);
}

export function file(sections: readonly (string | false)[]): string {
  return `${sections.filter(Boolean).join('\n\n')}\n`;
}
