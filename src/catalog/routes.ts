import { percentDecoded } from './documents/references.js';
import type { Operation } from './operation.js';

export const PLACEHOLDER = /\{([^{}]+)\}/g;

/** A path as routers may see it: in lower case, without empty segments, fixed query or fragment. */
export function segmentsOf(path: string): string[] {
  return splitPath(path.toLowerCase());
}

/** The segments of a path with each parameter as `*`. Paths of one shape are one route to a host. */
export function shapeOf(path: string): string[] {
  return segmentsOf(path.replace(PLACEHOLDER, '*'));
}

/** Whether `text` fits `pattern`, in which `*` is any run of characters. */
export function fitsGlob(pattern: string, text: string): boolean {
  if (!pattern.includes('*')) return pattern === text;
  const [head = '', ...pieces] = pattern.split('*');
  const tail = pieces.pop()!;
  if (!text.startsWith(head)) return false;
  let at = head.length;
  for (const piece of pieces) {
    const found = text.indexOf(piece, at);
    if (found === -1) return false;
    at = found + piece.length;
  }
  return text.length - tail.length >= at && text.endsWith(tail);
}

function splitPath(path: string): string[] {
  return path
    .replace(/[?#].*/s, '')
    .split('/')
    .filter((segment) => segment !== '');
}

interface Route {
  operation: Operation;
  shape: string[];
}

interface RouteNode {
  literals?: Map<string, RouteNode>;
  /** By glob; `**` is a parameter that takes several segments. */
  patterns?: Map<string, RouteNode>;
  repeats: boolean;
  routes: Route[];
}

/** Finds operations by the paths that they answer. */
export class Routes {
  private readonly root: RouteNode = { repeats: false, routes: [] };

  constructor(operations: Iterable<Operation>) {
    for (const operation of operations) {
      const shape = shapeOf(operation.path);
      const spanning = operation.parameters.filter(({ multiSegment }) => multiSegment);
      const written = spanning.length > 0 ? splitPath(operation.path) : [];
      let node = this.root;
      for (const [index, segment] of shape.entries()) {
        const repeats = spanning.some(({ name }) => written[index] === `{${name}}`);
        const children = segment.includes('*')
          ? (node.patterns ??= new Map<string, RouteNode>())
          : (node.literals ??= new Map<string, RouteNode>());
        const key = repeats ? '**' : segment;
        if (!children.has(key)) children.set(key, { repeats, routes: [] });
        node = children.get(key)!;
      }
      node.routes.push({ operation, shape });
    }
  }

  /** The operations that a concrete path, or a template with any parameter names, most plainly means. */
  match(method: string | undefined, path: string): Operation[] {
    const routes = this.answering(shapeOf(path.replace(/\/:\w+|\/<[\w:-]+>/g, '/*')));
    const ranked = routes
      .filter(({ operation }) => method === undefined || operation.method === method)
      .map(({ operation, shape }) => ({ operation, rank: specificity(shape) }));
    const best = ranked.reduce((most, { rank }) => (rank > most ? rank : most), '');
    return ranked.filter(({ rank }) => rank === best).map(({ operation }) => operation);
  }

  /** The other operations that a host might take this call for, because of what its values spell. */
  shadowing(operation: Operation, values: Readonly<Record<string, string>>): Operation[] {
    const shape = shapeOf(operation.path);
    const filled = splitPath(operation.path).map((segment) =>
      segment.replace(PLACEHOLDER, (whole, name: string) =>
        Object.hasOwn(values, name) ? values[name]! : whole,
      ),
    );
    // A host behind a proxy may decode a path twice.
    const decodings = filled.join('').includes('%') ? [filled, filled.map(percentDecoded)] : [filled];
    const spellings = decodings.map((segments) => segments.map((segment) => segment.toLowerCase()));
    // Some hosts decode %2F before routing, so a slash in any value is read both ways.
    const splits = spellings
      .filter((segments) => segments.some((segment) => segment.includes('/')))
      .map((segments) => segments.join('/').split('/').filter(Boolean));
    const isSpelled = ({ shape: other }: Route): boolean =>
      other.length !== shape.length
        ? other.length > shape.length || splits.length > 0
        : other.every((segment, index) => segment === shape[index]) ||
          other.some((segment, at) => segment !== '*' && segment !== shape[at] && shape[at]!.includes('*'));
    const routes = [...spellings, ...splits]
      .flatMap((segments) => this.answering(segments))
      .filter(
        (route) =>
          route.operation !== operation && route.operation.method === operation.method && isSpelled(route),
      );
    return [...new Set(routes.map((route) => route.operation))];
  }

  private answering(segments: string[]): Route[] {
    let nodes = new Set([this.root]);
    for (const segment of segments) {
      const next = new Set<RouteNode>();
      for (const node of nodes) {
        if (node.repeats) next.add(node);
        const literal = node.literals?.get(segment);
        if (literal) next.add(literal);
        for (const [glob, child] of node.patterns ?? []) if (fitsGlob(glob, segment)) next.add(child);
      }
      if (next.size === 0) return [];
      nodes = next;
    }
    return [...nodes].flatMap(({ routes }) => routes);
  }
}

/** Sorts as routers choose: the earliest literal wins. */
function specificity(shape: string[]): string {
  return shape.map((segment) => (segment === '*' ? 0 : segment.includes('*') ? 1 : 2)).join('');
}
