const FORM = 'application/x-www-form-urlencoded';
const post = (rest: object) => ({ operationId: 'POST /items', ...rest });

export const OPERATIONS = [
  'GET /items',
  'GET /export',
  'POST /items',
  'POST /items/{id}/close',
  'DELETE /items/{id}',
];

export const READ = { operationId: 'GET /items' };

/** One write of each kind that the release could block. A string keeps digits that JavaScript would round. */
export const WRITES = {
  JSON: () => post({ body: { name: 'Łódź', tags: ['a', 'b'], owner: { id: 7, note: null } } }),
  'JSON with long numbers': () => post({ body: '{"id":9007199254740993,"price":5.0}' }),
  'an empty object': () => post({ body: {} }),
  'a form': () =>
    post({ contentType: FORM, body: { amount: 500, card: { brand: 'a b' }, tags: ['x', 'y'] } }),
  'an encoded form': () => post({ contentType: FORM, body: 'amount=500&note=a+b' }),
  text: () => post({ contentType: 'text/plain', body: 'one\r\ntwo' }),
  'multipart fields': () => post({ contentType: 'multipart/form-data', body: { title: 'Report', pages: 3 } }),
  'multipart with files': (artifactId: string) =>
    post({ body: { title: 'Report' }, files: [{ artifactId }, { path: 'notes.txt', field: 'notes' }] }),
  'a raw file': () => post({ contentType: 'application/octet-stream', files: [{ path: 'notes.txt' }] }),
  'a query': () => post({ query: { notify: true, to: ['ada', 'a&b'] }, body: { name: 'one' } }),
  'no body': () => ({ operationId: 'POST /items/{id}/close', pathParams: { id: 'a/b c' } }),
  'a deletion': () => ({ operationId: 'DELETE /items/{id}', pathParams: { id: 7 } }),
} satisfies Record<string, (artifactId: string) => object>;

export const writeOf = (name: string) => post({ body: { name } });
