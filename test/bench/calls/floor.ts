// The least that this stack can do: a Nest route, a prepared query and an axios call. node floor.js HOST_URL DATABASE_URL
import 'reflect-metadata';
import { Agent } from 'node:http';
import { Body, Controller, HttpCode, Module, Post } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { FastifyAdapter } from '@nestjs/platform-fastify';
import axios from 'axios';
import pg from 'pg';

const [baseURL, connectionString] = process.argv.slice(2);
const pool = new pg.Pool({ connectionString, max: 10, idleTimeoutMillis: 300_000 });
const client = axios.create({
  baseURL,
  httpAgent: new Agent({ keepAlive: true }),
  proxy: false,
  maxRedirects: 0,
});

@Controller()
class FloorController {
  @Post('runner/v1/tools/call_api')
  @HttpCode(200)
  async call(@Body() _body: unknown) {
    await pool.query({
      name: 'run',
      text: 'SELECT status FROM runner_runs WHERE id = $1',
      values: ['run-0'],
    });
    return { result: { outcome: 'completed', data: (await client.get('/items')).data } };
  }
}

@Module({ controllers: [FloorController] })
class FloorModule {}

const app = await NestFactory.create(FloorModule, new FastifyAdapter(), { logger: false });
await app.listen(0, '127.0.0.1');
console.log(await app.getUrl());
