export { CaptureModule } from './capture.module.js';
