const CURRENCIES = new Set(Intl.supportedValuesOf('currency'));
const FILE_TYPES =
  'pdf|txt|md|csv|json|ya?ml|xml|html?|docx?|xlsx?|pptx?|png|jpe?g|gif|svg|mp[34]|wav|zip|gz|tar|log|[jt]s|py|sh';

/** How values are written, each with the words that APIs have for such a value, the nearest first. The first that fits counts. */
const SHAPES: [{ test(text: string): boolean }, string][] = [
  [/^[a-z][a-z\d+.-]*:\/\/./i, 'url webhook'],
  [/^[^@]+@[^@]+\.\w+$/, 'email user'],
  [/^@\w/, 'username user'],
  [/^#\p{Ll}/u, 'channel'],
  [/^\d{1,3}(\.\d{1,3}){3}(\/\d+)?$|^(?=.*::|(\w+:){7})[\da-f:]+(\/\d+)?$/i, 'ip address'],
  [/^:[\w+-]+:?$|^\p{Extended_Pictographic}/u, 'emoji'],
  [
    /^\d{4}-\d\d(-\d\d(T.*)?)?$|^\d\d?\/\d\d?\/\d{2,4}$|^((mon|tues|wednes|thurs|fri|satur|sun)day|tomorrow|yesterday)$/i,
    'date',
  ],
  [/^\d\d?(:\d\d)+([ap]m)?$|^\d\d?[ap]m$/i, 'time'],
  [/^\p{Sc}\d|\d\p{Sc}$/u, 'amount price'],
  [{ test: (text) => CURRENCIES.has(text) }, 'currency'],
  [/^[\d.]+%$/, 'percent percentage'],
  [/^\+\d[\d()-]*$/, 'phone'],
  [new RegExp(`.\\.(${FILE_TYPES})$`, 'i'), 'file'],
  [
    /^(\*\.)?([a-z\d-]{2,}\.)+(com|org|net|io|dev|app|co|edu|gov|example|test|local|social|[a-z]{2})$/,
    'domain hostname',
  ],
];

/** The words for a value such as an address or a date. Undefined for a word, a name or a plain id. */
export function shapeOf(piece: string): string[] | undefined {
  return SHAPES.find(([shape]) => shape.test(piece))?.[1].split(' ');
}
