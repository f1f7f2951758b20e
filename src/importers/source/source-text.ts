// Text from a document or a database reaches generated code only through this file's escaping, or as a cleaned name.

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

function escape(character: string): string {
  return `\\u{${character.codePointAt(0)!.toString(16)}}`;
}

export function quote(text: string): string {
  const mark = text.includes("'") && !text.includes('"') ? '"' : "'";
  const escaped = text.replaceAll('\\', '\\\\').replaceAll(mark, `\\${mark}`);
  return mark + escaped.replaceAll(INVISIBLE, escape).replaceAll('\n', '\\n') + mark;
}

/** Quotes text of many lines as a template literal. */
export function template(text: string): string {
  const escaped = text.replaceAll(/[\\`]|\$\{/g, '\\$&');
  return `\`${escaped.replaceAll(INVISIBLE, (character) => (character === '\t' ? character : escape(character)))}\``;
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

/** Prints an object literal, on one line if it fits into `room` columns. */
export function literal(members: readonly string[], room = 70, separator = ','): string {
  const line = members.length > 0 ? `{ ${members.join(`${separator} `)} }` : '{}';
  return line.length <= room && !line.includes('\n') ? line : block(members, separator);
}

export function list(items: readonly string[], room = 70): string {
  const line = `[${items.join(', ')}]`;
  return line.length <= room ? line : `[\n${indent(items.map((item) => `${item},`).join('\n'))}\n]`;
}

export function file(sections: readonly (string | false)[]): string {
  return `${sections.filter(Boolean).join('\n\n')}\n`;
}

/** Puts a description above a piece of SDL, when there is text for one. */
export function described(paragraphs: readonly (string | undefined)[], code: string): string {
  const text = [...new Set(paragraphs)].filter(Boolean).join('\n\n');
  if (text === '') return code;
  const lines = wrap(text, LINE_WIDTH - 6);
  if (lines.length === 1) return `${JSON.stringify(lines[0])}\n${code}`;
  return `"""\n${lines.join('\n').replaceAll('"""', '\\"""')}\n"""\n${code}`;
}
