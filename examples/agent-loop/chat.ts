import type { ToolDefinition } from 'hatchway/client';

export interface ModelToolCall {
  id: string;
  function: { name: string; arguments: string };
}

export interface Message {
  role: 'user' | 'assistant' | 'tool';
  content: string | null;
  tool_calls?: ModelToolCall[];
  tool_call_id?: string;
}

export type Chat = (messages: Message[], tools: ToolDefinition[]) => Promise<Message>;

/** A model behind any endpoint that speaks OpenAI's chat completions. */
export function openAiChat(baseUrl: string, model: string, apiKey = ''): Chat {
  return async (messages, definitions) => {
    const tools = definitions.map(({ name, description, inputSchema }) => ({
      type: 'function',
      function: { name, description, parameters: inputSchema },
    }));
    const response = await fetch(`${baseUrl}/chat/completions`, {
      method: 'POST',
      headers: { authorization: `Bearer ${apiKey}`, 'content-type': 'application/json' },
      body: JSON.stringify({ model, messages, tools }),
    });
    if (!response.ok) throw new Error(`The model answered ${response.status}: ${await response.text()}`);
    const { choices } = (await response.json()) as { choices: [{ message: Message }] };
    return choices[0].message;
  };
}
