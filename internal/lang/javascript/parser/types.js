// Lists the compiler's types in the terms of types.go.
"use strict";

const MAX_ROWS = 5000;
const MAX_DEPTH = 60;
const TYPED_ARRAY = /^(Int(8|16|32)|Uint(8Clamped|16|32)|Float64)Array$/;
const CONTAINERS = new Map([["Map", "map"], ["ReadonlyMap", "map"], ["Set", "set"], ["ReadonlySet", "set"], ["Iterable", "iterable"], ["ArrayLike", "iterable"]]);

/**
 * @typedef {object} Row
 * @property {string} kind
 * @property {string} [text] a literal's value, or the name of a type
 * @property {string} [class] of which it is an instance
 * @property {number[]} [parts]
 * @property {{name: string, optional: boolean}[]} [fields]
 */

class TypeTable {
  /** @param {any} ts @param {any} checker @param {Set<string>} own the paths of the project's files */
  constructor(ts, checker, own) {
    this.ts = ts;
    this.checker = checker;
    this.own = own;
    /** @type {Row[]} */
    this.rows = [];
    /** @type {Map<unknown, number>} */
    this.positions = new Map();
    this.depth = 0;
  }

  /** @param {any} symbol */
  overloadsOf(symbol) {
    const where = symbol.declarations?.[0];
    const signatures = where ? this.checker.getTypeOfSymbolAtLocation(symbol, where).getCallSignatures() : [];
    return signatures.map((/** @type {any} */ signature) => ({
      parameters: signature.parameters.map((/** @type {any} */ parameter, /** @type {number} */ index) => this.parameter(parameter, index, where)),
      returnsBigint: /\bbigint\b/.test(this.text(this.checker.getReturnTypeOfSignature(signature))) || this.holdsBigint(this.checker.getReturnTypeOfSignature(signature), 4),
    }));
  }

  /** @param {any} type @param {number} depth @returns {boolean} */
  holdsBigint(type, depth) {
    const { ts, checker } = this;
    if (type.flags & ts.TypeFlags.BigIntLike || depth === 0) {
      return Boolean(type.flags & ts.TypeFlags.BigIntLike);
    }
    const isOwn = this.own.has(type.symbol?.declarations?.[0]?.getSourceFile().fileName);
    const members = isOwn ? checker.getPropertiesOfType(type).map((/** @type {any} */ member) => this.typeOf(member)) : [];
    return [...(type.types ?? type.resolvedTypeArguments ?? []), ...members].some((part) => this.holdsBigint(part, depth - 1));
  }

  /** @param {any} symbol @param {number} index @param {any} where */
  parameter(symbol, index, where) {
    const { ts, checker } = this;
    const node = symbol.valueDeclaration;
    const type = checker.getTypeOfSymbolAtLocation(symbol, node ?? where);
    const tags = node && ts.isParameter(node) ? ts.getJSDocParameterTags(node) : node ? [node] : [];
    const written = node?.type ?? tags[0]?.typeExpression?.type ?? (node && ts.getJSDocType(node));
    const isRest = Boolean(node?.dotDotDotToken || written?.kind === ts.SyntaxKind.JSDocVariadicType || !node && checker.isArrayType(type));
    const isOptional = Boolean(node?.questionToken || node?.initializer || tags[0]?.isBracketed || written?.kind === ts.SyntaxKind.JSDocOptionalType);
    const text = this.text(type);
    const isGuess = !written && (/\b(any|never)\b/.test(text) || /^(null|undefined|\{\})( \| undefined)?$/.test(text));
    return {
      name: symbol.name.startsWith("__") && /\d$/.test(symbol.name) ? `argument${index + 1}` : symbol.name,
      type: isGuess ? this.add({ kind: "undeclared" }) : this.of(type), text: isOptional ? text.replace(/ \| undefined$/, "") : text, optional: isOptional, rest: isRest,
    };
  }

  /** @param {any} type @returns {string} */
  text(type) {
    return this.spellsCondition(type, 4) ? "a conditional type" : this.checker.typeToString(type);
  }

  /** The compiler spells out each branch of one that has lost its name, which for a recursive one may take all the memory. @param {any} type @param {number} depth @returns {boolean} */
  spellsCondition(type, depth) {
    const { ts, checker } = this;
    const isReference = type.flags & ts.TypeFlags.Object && type.objectFlags & ts.ObjectFlags.Reference;
    const parts = type.aliasSymbol ? type.aliasTypeArguments : isReference ? checker.getTypeArguments(type) : type.types;
    return Boolean(type.flags & ts.TypeFlags.Conditional && !type.aliasSymbol) || depth > 0 && (parts ?? []).some((/** @type {any} */ part) => this.spellsCondition(part, depth - 1));
  }

  /** @param {any} member */
  typeOf(member) {
    return this.checker.getTypeOfSymbol?.(member) ?? this.checker.getTypeOfSymbolAtLocation(member, member.valueDeclaration ?? member.declarations?.[0]);
  }

  /** @param {Row} row */
  add(row) {
    return this.rows.push(row) - 1;
  }

  /** Returns the position of a type's row. @param {any} type @returns {number} */
  of(type) {
    let position = this.positions.get(type);
    if (position === undefined) {
      this.positions.set(type, (position = this.add({ kind: "other" })));
      this.depth++;
      const row = this.depth < MAX_DEPTH && position < MAX_ROWS ? this.describe(type) : undefined;
      this.rows[position] = row ?? { kind: "other", text: this.text(type) };
      this.depth--;
    }
    return position;
  }

  /** @param {string} kind @param {readonly any[]} parts @returns {Row} */
  made(kind, parts) {
    return { kind, parts: parts.map((part) => this.of(part)) };
  }

  /** @param {any} type @returns {Row | undefined} */
  describe(type) {
    const { TypeFlags: is } = this.ts;
    const { flags } = type;
    if (flags & (is.Any | is.Unknown)) {
      return type.intrinsicName === "any" || type.intrinsicName === "unknown" ? { kind: "any" } : { kind: "unknown", text: type.aliasSymbol?.name ?? "" };
    } else if (flags & is.StringLiteral) {
      return { kind: "string literal", text: type.value };
    } else if (flags & is.NumberLiteral) {
      return { kind: "number literal", text: String(type.value) };
    } else if (flags & is.BigIntLiteral) {
      return { kind: "bigint literal", text: (type.value.negative ? "-" : "") + type.value.base10Value };
    } else if (flags & is.BooleanLiteral) {
      return { kind: "boolean literal", text: type.intrinsicName };
    } else if (flags & (is.Number | is.String | is.BigInt | is.Null | is.Undefined)) {
      return { kind: type.intrinsicName };
    } else if (flags & (is.Void | is.Never)) {
      return flags & is.Void ? { kind: "undefined" } : { kind: "union" };
    } else if (flags & is.Union) {
      return this.made("union", type.types);
    } else if (flags & is.NonPrimitive) {
      return this.anyObject();
    } else if (flags & is.TypeParameter) {
      const bound = this.checker.getBaseConstraintOfType(type);
      if (bound && (bound.types ?? [bound]).every((/** @type {any} */ part) => part.flags & is.Literal) && !(bound.flags & is.Intersection)) {
        return this.made("union", [bound]); // it has no other kind of value
      }
      return bound && bound !== type && !(bound.flags & (is.Unknown | is.Any)) ? { ...this.made("union", [bound]), text: "generic" } : { kind: "number", text: "generic" };
    } else if (flags & is.Intersection) {
      const branded = type.types.find((/** @type {any} */ part) => part.flags & (is.Number | is.String | is.BigInt));
      return branded ? this.describe(branded) : this.describeMembers(type);
    }
    return flags & is.Object ? this.describeObject(type) : undefined;
  }

  /** @returns {Row} */
  anyObject() {
    return { kind: "record", parts: [this.add({ kind: "string" }), this.add({ kind: "any" })] };
  }

  /** @param {any} type @returns {Row | undefined} */
  describeObject(type) {
    const { ts, checker } = this;
    const name = type.symbol?.name;
    const isStandard = type.symbol?.declarations?.some((/** @type {any} */ node) => /\/(lib\.[\w.]+|proofmark)\.d\.ts$/.test(node.getSourceFile().fileName));
    if (checker.isTupleType(type)) {
      const flags = type.target.elementFlags;
      const parts = checker.getTypeArguments(type).slice(0, flags.length).map((/** @type {any} */ part, /** @type {number} */ i) =>
        flags[i] & ts.ElementFlags.Variable ? this.add({ kind: "rest", parts: [this.add(this.made("array", [part]))] }) : this.of(part));
      return { kind: "tuple", parts, fields: flags.map((/** @type {number} */ flag) => ({ name: "", optional: Boolean(flag & ts.ElementFlags.Optional) })) };
    } else if (checker.isArrayType(type)) {
      return this.made("array", checker.getTypeArguments(type).slice(0, 1));
    } else if (!isStandard || name === "__type") {
      const members = this.describeMembers(type);
      return members && type.symbol?.flags & ts.SymbolFlags.Class ? { ...members, class: name } : members;
    } else if (CONTAINERS.has(name)) {
      const kind = /** @type {string} */ (CONTAINERS.get(name));
      return this.made(kind, checker.getTypeArguments(type).slice(0, kind === "map" ? 2 : 1));
    } else if (name === "Uint8Array" || name === "Buffer" || TYPED_ARRAY.test(name)) {
      return { kind: TYPED_ARRAY.test(name) ? "typed array" : "bytes", text: name };
    } else if (name === "Object") {
      return this.anyObject();
    }
    return ["Date", "Number", "String"].includes(name) ? { kind: name.toLowerCase() } : undefined;
  }

  /** @param {any} type @returns {Row | undefined} */
  describeMembers(type) {
    const { ts, checker } = this;
    if (type.getCallSignatures().length + type.getConstructSignatures().length > 0) {
      return undefined;
    }
    const members = checker.getPropertiesOfType(type);
    const [index] = checker.getIndexInfosOfType(type);
    if (members.some((/** @type {any} */ member) => String(member.escapedName).startsWith("__@"))) {
      return undefined;
    } else if (members.length === 0) {
      const isUnresolved = type.objectFlags & ts.ObjectFlags.Mapped && !index;
      return index ? this.made("record", [index.keyType, index.type]) : isUnresolved ? undefined : this.anyObject();
    }
    return {
      ...this.made("object", members.map((/** @type {any} */ member) => this.typeOf(member))), text: index ? "open" : "",
      fields: members.map((/** @type {any} */ member) => ({ name: member.name, optional: Boolean(member.flags & ts.SymbolFlags.Optional) })),
    };
  }
}

module.exports = { TypeTable };
