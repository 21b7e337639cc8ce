// Hatchway as a process that a test can kill, with OpenAI redirected: node serve.js STAND_IN_URL OPTIONS_AS_JSON
import 'reflect-metadata';
import { startHatchway } from '../support/index.js';
import { redirectOpenAi } from './openai-stand-in.js';

const [standInUrl, options] = process.argv.slice(2);
const { url } = await startHatchway({ ...JSON.parse(options), override: redirectOpenAi(() => standInUrl) });
console.log(url);
