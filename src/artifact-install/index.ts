export { ArtifactInstallModule } from './artifact-install.module.js';
