const times = (count: number, make: (i: number) => string) =>
  Array.from({ length: count }, (_, i) => make(i)).join(' ');

export const treeFixture = {
  sdl: `
    scalar JSON
    type Query { node: Node @public, echo(value: JSON): Int @public }
    type Node { id(salt: String): ID, text: String, next: Node, all: [Node], page(first: Int = 20): Page }
    type Page { nodes: [Node] }`,
  resolvers: { Query: { node: () => ({ id: '1', text: 'x'.repeat(100_000) }), echo: () => 1 } },
};

const echo = 'query ($value: JSON) { echo(value: $value) }';
const query = (text: string, variables?: object) => () => JSON.stringify({ query: text, variables });

/** For `treeFixture` under the default limits: what is sent, the limit that stops it, and the body. */
export const hostileRequests: [string, string, () => string][] = [
  ['a 30 MB body', 'bodyBytes', () => query(`#${'x'.repeat(30e6)}`)()],
  ['20,000 nested braces', 'depth', query(`${'{a'.repeat(20_000)}${'}'.repeat(20_000)}`)],
  ['20,000 nested brackets', 'depth', query(`{ echo(value: ${'['.repeat(20_000)}${']'.repeat(20_000)}) }`)],
  [
    '20,000 brackets in variables',
    'depth',
    () => `{"query":"${echo}","variables":{"value":${'['.repeat(20_000)}${']'.repeat(20_000)}}}`,
  ],
  ['21 fields deep', 'depth', query(`{ node ${'{ next '.repeat(19)}{ id }${'}'.repeat(19)} }`)],
  ['5,000 aliases', 'tokens', query(`{ ${times(5000, (i) => `a${i}: echo`)} }`)],
  ['501 aliases', 'aliases', query(`{ ${times(501, (i) => `a${i}: echo`)} }`)],
  ['40,000 repeated fields', 'tokens', query(`{ ${'echo '.repeat(40_000)} }`)],
  ['9,000 repeated fields', 'comparisons', query(`{ ${'echo '.repeat(9000)} }`)],
  [
    'repeats with long arguments',
    'comparisons',
    query(`{ node { ${times(90, () => `id(salt: "${'x'.repeat(9000)}")`)} } }`),
  ],
  [
    'repeats spread over parents',
    'comparisons',
    query(`{ ${times(40, () => `node { ${'id '.repeat(40)} }`)} }`),
  ],
  [
    'repeats in an unused fragment',
    'comparisons',
    query(`{ echo } fragment F on Query { ${'echo '.repeat(9000)} }`),
  ],
  ['3,000 repeated arguments', 'comparisons', query(`{ echo(${'value: 1\n'.repeat(3000)}) }`)],
  ['500,000 comments', 'tokens', query(`${'#\n'.repeat(500_000)}{ echo }`)],
  [
    '30 fragments that each spread the next twice',
    'comparisons',
    query(
      `{ ...F0 } ${times(30, (i) => `fragment F${i} on Query { ...F${i + 1} ...F${i + 1} }`)} fragment F30 on Query { echo }`,
    ),
  ],
  [
    '15 fragments that each nest the next twice',
    'selections',
    query(
      `{ node { ...F0 } } ${times(15, (i) => `fragment F${i} on Node { next { ...F${i + 1} } all { ...F${i + 1} } }`)} fragment F15 on Node { id }`,
    ),
  ],
  [
    'a chain of 1,500 fragments',
    'comparisons',
    query(`{ ...F0 } ${times(1500, (i) => `fragment F${i} on Query { ...F${i + 1} }`)}`),
  ],
  ['a list of 100,000', 'listSize', query(echo, { value: Array(100_000).fill(0) })],
  ['a page of a million', 'listSize', query('{ node { page(first: 1000000) { nodes { id } } } }')],
  [
    'pages of pages',
    'cost',
    query('query ($n: Int) { node { page(first: $n) { nodes { page(first: $n) { nodes { id } } } } } }', {
      n: 1000,
    }),
  ],
  [
    "pages by a variable's default",
    'cost',
    query(
      'query ($n: Int = 1000) { node { page(first: $n) { nodes { page(first: $n) { nodes { id } } } } } }',
    ),
  ],
  ['lists of lists', 'cost', query(`{ node ${'{ all '.repeat(6)}{ id }${'}'.repeat(6)} }`)],
  [
    'one large value under 400 aliases',
    'answerCharacters',
    query(`{ node { ${times(400, (i) => `a${i}: text`)} } }`),
  ],
];
