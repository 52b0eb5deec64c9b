/-
Finds what a stuck goal suggests: more general statements that pass the tests, and functions that may obey laws.
-/
import ProofmarkSamples

open Lean Elab Meta

namespace Proofmark

/-- Replaces terms by new variables. -/
def abstracting [Inhabited α] (terms claims : Array Expr) (k : Array Expr → MetaM α) : MetaM α := do
  let types ← terms.mapM inferType
  let names ← freshNames (types.map fun type => if type.isAppOf ``List then `ys else if type.isConstOf ``Nat then `k else `v)
  withLocalDeclsDND (names.zip types) fun vars => do
    let claims := claims.map (·.replace fun e => (terms.idxOf? e).map (vars[·]!))
    claims.forM check
    k claims

/-- The locals that some terms need, in order, with the instances for the types among them. -/
def localsOf (terms : Array Expr) : MetaM (Array Expr) := do
  let used := (← (terms.foldl collectFVars {}).addDependencies).fvarSet
  let needed ← (← locals).filterM fun d => do
    return used.contains d.fvarId || (← isClass? d.type).isSome && d.type.hasFVar && !d.type.hasAnyFVar (!used.contains ·)
  return needed.map (·.toExpr)

/-- The conclusion under those premises that the tests show it to need; none if it is false. -/
unsafe def weakest (notable : Array Nat) (premises : Array Expr) (conclusion : Expr) : MetaM (Option (Array Expr)) := do
  let claims := premises.push conclusion
  let some table ← possibly do tabulate notable (← localsOf claims) claims premises.size | return premises
  if table.isPartial then return premises
  let holds (kept : Array Nat) := table.rows.all fun row => row.truths.back! || kept.any (!row.truths[·]!)
  let mut kept := Array.range premises.size
  unless holds kept do return none
  for i in kept do
    -- A bound that small values never pass may be needed all the same. A hypothesis of an induction is true anyway.
    let isUntested := table.rows.all (·.truths[i]!) && [``LT.lt, ``LE.le].any premises[i]!.isAppOf && premises[i]!.appArg!.hasFVar == false
    if !isUntested && holds (kept.erase i) then kept := kept.erase i
  if (table.rows.countP fun row => kept.all (row.truths[·]!)) < min 4 table.rows.size then return none
  return kept.map (premises[·]!)

/-- Sets of terms that may matter only as values: those that recur, and what recursive functions are applied to. -/
def generalisable (isOwn : Name → Bool) (claims : Array Expr) : MetaM (Array (Array Expr)) := do
  let isValue (e : Expr) := pure (!e.hasLooseBVars && !e.isFVar) <&&> isData e
  let all := applications claims
  let repeated ← (distinct (applications (claims.take 1))).filterM fun e =>
    pure (e.hasFVar && all.count e > 1) <&&> isValue e <&&> (return !(← isConstructorApp e))
  let outermost := repeated.filter fun e => !repeated.any fun other => other != e && e.occurs other
  let arguments ← (distinct ((← recursiveCalls isOwn claims).flatMap (·.getAppArgs))).filterM isValue
  let singles := (repeated.take 3 ++ arguments.take 3).map (#[·])
  return distinct (#[outermost, arguments] ++ singles |>.filter (!·.isEmpty)) |>.push #[]

unsafe def generalise (r : Request) : IO Json := r.atGoal fun goal => do
  let isOwn ← r.isOwn
  let claims ← statements goal
  let notable ← notableIn isOwn claims
  let mut found := #[]
  for terms in ← generalisable isOwn claims do
    if found.size ≥ 2 then break
    let guess ← possibly <| abstracting terms claims fun general => do
      let some premises ← weakest notable (general.drop 1) general[0]! | failure
      guard (!terms.isEmpty || premises.size + 1 < claims.size)
      let body ← mkArrowN premises general[0]!
      let statement ← mkForallFVars (← localsOf #[body]) body
      withLCtx {} #[] do return (← spellExactly statement, (← reached isOwn #[statement]))
    if let some (statement, about) := guess then found := found.push (Json.mkObj [("Statement", toJson statement), ("About", toJson about)])
  return distinct found

/-- A parameter or a result. A measure is a suffix that gives a number, such as `.length`, and that number's type. -/
structure Value where
  Name : String
  «Type» : String
  Measures : Array (String × String)
  /-- Both are empty unless it is a list. -/
  Element : String
  ElementMeasures : Array (String × String)
  deriving ToJson

partial def measures (type : Expr) (depth : Nat := 1) : MetaM (Array (String × String)) := do
  let .const name _ := (← whnfR type).getAppFn | return #[]
  if name == ``Nat || name == ``Int then return #[("", toString name)]
  if name == ``List || name == ``String then return #[(".length", "Nat")]
  if name == ``Array then return #[(".size", "Nat")]
  let (depth + 1, true) := (depth, isStructure (← getEnv) name) | return #[]
  let fields := getStructureFields (← getEnv) name
  withLocalDeclD `x type fun x => fields.flatMapM fun field => do
    return (← measures (← inferType (← mkProjection x field)) depth).map fun (suffix, kind) => (s!".{field}{suffix}", kind)

def describeValue (name : String) (type : Expr) : MetaM Value := do
  let plain (e : Expr) := do spell (← transform e fun part => return .continue (← whnfR part))
  let element := (← whnfR type).app1? ``List
  return ⟨name, ← plain type, ← measures type, ← element.elim (pure "") plain, ← element.elim (pure #[]) measures⟩

structure Function where
  /-- What is applied to the parameters: a name, or a fold with its step. -/
  Head : String
  Stem : String
  Binders : String
  Parameters : Array Value
  /-- The variables that a fold's step mentions. -/
  Fixed : Array Value
  Result : Value
  Numerals : Array Nat
  About : Array Name
  deriving ToJson

def describeFunction (isOwn : Name → Bool) (head : Expr) : MetaM Function := do
  let fixed ← localsOf #[head]
  let rec opened (type : Expr) (vars : Array Expr) : Nat → MetaM Function
    | 0 => failure
    | fuel + 1 => do
      if let .forallE name domain body info ← whnfR type then
        let wish := if !name.hasMacroScopes then name else if domain.isAppOf ``List then `xs else `a
        return ← withLocalDecl (← freshNames #[wish])[0]! info domain fun x => opened (body.instantiate1 x) (vars.push x) fuel
      let describe (x : Expr) := do describeValue (toString (← x.fvarId!.getUserName)) (← inferType x)
      let binders ← (fixed ++ vars).mapM fun x => do
        let d ← x.fvarId!.getDecl
        let inner := s!"{d.userName} : {← spell d.type}"
        return if d.binderInfo.isInstImplicit then s!"[{inner}]" else if d.binderInfo.isExplicit then s!"({inner})" else "{" ++ inner ++ "}"
      return {
        Head := ← if head.isConst then pure (toString (privateToUserName head.constName!)) else spellExactly head
        Stem := head.getAppFn.constName!.getString!, Binders := " ".intercalate binders.toList
        Parameters := ← (← vars.filterM fun x => return (← x.fvarId!.getBinderInfo).isExplicit).mapM describe
        Fixed := ← (← fixed.filterM isData).mapM describe, Result := ← describeValue "" type
        Numerals := ← numerals isOwn #[head], About := ← reached isOwn #[head] }
  opened (← inferType head) #[] 16

/-- The recursive functions and the folds of a goal. -/
def functions (r : Request) : IO Json := r.atGoal fun goal => do
  let isOwn ← r.isOwn
  let heads ← (← recursiveCalls isOwn (← statements goal)).mapM fun call =>
    if isFold call then pure (call.stripArgsN 2) else mkConstWithLevelParams call.getAppFn.constName!
  (distinct heads).filterMapM fun head => possibly do
    guard !head.hasLooseBVars
    if head.isConst then withLCtx {} #[] (describeFunction isOwn head) else describeFunction isOwn head

/-- Pairs of definitions with one type, as code and its reference model often are. The later one comes first. -/
def lookalikes (r : Request) : IO Json := r.atGoal fun goal => do
  let isOwn ← r.isOwn
  let env ← getEnv
  let rank (name : Name) := (env.getModuleIdxFor? name).elim env.header.modules.size (·.toNat)
  let names := (← reached isOwn (← statements goal)).insertionSort (rank · < rank ·)
  withLCtx {} #[] <| names.zipIdx.filterMapM fun (name, i) => possibly do
    let head ← mkConstWithLevelParams name
    let others ← (names.take i).filterM fun other => do withReducible (isDefEq (← inferType head) (← getConstInfo other).type)
    guard !others.isEmpty
    return Json.mkObj [("Name", toJson name), ("Function", toJson (← describeFunction isOwn head)), ("Others", toJson (others.map privateToUserName))]

end Proofmark
