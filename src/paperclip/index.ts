export { PaperclipModule } from './paperclip.module.js';
