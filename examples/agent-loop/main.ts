import { HatchwayClient } from 'hatchway/client';
import { runAgent } from './agent.js';
import { openAiChat } from './chat.js';

const { HATCHWAY_URL = 'http://127.0.0.1:3000', RUN_TOKEN, MODEL_URL, MODEL, MODEL_API_KEY } = process.env;
const task = process.argv[2];
if (!RUN_TOKEN || !MODEL_URL || !MODEL || !task) {
  console.error('Set RUN_TOKEN, MODEL_URL and MODEL, and give the task as one argument.');
  process.exit(1);
}

const hatchway = new HatchwayClient({ url: HATCHWAY_URL, runToken: RUN_TOKEN });
console.log(await runAgent(hatchway, openAiChat(MODEL_URL, MODEL, MODEL_API_KEY), task));
