// Overhears the stream that feeds node:test's reporters. Naming a reporter would replace the default, or clash with the command's.
'use strict';
const { Readable } = require('stream');
const path = require('path');
const { fileURLToPath } = require('url');
const { quietly, recorder, unhook } = require('./shared.cjs');

/** @typedef {{name: string, nesting: number, file?: string, skip?: unknown, todo?: unknown, expectFailure?: unknown, message?: string, details?: {type?: string}}} Event */
const record = recorder('node:test');
const start = process.cwd();
/** @type {string[]} */
const titles = [];
/** @type {Set<string>} */
const unloadable = new Set();

/** @type {(type: string, event: Event) => void} */
const note = quietly((type, event) => {
  const given = event.file || process.argv[1] || '';
  const file = given.startsWith('file:') ? fileURLToPath(given) : path.resolve(start, given);
  if (type === 'test:start') titles.splice(event.nesting, Infinity, event.name);
  if (type === 'test:stderr' && /MODULE_NOT_FOUND|SyntaxError/.test(event.message)) unloadable.add(file);
  if ((type !== 'test:pass' && type !== 'test:fail') || (event.details && event.details.type === 'suite')) return;
  const unjudged = [event.skip, event.todo, event.expectFailure].some((reason) => reason !== undefined && reason !== false);
  const status = unjudged ? 'skipped' : type === 'test:pass' ? 'passed' : 'failed';
  // A file stands for itself if it has no tests, or crashes.
  if (path.resolve(start, event.name) !== file) record(file, [...titles.slice(0, event.nesting), event.name], status);
  else record(file, [], status === 'failed' && unloadable.has(file) ? 'unbuilt' : status);
});

unhook();
const streams = Object.getPrototypeOf(Readable.prototype);
Object.defineProperty(Readable.prototype, 'emit', {
  configurable: true,
  writable: true,
  /** @type {(this: Readable, type: string | symbol, ...args: Event[]) => boolean} */
  value(type, ...args) {
    if (typeof type === 'string' && type.startsWith('test:') && this.constructor.name === 'TestsStream') note(type, args[0]);
    return streams.emit.call(this, type, ...args);
  },
});
