import { HatchwayError, type ToolDefinition } from '../../src/client/index.js';
import type { Case } from './cases.js';
import type { Chat, ToolCall } from './chat.js';
import type { Call, Ending } from './journal.js';
import type { Scene } from './stage.js';

/** Relays a model's tool calls to Hatchway, and its answers back. */
export class Agent {
  readonly calls: Call[] = [];

  constructor(
    private readonly chat: Chat,
    private readonly scene: Scene,
  ) {}

  async work({ prompt }: Case, maxTurns: number): Promise<Ending> {
    const tools = (await this.scene.client.tools()).map(asFunction);
    let messages: object[] = this.opening(prompt);
    for (let turn = 0; turn < maxTurns; turn++) {
      const { message, finish_reason } = await this.chat.send(messages, { tools });
      if (!message.tool_calls?.length) return finish_reason === 'length' ? 'token limit' : 'finished';
      messages = await this.relay(message.tool_calls);
    }
    return 'turn limit';
  }

  /** One turn, in which the model sees what search says of the operation and has to use `call_api`. */
  async callOnce({ prompt, operationId }: Case): Promise<Ending> {
    const { client } = this.scene;
    const { result } = await client.call('search_api', { query: operationId! });
    const tools = (await client.tools()).filter(({ name }) => name === 'call_api').map(asFunction);
    const { message, finish_reason } = await this.chat.send(
      this.opening(`${prompt}\n\nDo it in one call of this operation:\n${JSON.stringify(result.results[0])}`),
      { tools, tool_choice: { type: 'function', function: { name: 'call_api' } } },
    );
    await this.relay(message.tool_calls ?? []);
    return finish_reason === 'length' ? 'token limit' : 'finished';
  }

  private opening(prompt: string): object[] {
    const { taskId, projectId } = this.scene.fixture;
    const system =
      'You work in a task tracker through the tools that you are given. Do what is asked and change nothing else. ' +
      `Nobody can answer questions. Your task has the id ${taskId}, and its project has the id ${projectId}.`;
    return [
      { role: 'system', content: system },
      { role: 'user', content: prompt },
    ];
  }

  private async relay(toolCalls: ToolCall[]): Promise<object[]> {
    const answers: object[] = [];
    for (const { id, function: wanted } of toolCalls) {
      answers.push({
        role: 'tool',
        tool_call_id: id,
        content: await this.call(wanted.name, wanted.arguments),
      });
    }
    return answers;
  }

  /** Each call gets an id of its own, because some providers start theirs again on every turn. */
  private async call(tool: string, args: string): Promise<string> {
    try {
      const { result, text } = await this.scene.client.call(tool, args);
      this.calls.push({ tool, operation: result.apiOperationId as string, error: result.error as string });
      return text;
    } catch (error) {
      const isRefusal = error instanceof HatchwayError && (error.problem.status ?? 500) < 500;
      if (!isRefusal) throw error;
      this.calls.push({ tool, error: error.code });
      return JSON.stringify(error.problem);
    }
  }
}

function asFunction({ name, description, inputSchema }: ToolDefinition): object {
  return { type: 'function', function: { name, description, parameters: inputSchema } };
}
