export { ImageGenModule } from './image-gen.module.js';
export { type OpenAiRequest, OpenAiTransport } from './openai/openai-transport.js';
