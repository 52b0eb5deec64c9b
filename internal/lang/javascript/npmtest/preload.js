// Runs first in every Node process of a suite. Node reads its resident size from /proc, which the sandbox lacks,
// so process.memoryUsage would throw, and Vitest's workers, which call it after each file, would never answer.
"use strict";

/** @returns {NodeJS.MemoryUsage} */
function fromHeap() {
  const heap = require("node:v8").getHeapStatistics();
  return { rss: process.resourceUsage().maxRSS * 1024, heapTotal: heap.total_heap_size, heapUsed: heap.used_heap_size, external: heap.external_memory, arrayBuffers: 0 };
}

try {
  process.memoryUsage();
} catch {
  process.memoryUsage = Object.assign(fromHeap, { rss: () => fromHeap().rss });
}
