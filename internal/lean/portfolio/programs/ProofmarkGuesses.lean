/-
Finds what a stuck goal suggests: more general statements that pass the tests, and functions that may obey laws.
-/
import ProofmarkSamples

open Lean Elab Meta

namespace Proofmark

def nameFor (type : Expr) : Name := if type.isAppOf ``List then `ys else if type.isConstOf ``Nat then `k else `v

/-- Replaces terms by new variables. -/
def abstracting [Inhabited α] (terms claims : Array Expr) (k : Array Expr → MetaM α) : MetaM α := do
  let types ← terms.mapM inferType
  let names ← freshNames (types.map nameFor)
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

/-- The conclusion under those premises that the tests show it to need; none if it is false.
One that cannot be tested passes only if it `isLikely` anyway. -/
unsafe def weakest (notable : Array Nat) (premises : Array Expr) (conclusion : Expr) (isLikely : Bool) : MetaM (Option (Array Expr)) := do
  let claims := premises.push conclusion
  let untested := if isLikely then some premises else none
  let some table ← possibly do tabulate notable (← localsOf claims) claims premises.size | return untested
  if table.isPartial then return untested
  let holds (kept : Array Nat) := table.rows.all fun row => row.truths.back! || kept.any (!row.truths[·]!)
  let mut kept := Array.range premises.size
  unless holds kept do return none
  for i in kept do
    -- A bound that small values never pass may be needed all the same. A hypothesis of an induction is true anyway.
    let isUntested := table.rows.all (·.truths[i]!) && [``LT.lt, ``LE.le].any premises[i]!.isAppOf && premises[i]!.appArg!.hasFVar == false
    if !isUntested && holds (kept.erase i) then kept := kept.erase i
  if (table.rows.countP fun row => kept.all (row.truths[·]!)) < min 16 (table.rows.size / 4) then return none
  -- With fewer variables the same number of tests goes further.
  if kept.size < premises.size then weakest notable (kept.map (premises[·]!)) conclusion false else return premises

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

/-- If the target says something of a call that turns a value into another of its type, the call may preserve that. -/
def invariants (isOwn : Name → Bool) (target : Expr) : MetaM (Array (Expr × Nat)) := do
  ((← recursiveCalls isOwn #[target]).filter (!·.hasLooseBVars)).flatMapM fun call => do
    let positions ← (Array.range call.getAppNumArgs).filterM fun i => do isData call <&&> withReducible (isDefEq (← inferType call) (← inferType (call.getArg! i)))
    return positions.map (call, ·)

unsafe def generalise (r : Request) : IO Json := r.atGoal fun goal => do
  let isOwn ← r.isOwn
  let claims ← statements goal
  let notable ← notableIn isOwn claims
  let conjecture (premises : Array Expr) (conclusion : Expr) (isLikely isNew : Bool) : MetaM Json := do
    guard !(← recursiveCalls isOwn (premises.push conclusion)).isEmpty
    let some needed ← weakest notable premises conclusion isLikely | failure
    guard (isNew || needed.size < premises.size)
    let body ← mkArrowN needed conclusion
    let statement ← mkForallFVars (← localsOf #[body]) body
    withLCtx {} #[] do return .mkObj [("Statement", toJson (← spellExactly statement)), ("About", toJson (← reached isOwn #[statement]))]
  let mut found := #[]
  for (call, i) in (← invariants isOwn claims[0]!).take 2 do
    let guess ← possibly do
      let arguments ← (distinct call.getAppArgs).filterM fun x => pure (!x.isFVar || x == call.getArg! i) <&&> isData x
      abstracting arguments #[call] fun general =>
        let about (value : Expr) := claims[0]!.replace fun e => if e == call then value else none
        conjecture #[about (general[0]!.getArg! i)] (about general[0]!) false true
    found := found ++ guess.toArray
  for terms in ← generalisable isOwn claims do
    if found.size ≥ 2 then break
    let isShared := !terms.isEmpty && terms.all fun term => term.hasFVar && (claims.filter (term.occurs ·)).size > 1
    let guess ← possibly <| abstracting terms claims fun general => conjecture (general.drop 1) general[0]! isShared !terms.isEmpty
    found := distinct (found ++ guess.toArray)
  return found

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
  /-- Those of the goal. -/
  Numerals : Array Nat := #[]
  /-- The goal has it only in the arguments of other recursive calls. -/
  IsInner : Bool := false
  /-- Of a fold: for each call in the goal, the values of the binders. -/
  Uses : Array String := #[]
  About : Array Name
  deriving ToJson

def describeFunction (isOwn : Name → Bool) (head : Expr) : MetaM Function := do
  let fixed ← localsOf #[head]
  let step ← if head.isConst then pure "" else (s!" ({·})") <$> spellExactly head.appArg!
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
        Head := toString (privateToUserName head.getAppFn.constName!) ++ step
        Stem := head.getAppFn.constName!.getString!, Binders := " ".intercalate binders.toList
        Parameters := ← (← vars.filterM fun x => return (← x.fvarId!.getBinderInfo).isExplicit).mapM describe
        Fixed := ← (← fixed.filterM isData).mapM describe, Result := ← describeValue "" type
        About := ← reached isOwn #[head] }
  opened (← inferType head) #[] 16

/-- The recursive functions and the folds of a goal. -/
def functions (r : Request) : IO Json := r.atGoal fun goal => do
  let isOwn ← r.isOwn
  let claims ← statements goal
  let calls ← recursiveCalls isOwn claims
  let numerals := distinct ((applications (claims.take 1)).filterMap fun e => if e.isAppOf ``LE.le || e.isAppOf ``LT.lt then e.appArg!.nat? <|> e.appFn!.appArg!.nat? else none)
  let heads ← calls.mapM fun call =>
    if isFold call then pure (call.stripArgsN 2) else mkConstWithLevelParams call.getAppFn.constName!
  (distinct heads).filterMapM fun head => possibly do
    guard !head.hasLooseBVars
    let isInner := calls.all fun call => call.getAppFn.constName? != head.constName? || calls.any fun other => other != call && call.occurs other
    if head.isConst then return { ← withLCtx {} #[] (describeFunction isOwn head) with Numerals := numerals, IsInner := isInner }
    let uses ← (calls.filter fun call => call.stripArgsN 2 == head && !call.hasLooseBVars).mapM fun call => do
      return " ".intercalate (← ((← localsOf #[head]) ++ call.getAppArgs.extract 3).toList.mapM argument)
    return { ← describeFunction isOwn head with Numerals := numerals, Uses := uses }

/-- Pairs of definitions with one type, as code and its reference model often are. The later one comes first. -/
def lookalikes (r : Request) : IO Json := r.atGoal fun goal => do
  let isOwn ← r.isOwn
  let env ← getEnv
  let rank (name : Name) := (env.getModuleIdxFor? name).elim env.header.modules.size (·.toNat)
  let names := (← reached isOwn (← statements goal)).insertionSort (rank · < rank ·)
  withLCtx {} #[] <| names.zipIdx.filterMapM fun (name, i) => possibly do
    guard (← isRecursiveDefinition name <||> wrapsFold name <||> hasCases name) -- any other is simply unfolded
    let head ← mkConstWithLevelParams name
    let others ← (names.take i).filterM fun other => do withReducible (isDefEq (← inferType head) (← getConstInfo other).type)
    guard !others.isEmpty
    return Json.mkObj [("Name", toJson name), ("Function", toJson (← describeFunction isOwn head)), ("Others", toJson (others.map privateToUserName))]

end Proofmark
