export { PaperclipDescription } from './paperclip-description.js';
export { PaperclipModule } from './paperclip.module.js';
