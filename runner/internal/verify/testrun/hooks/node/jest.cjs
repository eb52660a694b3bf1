// Jest adds up each file's results with one function, whoever started it. A --reporters flag would replace the configured ones.
'use strict';
const Module = require('module');
const { quietly, recorder, unhook } = require('./shared.cjs');

/** @typedef {{ancestorTitles: string[], title: string, status: string, failing?: boolean}} Case */
const record = recorder('jest');

/** @type {(file: {testFilePath: string, testExecError?: object, testResults: Case[]}) => void} */
const note = quietly((file) => {
  if (file.testExecError && file.testResults.length === 0) record(file.testFilePath, [], 'unbuilt');
  for (const test of file.testResults) {
    const status = test.status === 'failed' || (test.status === 'passed' && !test.failing) ? test.status : 'skipped';
    record(file.testFilePath, [...test.ancestorTitles, test.title], status);
  }
});

const load = Module._load;
/** @type {(request: string, ...rest: unknown[]) => unknown} */
Module._load = function (request, ...rest) {
  if (request === '@jest/core') unhook();
  const loaded = load.call(this, request, ...rest);
  if (request !== '@jest/test-result' || !loaded.addResult) return loaded;
  /** @type {(all: object, file: Parameters<typeof note>[0]) => void} */
  const addResult = (all, file) => {
    note(file);
    return loaded.addResult(all, file);
  };
  return Object.defineProperties({}, { ...Object.getOwnPropertyDescriptors(loaded), addResult: { value: addResult, enumerable: true } });
};
