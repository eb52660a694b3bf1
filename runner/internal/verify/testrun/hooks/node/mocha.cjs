// A global fixture, which Mocha calls with its runner. It adds to the configured ones, and leaves the reporter alone.
'use strict';
const path = require('path');
const { quietly, recorder, unhook } = require('./shared.cjs');

/** @typedef {{file: string, type: string, titlePath(): string[], parent?: {file: string}}} Runnable */
const flag = `--require=${__filename}`;
const record = recorder('mocha');
let began = false;

/** @type {(entry: string) => void} */
exports.enlist = (entry) => {
  const major = parseInt(require(path.join(entry, '../../package.json')).version, 10);
  unhook();
  if (major < 9 || ['init', 'inspect', 'debug'].includes(process.argv[2])) return;
  process.argv.splice(2, 0, flag);
};

// Mocha looks for this as it loads the file, which is before it loads any test.
Object.defineProperty(exports, 'mochaGlobalSetup', {
  enumerable: true,
  get() {
    const at = process.argv.findIndex((arg) => arg.endsWith(__filename));
    if (at < 0) return setUp;
    if (process.argv[at] === flag) process.argv.splice(at, 1);
    else process.argv.splice(at - 1, 2);
    // One file that does not load stops them all.
    process.once('exit', (code) => began || (code === 0 && !process.exitCode) || record(process.cwd(), [], 'unbuilt'));
    return setUp;
  },
});

/** @type {(this: import('events').EventEmitter) => void} */
function setUp() {
  began = true;
  for (const [event, status] of [['pass', 'passed'], ['fail', 'failed'], ['pending', 'skipped']]) {
    /** @type {(test: Runnable) => void} */
    const note = (test) => record(test.file || test.parent.file, test.titlePath(), status);
    quietly(() => this.on(event, quietly(note)))();
  }
}
