#!/usr/bin/env node
// Syntax that inserted text could break: no semicolons, no braces, no spaces.
function strictly() { 'use strict'
  return this === undefined }
class Base { has(x) { return x > 1 } }
class Box extends Base {
  #held = 1; static made = 0
  static { if (!Box.made) Box.made++ }
  constructor(...all) { super(...all); if (all.length) this.#held = all[0] }
  has(x) { return super.has(x) || #held in this && this.#held%2 }
  *[Symbol.iterator]() { for (let i = 0; i < (yield i); i++); }
}
exports.tour = async (n, late = n ? () => n : () => ({})) => {
  const out = [strictly(), late(), late.name]
  const box = n & 1 ? new Box(n) : null
  if (n) if (n > 2) out.push("a"); else out.push("b")
  if (n === 4242) return
  else if (n)out.push(box?.has(n), box?.missing?.includes(1).x, (box?.has)?.call(box, 2))
  outer: for (const i of[1,2,3]) for (const j in {a:1,b:2}) if (i > n) continue outer; else out.push(i + j)
  do n++
  while (n%3) out.push(n)
  switch (n) { case"x": case 3: out.push("three")
    default: out.push("rest"); break; case 6: }
  try { null.x } catch { out.push(typeof undeclared === "undefined", typeof undeclared) } finally { out.push(`${n < 4 ? `in${n}` : ""}`) }
  for await (const x of [Promise.resolve(n)]) out.push(x ?? 0, (0, x) >= 1, (-x) ** 0 === 0)
  let a, b = { [n]: 1 }; ({ a = n || 7, ...b } = b); a ||= 2; a %= 5n === 0 || 5
  out.push(a, b, [...new Box()], "ab".repeat(n).includes("ba"), Array.from({ length: n }), new Array(n).length, 2n ** BigInt(n), new (class { x = n > 1 })().x)
  return(n)<1?[]:out
}
