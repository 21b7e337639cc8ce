import { suite } from './support/jest-suite.js';

export default suite('conformance');
