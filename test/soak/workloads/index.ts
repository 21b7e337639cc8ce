import type { Workload } from '../world.js';
import { admission } from './admission.js';
import { artifactRead } from './artifact-read.js';
import { cancelledWrite } from './cancelled-write.js';
import { capture } from './capture.js';
import { read } from './read.js';
import { replay } from './replay.js';
import { script } from './script.js';
import { search } from './search.js';
import { write } from './write.js';

export const WORKLOADS: Workload[] = [
  write,
  cancelledWrite,
  replay,
  script,
  read,
  search,
  capture,
  artifactRead,
  admission,
];
