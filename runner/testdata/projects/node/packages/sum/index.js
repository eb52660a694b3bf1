/** @type {(a: number, b: number) => number} */
exports.sum = (a, b) => a + b;
