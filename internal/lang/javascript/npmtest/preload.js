// Runs first in every Node process of a suite, and stands in for what Node would read from /proc, which the sandbox lacks.
"use strict";

const os = require("node:os");

/** @returns {NodeJS.MemoryUsage} */
function fromHeap() {
  const heap = require("node:v8").getHeapStatistics();
  return { rss: process.resourceUsage().maxRSS * 1024, heapTotal: heap.total_heap_size, heapUsed: heap.used_heap_size, external: heap.external_memory, arrayBuffers: 0 };
}

// Vitest's workers call this after each file, and would never answer if it threw.
try {
  process.memoryUsage();
} catch {
  process.memoryUsage = Object.assign(fromHeap, { rss: () => fromHeap().rss });
}

// nyc, like many tools, does as much at once as there are processors, and refuses to do nothing.
if (os.cpus().length === 0) {
  const processor = () => ({ model: "unknown", speed: 0, times: { user: 0, nice: 0, sys: 0, idle: 0, irq: 0 } });
  os.cpus = () => Array.from({ length: os.availableParallelism?.() ?? 1 }, processor);
  require("node:module").syncBuiltinESMExports();
}
