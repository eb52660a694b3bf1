const assert = require("node:assert");
const { test } = require("node:test");
const { sum } = require("@example/sum");

test("adds", () => assert.equal(sum(2, 3), 5, "wrong sum"));
