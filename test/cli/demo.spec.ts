import { startCli, temporaryFolder } from '../support/index.js';
import { followDemo } from './demo.js';

test("the demo's commands find, create and replay, and its data outlives kill -9", async () => {
  const env = { PORT: '0', HATCHWAY_DATA_DIR: temporaryFolder() };
  for (const projects of [['Apollo'], ['Apollo', 'Apollo']]) {
    const demo = startCli(['start'], { env });
    expect(await followDemo(demo).finally(demo.kill)).toEqual(projects);
  }
});
