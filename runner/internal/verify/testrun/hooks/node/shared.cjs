// What the hooks of Node's runners share. Nothing here may throw into a test run.
'use strict';
const fs = require('fs');
const path = require('path');

const home = path.dirname(__dirname);
const option = `--require "${home}/node/hook.cjs"`;
// Tests replace these.
const { openSync, writeSync } = fs;
const { stringify } = JSON;

/** @type {(name: string, value: string) => void} */
function set(name, value) {
  if (value) process.env[name] = value;
  else delete process.env[name];
}

/** @type {() => void} */
exports.dropOption = () => set('NODE_OPTIONS', (process.env.NODE_OPTIONS || '').replace(option, '').trim());

/** Hides the hooks from the tests and their children. @type {() => void} */
exports.unhook = () => {
  exports.dropOption();
  for (const name of ['PATH', 'PYTHONPATH']) {
    const value = process.env[name] || '';
    if (value.includes(home)) set(name, value.split(':').filter((entry) => !entry.startsWith(home)).join(':'));
  }
};

/** @type {<Args extends unknown[]>(observe: (...args: Args) => void) => (...args: Args) => void} */
exports.quietly = (observe) => (...args) => {
  try {
    observe(...args);
  } catch (_) {
    // The tests matter more than their record.
  }
};

/** @type {(runner: string) => (file: string, titles: string[], status: string) => void} */
exports.recorder = (runner) => {
  let records = -1;
  const name = path.join(home, 'records', `node-${process.pid}-${process.hrtime().join('')}`);
  return exports.quietly((file, titles, status) => {
    if (records < 0) records = openSync(name, 'a');
    writeSync(records, stringify({ runner, path: file, name: titles.join(' > ').slice(0, 8000), status, titled: true }) + '\n');
  });
};
