import { startCli, temporaryFolder } from '../support/index.js';
import { followDemo } from './demo.js';

test("the demo's commands find, create, replay and ask for approval, and its data outlives kill -9", async () => {
  const env = { PORT: '0', HATCHWAY_DATA_DIR: temporaryFolder() };
  const made = ['Apollo', 'Production'];
  for (const projects of [made, [...made, ...made]]) {
    const demo = startCli(['start'], { env });
    expect(await followDemo(demo).finally(demo.kill)).toEqual(projects);
  }
});
