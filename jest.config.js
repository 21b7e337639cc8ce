import { suite } from './test/support/jest-suite.js';

export default suite('spec');
