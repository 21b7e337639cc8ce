export { ImageGenModule } from './image-gen.module.js';
