import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { setTimeout as delay } from 'node:timers/promises';

export type DatabaseLink = Awaited<ReturnType<typeof startDatabaseLink>>;

interface Connection {
  sockets: Socket[];
  /** It passes nothing ever again, and neither end is told. */
  isDropped: boolean;
}

/** A TCP proxy to PostgreSQL with the faults of a real network. Give its `url` to Hatchway; `mend()` ends every fault. */
export async function startDatabaseLink(databaseUrl: string) {
  const url = new URL(databaseUrl);
  const target = { host: url.hostname, port: Number(url.port) };
  const connections = new Set<Connection>();
  let state: 'up' | 'cut' | 'black hole' = 'up';
  let delayMs = 0;
  let held: { released: Promise<void>; release(): void } | undefined;
  let trigger: { pattern: RegExp; fire(): void } | undefined;

  /** Bytes and the end of the stream arrive in order, as TCP delivers them. */
  function forward(connection: Connection, from: Socket, to: Socket, isToDatabase: boolean) {
    let queue = Promise.resolve();
    const inTurn = (deliver: () => void) => {
      const due = Date.now() + delayMs;
      queue = queue.then(async () => {
        if (due > Date.now()) await delay(due - Date.now());
        while (held) await held.released;
        if (!connection.isDropped) deliver();
      });
    };
    from.on('data', (chunk) => {
      if (isToDatabase && trigger?.pattern.test(chunk.toString('latin1'))) trigger.fire();
      inTurn(() => to.write(chunk));
    });
    from.on('error', () => undefined);
    from.on('end', () => inTurn(() => to.end()));
    from.on('close', () => {
      inTurn(() => to.destroySoon());
      if (to.destroyed) connections.delete(connection);
    });
  }

  const server = createServer({ allowHalfOpen: true, noDelay: true }, (client) => {
    if (state === 'cut') return client.resetAndDestroy();
    const database = connect({ ...target, allowHalfOpen: true, noDelay: true });
    const connection = { sockets: [client, database], isDropped: state === 'black hole' };
    connections.add(connection);
    forward(connection, client, database, true);
    forward(connection, database, client, false);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  url.hostname = '127.0.0.1';
  url.port = String((server.address() as AddressInfo).port);

  const link = {
    url: url.href,

    /** Keeps all bytes, in both directions, and delivers them when the link is mended. */
    hold() {
      if (held) return;
      let release!: () => void;
      held = { released: new Promise<void>((resolve) => (release = resolve)), release: () => release() };
    },

    /** Holds from the first message to the database that matches, that message included. Resolves when it comes. */
    holdAt(pattern: RegExp) {
      return new Promise<void>((resolve) => {
        trigger = { pattern, fire: () => ((trigger = undefined), link.hold(), resolve()) };
      });
    },

    /** Makes all bytes late by this much, in each direction. */
    delay(milliseconds: number) {
      delayMs = milliseconds;
    },

    /** Forgets the open connections without telling either end, as a NAT or a firewall does. New ones work. */
    dropSilently() {
      for (const connection of connections) connection.isDropped = true;
    },

    /** Drops the open connections silently, and so each new one until the link is mended. */
    blackHole() {
      state = 'black hole';
      link.dropSilently();
    },

    /** Closes the open connections, and resets each new one until the link is mended. */
    cut() {
      state = 'cut';
      for (const { sockets } of connections) for (const socket of sockets) socket.destroy();
    },

    /** What was held is delivered. A connection that was dropped stays so. */
    mend() {
      state = 'up';
      delayMs = 0;
      held?.release();
      held = trigger = undefined;
    },

    close() {
      link.mend();
      link.cut();
      server.close();
    },
  };
  return link;
}
