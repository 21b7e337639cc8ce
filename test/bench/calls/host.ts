// The host behind every contestant. It answers anything with a kilobyte of JSON.
import { createServer } from 'node:http';
import { announce } from './announce.js';

const items = Array.from({ length: 10 }, (_, id) => ({
  id,
  title: `Task number ${id}`,
  status: 'todo',
  createdAt: '2026-01-01T12:00:00.000Z',
  tags: ['a', 'b'],
}));
const answer = Buffer.from(JSON.stringify({ items }));

announce(
  createServer((request, response) => {
    request.resume().on('end', () => response.setHeader('content-type', 'application/json').end(answer));
  }),
);
