// Loaded into each Node process of a check. It finds out whether this one is a test runner.
'use strict';
const fs = require('fs');
const path = require('path');
const { dropOption, quietly } = require('./shared.cjs');

/** @type {(entry: string) => boolean} */
const importsNodeTest = (entry) => fs.statSync(entry).size < 4 << 20 && /['"]node:test['"]/.test(fs.readFileSync(entry, 'latin1'));

quietly(() => {
  if (!require('worker_threads').isMainThread) return;
  const entry = fs.existsSync(process.argv[1] || '') ? fs.realpathSync(process.argv[1]) : '';
  const isTool = /node_modules|yarn/.test(entry) && !/np[mx]-cli\.js$/.test(entry);
  // A tool may start the runner by Node's full path. All else finds the shim again.
  if (!isTool) dropOption();
  const shims = path.join(path.dirname(__dirname), 'bin-node');
  if (process.env.PATH && !process.env.PATH.includes(shims)) process.env.PATH = `${shims}:${process.env.PATH}`;

  if (process.execArgv.includes('--test')) require('./nodetest.cjs');
  else if (/\/mocha\/bin\/_?mocha(\.[cm]?js)?$/.test(entry)) require('./mocha.cjs').enlist(entry);
  else if (entry.endsWith('/vitest/vitest.mjs')) require('./vitest.cjs')(entry);
  else if (isTool) require('./jest.cjs');
  else if (importsNodeTest(entry)) require('./nodetest.cjs');
})();
