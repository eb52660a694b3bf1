// Reads Vitest's state as it exits. A --reporter flag would replace the configured ones.
'use strict';
const Module = require('module');
const path = require('path');
const { pathToFileURL } = require('url');
const { quietly, recorder, unhook } = require('./shared.cjs');

/** @typedef {{name: string, mode: string, fails?: boolean, tasks?: Task[], result?: {state: string}}} Task */
/** @typedef {{state: {getFiles(): (Task & {filepath: string})[]}}} Vitest */

/** @type {(vitest: Vitest) => void} */
function note(vitest) {
  for (const file of vitest.state.getFiles()) {
    // Each project runs the file anew, and its tests are the same ones.
    const record = recorders.get(file.projectName) || recorder('vitest');
    recorders.set(file.projectName, record);
    /** @type {(task: Task, titles: string[]) => void} */
    const visit = (task, titles) => {
      const state = task.result ? task.result.state : task.mode;
      if (task.tasks) task.tasks.forEach((child) => visit(child, [...titles, child.name]));
      else if (state === 'fail') record(file.filepath, titles, 'failed');
      else if (state === 'pass') record(file.filepath, titles, task.fails ? 'skipped' : 'passed');
      else if (state === 'skip' || state === 'todo') record(file.filepath, titles, 'skipped');
    };
    if (file.tasks.length === 0 && file.result && file.result.state === 'fail') record(file.filepath, [], 'unbuilt');
    visit(file, []);
  }
}

/** @type {Map<string, ReturnType<typeof recorder>>} */
const recorders = new Map();

/** @type {(entry: string) => void} */
module.exports = (entry) => {
  unhook();
  /** @type {Set<Vitest>} */
  const running = new Set();
  process.on('exit', () => running.forEach(quietly(note)));
  /** @type {(owner: Function | undefined, method: string, find: (self: Vitest & {ctx: Vitest}) => Vitest) => void} */
  const overhear = (owner, method, find) => {
    const original = owner && owner.prototype[method];
    if (!original) return;
    owner.prototype[method] = function (...args) {
      running.add(find(this));
      return original.apply(this, args);
    };
  };
  const runMain = Module.runMain;
  Module.runMain = (...args) => {
    import(pathToFileURL(path.join(path.dirname(entry), 'dist/node.js')).href)
      .then(({ Vitest, BaseSequencer }) => {
        overhear(Vitest, 'report', (vitest) => vitest);
        overhear(BaseSequencer, 'sort', (sequencer) => sequencer.ctx); // older versions export only this
      })
      .catch(() => {})
      .then(() => runMain(...args));
  };
};
