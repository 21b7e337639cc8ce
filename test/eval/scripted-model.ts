import { type SeenRequest, startHost, type TestHost } from '../support/host.js';
import { CASES } from './cases.js';
import { type Script, SCRIPTS } from './scripts.js';

const BYTES_PER_TOKEN = 4;

/** A chat endpoint on loopback that plays a script for each case. It shows that the harness works, and nothing about models. */
export function startScriptedModel(): Promise<TestHost> {
  return startHost([], (request) => completionFor(request));
}

/** Like a real endpoint it keeps no state: the script is played from its start over the results so far. */
export function completionFor({ body }: SeenRequest, script?: Script): object {
  const { model, messages } = JSON.parse(body.toString());
  const [system, user] = messages;
  const [name] = [...CASES].find(([, { prompt }]) => user.content.startsWith(prompt))!;
  const [taskId, projectId] = system.content.match(/[\da-f-]{36}/g);

  const steps = (script ?? SCRIPTS[name])({ taskId, projectId });
  let step = steps.next();
  for (const { content } of messages.filter(({ role }) => role === 'tool')) {
    const answer = JSON.parse(content);
    try {
      step = steps.next(answer.result ?? answer);
    } catch (error) {
      step = { done: true, value: `I could not go on: ${error}` };
    }
  }

  const message = step.done
    ? { role: 'assistant', content: step.value ?? 'Done.' }
    : { role: 'assistant', content: null, tool_calls: [toolCall(...step.value)] };
  const tokens = (text: string | Buffer): number => Math.ceil(text.length / BYTES_PER_TOKEN);
  return {
    object: 'chat.completion',
    model,
    choices: [{ index: 0, message, finish_reason: step.done ? 'stop' : 'tool_calls' }],
    usage: { prompt_tokens: tokens(body), completion_tokens: tokens(JSON.stringify(message)) },
  };
}

function toolCall(name: string, args: object | string): object {
  const text = typeof args === 'string' ? args : JSON.stringify(args);
  return { id: 'call_0', type: 'function', function: { name, arguments: text } };
}
