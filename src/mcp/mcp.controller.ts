import { toWebRequest } from '@modelcontextprotocol/node';
import { createMcpHandler } from '@modelcontextprotocol/server';
import { Controller, Delete, Get, Inject, Post, Req, Res } from '@nestjs/common';
import { ApiBody, ApiTags } from '@nestjs/swagger';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { SETTINGS, type Settings } from '../../config/index.js';
import { invalidArguments, isJsonObject, Problem, readJsonBody, Route } from '../platform/index.js';
import { claimsOf, RateLimitGuard, type RunClaims, RunTokenGuard } from '../runs/index.js';
import { maxCallBytes } from '../tools/index.js';
import { McpServers } from './mcp-servers.js';
import { OriginGuard } from './origin.guard.js';

const GUARDS = [OriginGuard, RunTokenGuard, RateLimitGuard];
const EVENT_STREAM = 'text/event-stream';
/** Only their answers hold `instructions`, which cost a query. */
const GREETINGS: unknown[] = ['initialize', 'server/discover'];

/** Streamable HTTP without sessions, so any process can answer any request. */
@ApiTags('MCP')
@Controller('mcp')
export class McpController {
  private readonly handler = createMcpHandler(({ authInfo }) =>
    this.servers.for(authInfo!.extra!.claims as RunClaims, authInfo!.extra!.isGreeting === true),
  );

  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly servers: McpServers,
  ) {}

  @Post()
  @Route(['runner'], GUARDS, {
    summary: "Use this run's tools over MCP",
    mediaType: EVENT_STREAM,
    returns: 'event: message\ndata: {"result":{"tools":[…]},"jsonrpc":"2.0","id":1}',
  })
  @ApiBody({
    schema: { type: 'object', additionalProperties: true },
    examples: { example: { value: { jsonrpc: '2.0', id: 1, method: 'tools/list' } } },
  })
  async exchange(@Req() request: FastifyRequest, @Res() reply: FastifyReply): Promise<void> {
    const hangUp = new AbortController();
    reply.raw.once('close', () => reply.raw.writableEnded || hangUp.abort());
    const parsedBody = await readJsonBody(request, maxCallBytes(this.settings.limits));
    // A batch would be many calls at the rate limit's price for one. MCP itself has dropped them.
    if (!isJsonObject(parsedBody)) throw invalidArguments('Send one JSON-RPC message in each request.');

    const claims = claimsOf(request);
    const isGreeting = GREETINGS.includes(parsedBody.method);
    const authInfo = { token: '', clientId: claims.runId, scopes: [], extra: { claims, isGreeting } };
    const message = await toWebRequest(request.raw, parsedBody, { signal: hangUp.signal });
    // The SDK wants both types spelt out, which curl and Swagger UI do not do.
    const accept = message.headers.get('accept') ?? '*/*';
    if (accept.includes('*/*') || accept.includes(EVENT_STREAM)) {
      message.headers.set('accept', `application/json, ${EVENT_STREAM}`);
    }
    void reply.send(await this.handler.fetch(message, { parsedBody, authInfo }));
  }

  @Get()
  @Route(['runner'], GUARDS, { summary: 'Tell an MCP client that there is no stream to open', status: 405 })
  openStream(@Res() reply: FastifyReply): never {
    throw onlyPost(reply);
  }

  @Delete()
  @Route(['runner'], GUARDS, { summary: 'Tell an MCP client that there is no session to end', status: 405 })
  endSession(@Res() reply: FastifyReply): never {
    throw onlyPost(reply);
  }
}

function onlyPost(reply: FastifyReply): Problem {
  void reply.header('allow', 'POST');
  return Problem.of('method_not_allowed', 'This MCP server keeps no sessions. POST each message.');
}
