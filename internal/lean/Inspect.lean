/-
Prints what compiled modules declare, as JSON, one module a line, and then a line about the library constants
that they mention. It decides nothing. The modules are read as data and never imported, so none of their code runs.
-/
import Lean.Compiler.ImplementedByAttr
import Lean.Compiler.InitAttr
import Lean.Compiler.IR.CompilerM
import Lean.DeclarationRange
import Lean.Util.FoldConsts
import Lean.Util.InstantiateLevelParams
import Lean.Data.Json

open Lean

/-- Unlike `toString`, this never gives two names the same text. -/
def spell : Name → String
  | .anonymous => ""
  | .num parent n => under parent (spell parent) s!"#{n}"
  | .str parent s =>
    let isPlain := !s.isEmpty && !s.any fun c => c == '.' || c == '#' || c == '"' || c == ' '
    under parent (spell parent) (if isPlain then s else s.quote)
where under (parent : Name) (above last : String) := if parent.isAnonymous then last else above ++ "." ++ last

def spellAll (names : Array Name) : Json := toJson (names.map spell)

def spellLevel : Level → String
  | .zero => "0"
  | .succ l => s!"(s {spellLevel l})"
  | .max a b => s!"(m {spellLevel a} {spellLevel b})"
  | .imax a b => s!"(i {spellLevel a} {spellLevel b})"
  | .param n => s!"(p {spell n})"
  | .mvar _ => "?"

/-- The terms of one module, each once, children first. -/
structure Terms where
  index : Std.HashMap Expr Nat := {}
  nodes : Array Json := #[]

partial def term (e : Expr) : StateM Terms Nat := do
  if let some i := (← get).index[e]? then return i
  let node (tag : String) (children : Array Expr := #[]) (name := "") : StateM Terms Nat := do
    let json := Json.mkObj [("t", tag), ("n", name), ("c", toJson (← children.mapM term))]
    modifyGet fun ⟨index, nodes⟩ => (nodes.size, ⟨index.insert e nodes.size, nodes.push json⟩)
  match e with
  | .mdata _ inner => term inner
  | .app f a => node "app" #[f, a]
  | .lam _ type body _ => node "fun" #[type, body]
  | .forallE _ type body _ => node "all" #[type, body]
  | .letE _ type value body _ => node "let" #[type, value, body]
  | .proj _ i inner => node s!"proj {i}" #[inner]
  | .const name levels => node s!"const {levels.map spellLevel}" #[] (spell name)
  | .sort level => node s!"sort {spellLevel level}"
  | .bvar i => node s!"var {i}"
  | .lit (.natVal n) => node s!"nat {n}"
  | .lit (.strVal s) => node s!"str {s}"
  | .fvar _ | .mvar _ => node "loose"

def kindOf : ConstantInfo → String
  | .thmInfo _ => "theorem"
  | .axiomInfo _ => "axiom"
  | .defnInfo _ => "definition"
  | .opaqueInfo _ => "opaque"
  | .inductInfo _ => "inductive"
  | .ctorInfo _ => "constructor"
  | .recInfo _ => "recursor"
  | .quotInfo _ => "quotient"

/-- What defines a constant besides its type. Any proof of a theorem is as good as another. -/
def partsOf : ConstantInfo → List Expr
  | .defnInfo d => [d.value]
  | .opaqueInfo d => [d.value]
  | .inductInfo d => mkRawNatLit d.numParams :: (d.all ++ d.ctors).map mkConst
  | .recInfo d => d.rules.map (·.rhs)
  | _ => []

def usesOf (c : ConstantInfo) : Array Name :=
  c.type.getUsedConstants ++ match c with
    | .thmInfo d => d.value.getUsedConstants
    | .defnInfo d => d.value.getUsedConstants
    | .opaqueInfo d => d.value.getUsedConstants
    | .inductInfo d => (d.all ++ d.ctors).toArray
    | _ => #[]

/--
`leanchecker` declares an inductive type afresh and compares its constructors and recursors, but takes the stored
type itself, and any quotient, on trust. So each type must agree with the parts that it does compare.
-/
def isCoherent (own : Std.HashMap Name ConstantInfo) : ConstantInfo → Bool
  | .quotInfo _ => false
  | .inductInfo d => d.isUnsafe || Id.run do
    let some (.recInfo r) := own[d.name.str "rec"]? | return false
    let rec mentionsBlock : Expr → Bool
      | .forallE _ field rest _ => field.getUsedConstants.any d.all.contains || mentionsBlock rest
      | _ => false
    return !r.isUnsafe && d.all.contains d.name && r.all == d.all && r.numParams == d.numParams &&
      r.numIndices == d.numIndices && r.rules.map (·.ctor) == d.ctors &&
      (d.all.all fun name => match own[name]? with
        | some (.inductInfo other) => !other.isUnsafe && other.all == d.all && other.levelParams == d.levelParams
        | _ => false) &&
      d.ctors.all fun name => match own[name]? with
        | some (.ctorInfo c) => !c.isUnsafe && c.induct == d.name && (d.isRec || d.numNested > 0 || !mentionsBlock c.type)
        | _ => false
  | _ => true

/-- The last part of a module is the most private. It must be the one that both importers and `leanchecker` take. -/
unsafe def readParts (name : Name) : IO (Array ModuleData) := do
  let file ← findOLean name
  let files ← #[file, file.addExtension "server", file.addExtension "private"].filterM (·.pathExists)
  let parts := (← readModuleDataParts files).map (·.1)
  let first := parts[0]!
  let agrees (part : ModuleData) := part.isModule == first.isModule && part.imports == first.imports &&
    part.constNames == part.constants.map (·.name)
  unless parts.size == (if first.isModule then 3 else 1) && parts.all agrees do
    throw <| .userError s!"the compiled parts of {name} disagree"
  let constants := parts.back!.constants
  let own := Std.HashMap.ofList (constants.toList.map fun (c : ConstantInfo) => (c.name, c))
  for c in constants do
    unless own.size == constants.size && isCoherent own c do
      throw <| .userError s!"{name} stores {c.name} in a form that the kernel never gives"
  return parts

/-- Under the module system, only these files hold the code of a private definition. -/
def readCode (name : Name) : IO (Array ModuleData) := do
  let file ← findOLean name
  let files ← #[file.withExtension "ir.sig", file.withExtension "ir"].filterM (·.pathExists)
  return (← readModuleDataParts files).map (·.1)

unsafe def entriesOf (α : Type) (parts : Array ModuleData) (extension : Name) : Array α :=
  parts.flatMap fun part => part.entries.flatMap fun (name, entries) => if name == extension then unsafeCast entries else #[]

unsafe def describe (name : Name) (parts code : Array ModuleData) : Json × Array Name := Id.run do
  let ranges := Std.HashMap.ofList (entriesOf (Name × DeclarationRanges) parts declRangeExt.name).toList
  let compiled := Std.HashSet.ofArray ((entriesOf IR.Decl (parts ++ code) IR.declMapExt.name).map (·.name))
  let attributes := #[("implemented_by", Compiler.implementedByAttr.ext.name), ("extern", externAttr.ext.name),
      ("export", exportAttr.ext.name), ("init", regularInitAttr.ext.name), ("builtin_init", builtinInitAttr.ext.name)].map
    fun ((label, extension) : String × Name) => (label, Std.HashSet.ofArray ((entriesOf (Name × NonScalar) parts extension).map Prod.fst))
  let replacements := Std.HashMap.ofList (entriesOf (Name × Name) parts Compiler.implementedByAttr.ext.name).toList
  let mut terms : Terms := {}
  let mut constants := #[]
  let mut mentioned := #[]
  for c in parts.back!.constants do
    let byPlace := (List.range c.levelParams.length).map fun i => Level.param (.num .anonymous i)
    let replacement := replacements[c.name]?.toList
    let (ids, grown) := ((c.type :: partsOf c ++ replacement.map mkConst).mapM fun e => term (e.instantiateLevelParams c.levelParams byPlace)).run terms
    terms := grown
    let uses := usesOf c
    mentioned := mentioned.push c.name ++ uses ++ replacement.toArray
    let place := match ranges[c.name]? with
      | some r => [r.range.pos.line, r.range.pos.column, r.range.endPos.line, r.range.endPos.column, r.selectionRange.pos.line]
      | none => []
    constants := constants.push <| Json.mkObj [
      ("name", spell c.name), ("kind", kindOf c), ("levels", c.levelParams.length), ("terms", toJson ids),
      ("safety", if c.isUnsafe then "unsafe" else if c.isPartial then "partial" else ""),
      ("uses", spellAll uses), ("place", toJson place), ("compiled", compiled.contains c.name),
      ("attributes", toJson (attributes.filterMap fun (label, (names : Std.HashSet Name)) => if names.contains c.name then some label else none))]
  let imports := spellAll (parts.back!.imports.map (·.module))
  return (Json.mkObj [("module", spell name), ("imports", imports), ("nodes", .arr terms.nodes), ("constants", .arr constants)], mentioned)

/-- A block of inductive types counts as one, which leaves no cycle among safe constants. -/
partial def axiomsOf (library : Environment) (name : Name) : StateM (Std.HashMap Name (Array Name)) (Array Name) := do
  if let some known := (← get)[name]? then return known
  modify (·.insert name #[])
  let some c := library.find? name | return #[]
  let uses := match c with
    | .inductInfo d =>
      let block : Array ConstantInfo := d.all.toArray.filterMap (library.find? ·)
      let constructors : Array ConstantInfo := block.flatMap fun (i : ConstantInfo) => i.inductiveVal!.ctors.toArray.filterMap (library.find? ·)
      ((block ++ constructors).flatMap fun (i : ConstantInfo) => i.type.getUsedConstants).filter (!d.all.contains ·)
    | _ => usesOf c
  let mut found := if c matches .axiomInfo _ then #[name] else #[]
  for used in uses do
    for a in ← axiomsOf library used do
      unless found.contains a do found := found.push a
  modify (·.insert name found)
  return found

unsafe def main (arguments : List String) : IO Unit := do
  initSearchPath (← findSysroot)
  let own := arguments.map fun text => (text.splitOn ".").foldl Name.str .anonymous
  let mut imports : Array Import := #[]
  let mut mentioned : Std.HashSet Name := {}
  for name in own do
    let parts ← readParts name
    let (json, uses) := describe name parts (← readCode name)
    IO.println json.compress
    mentioned := mentioned.insertMany uses
    imports := imports ++ (parts.back!.imports.filter (!own.contains ·.module)).map ({ module := ·.module })
  let library ← importModules imports {} (loadExts := false) (leakEnv := true)
  let modules := library.header.moduleNames
  let describeAll := mentioned.toArray.filterMapM fun name => do
    let some index := library.getModuleIdxFor? name | return none
    let some c := library.find? name | return none
    return some (spell name, Json.mkObj [("module", spell modules[index.toNat]!), ("kind", kindOf c),
      ("axioms", spellAll (← axiomsOf library name))])
  IO.println (Json.mkObj [("library", Json.mkObj (Id.run (describeAll.run' {})).toList)]).compress
