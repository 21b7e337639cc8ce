import { type HatchwayClient, HatchwayError } from 'hatchway/client';
import type { Chat, Message, ModelToolCall } from './chat.js';

const MAX_TURNS = 30;

/** Lets a model work on one task with the run's tools, ends the run, and gives the model's answer. */
export async function runAgent(hatchway: HatchwayClient, chat: Chat, task: string): Promise<string> {
  const messages: Message[] = [{ role: 'user', content: task }];
  for (let turn = 1; turn <= MAX_TURNS; turn++) {
    // The list follows the task's mode, which can change between turns.
    const message = await chat(messages, await hatchway.tools());
    messages.push(message);
    if (!message.tool_calls?.length) {
      const answer = message.content ?? '';
      await hatchway.complete({ status: 'succeeded', result: { answer } });
      return answer;
    }
    for (const call of message.tool_calls) {
      messages.push({ role: 'tool', tool_call_id: call.id, content: await relay(hatchway, call) });
    }
  }
  await hatchway.complete({ status: 'failed', result: { reason: 'too many turns' } });
  throw new Error(`The model did not finish within ${MAX_TURNS} turns.`);
}

/** Text goes both ways unparsed: Hatchway repairs sloppy arguments, and no number is rounded. */
async function relay(hatchway: HatchwayClient, call: ModelToolCall): Promise<string> {
  try {
    // The client makes the call id. Some providers reuse theirs, which would replay an earlier write.
    return (await hatchway.call(call.function.name, call.function.arguments)).text;
  } catch (error) {
    // The model can mend a refusal that sent nothing. It can do nothing for an ended run or an outage.
    const isMendable =
      error instanceof HatchwayError &&
      error.problem.outcome === 'not_sent' &&
      error.code !== 'run_not_active';
    if (isMendable) return JSON.stringify(error.problem);
    throw error;
  }
}
