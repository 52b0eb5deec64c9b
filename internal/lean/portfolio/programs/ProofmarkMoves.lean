/-
Lists the tactics that fit the shape of a goal.
-/
import ProofmarkSteps
import ProofmarkGuesses
import Lean.Meta.Tactic.LibrarySearch

open Lean Elab Meta

namespace Proofmark

structure Definition where
  Name : Name
  Cite : String
  /-- The goal itself mentions it. -/
  IsDirect : Bool
  IsRecursive : Bool
  /-- `simp` could unfold it for ever. -/
  Loops : Bool
  WrapsFold : Bool
  IsPredicate : Bool
  IsReducible : Bool
  /-- It has cases, and the goal does not yet apply it outside a binder, where they could be taken apart. -/
  IsEarly : Bool
  deriving ToJson

structure View where
  Definitions : Array Definition
  Constants : Array Name
  HasVariables : Bool
  /-- The target, and not only a hypothesis, calls a recursive function. -/
  Recurs : Bool
  /-- State what a division by an unknown means, which `grind` does not know. -/
  Quotients : Array String
  /-- Splits a conjunction or an equivalence. -/
  Parts : Array String
  Splits : Array String
  Cases : Array String
  /-- Put variables for the arguments of a recursive call, so that an induction can start. -/
  Abstractions : Array String
  Inductions : Array String
  /-- Tactics that may leave a false goal. -/
  Guesses : Array String
  deriving ToJson

def inductiveOf (type : Expr) : MetaM (Option InductiveVal) := do
  let .const name _ := (← whnfR type).getAppFn | return none
  let .inductInfo info ← getConstInfo name | return none
  return info

/-- The variables that something recurs on or matches on, the likeliest first. -/
def scrutinised (isOwn : Name → Bool) (claims : Array Expr) : MetaM (Array Expr) := do
  let env ← getEnv
  let mut (own, library) := (#[], #[])
  for call in applications claims do
    let some name := call.getAppFn.constName? | continue
    if let some m ← matchMatcherApp? call then own := own ++ m.discrs
    else if let some info := Structural.eqnInfoExt.find? env name then
      let argument := call.getAppArgs[info.recArgPos]?.toArray
      if isOwn name || isFold call then own := own ++ argument else library := library ++ argument
    else if name == ``List.range || isOwn name && (← isRecursiveDefinition name) then library := library ++ call.getAppArgs
    else if name == ``HAppend.hAppend || name == ``Membership.mem || isOwn name && !env.isProjectionFn name && !(env.find? name).any (·.isCtor) then
      library := library ++ (← call.getAppArgs.filterM fun x => pure x.isFVar <&&> do
        return (← inductiveOf (← inferType x)).any fun info => info.name != ``Nat && info.ctors.length > 1)
  (distinct (own ++ library)).filterM fun x => pure x.isFVar <&&> isData x

def inductions (isOwn : Name → Bool) (claims vars : Array Expr) : MetaM (Array String) := do
  let calls ← (← recursiveCalls isOwn claims).filterM fun call => pure (!call.hasLooseBVars && !isFold call) <&&> isRecursiveDefinition call.getAppFn.constName!
  let byFunction ← (calls.take 2).filterMapM fun call => possibly do
    guard ((← call.getAppArgs.allM fun x => pure x.isFVar <||> notM (isData x)) && !(← whnf (← inferType call)).isForall)
    let isAlone := calls.countP (·.getAppFn == call.getAppFn) == 1 && call.occurs claims[0]!
    return s!"fun_induction {← if isAlone then cite call.getAppFn.constName! else spell call}"
  let derivations ← (← hypotheses).filterM fun h => return (← inductiveOf h.type).any fun info => info.isRec && info.name != ``Nat.le
  let recursive ← vars.filterM fun x => return (← inductiveOf (← inferType x)).any (·.isRec)
  -- A fold's step never changes, and `grind` could not instantiate a variable in it.
  let steps := ((applications claims).filter isFold).map (·.getArg! 2)
  let byValue ← (derivations.map (·.toExpr) ++ recursive.take 3).mapM fun x => do
    let type ← instantiateMVars (← inferType x)
    let isFree (id : FVarId) := claims.any (·.containsFVar id) && !(steps.push type).any (·.containsFVar id)
    let others ← (← locals).filterM fun d => pure (d.toExpr != x && isFree d.fvarId) <&&> isData d.toExpr
    return s!"induction {← x.fvarId!.getUserName}" ++ if others.isEmpty then "" else s!" generalizing {spaced (others.map (·.userName))}"
  return byValue.take 1 ++ byFunction ++ byValue.drop 1

def abstractions (isOwn : Name → Bool) (claims : Array Expr) : MetaM (Array String) := do
  let calls ← (← recursiveCalls isOwn claims).filterM fun call => pure (!call.hasLooseBVars) <&&> (pure (isFold call) <||> isRecursiveDefinition call.getAppFn.constName!)
  let sets ← (calls.take 2).flatMapM fun call => do
    let terms ← (distinct call.getAppArgs).filterM fun x => pure (!x.isFVar) <&&> isData x
    return #[terms, terms.filter (·.hasFVar), terms.extract (terms.size - 1)]
  ((distinct sets).filter (!·.isEmpty)).mapM fun terms => do
    let names ← freshNames (← terms.mapM fun e => return nameFor (← inferType e))
    let parts ← (terms.zip names).mapM fun (e, name) => return s!"{← spell e (precise := !e.hasFVar)} = {name}"
    return s!"generalize {", ".intercalate parts.toList} at *"

def quotients (calls : Array Expr) : MetaM (Array String) := do
  let divisions ← calls.filterM fun e => pure ((e.isAppOfArity ``HDiv.hDiv 6 || e.isAppOfArity ``HMod.hMod 6) && e.appArg!.hasFVar) <&&>
    do return (← whnfR (e.getArg! 0)).isConstOf ``Nat
  ((distinct (divisions.map fun e => (e.appFn!.appArg!, e.appArg!))).take 4).mapM fun (a, b) => do
    let both := s!"{← argument a} {← argument b}"
    return s!"have := And.intro (Nat.div_add_mod {both}) (@Nat.mod_lt {both})"

def guesses (target : Expr) : MetaM (Array String) := do
  let env ← getEnv
  let mut found := #[]
  if let some (type, a, b) := target.eq? then
    if a.isApp && a.getAppFn == b.getAppFn then found := found.push "congr 1"
    if type.isAppOf ``List && [a, b].any (·.isAppOf ``List.map) then found := found.push "apply List.ext_getElem"
  if target.isAppOf ``Or then found := found ++ #["left", "right"]
  if target.isAppOfArity ``Exists 2 then
    let candidates := (← locals).map (·.toExpr) ++ distinct (applications #[target])
    let witnesses ← candidates.filterM fun e => pure (!e.hasLooseBVars) <&&> do withReducible (isDefEq (← inferType e) (target.getArg! 0))
    found := found ++ #["refine ⟨_, rfl, ?_⟩"] ++ (← (witnesses.take 4).mapM fun e => return s!"refine ⟨{← spell e}, ?_⟩")
  else if (← inductiveOf target).any fun info => info.numIndices > 0 && info.name != ``Eq || isStructure env info.name then
    found := found.push "constructor"
  for h in ← hypotheses do
    let type ← instantiateMVars h.type
    unless type.isForall do continue
    if type.getForallBody.getAppFn == target.getAppFn then found := found.push s!"apply {h.userName} <;> try assumption"
    -- Premises that contradict each other often do so already at the smallest values.
    if target.isFalse then
      for size in [0, 2] do
        let values ← possibly <| forallTelescope type fun xs _ => do
          let values ← (← xs.toList.toArray.filterM isData).mapM fun x => do argument (← sample #[] (← inferType x) size)
          guard !values.isEmpty
          return " ".intercalate values.toList
        if let some values := values then found := found.push s!"have := {h.userName} {values}"
  return found

def view (r : Request) : IO Json := r.atGoal fun goal => do
  let isOwn ← r.isOwn
  let env ← getEnv
  let claims ← statements goal
  let target := claims[0]!
  let constants := distinct (claims.flatMap (·.getUsedConstants))
  let closedCalls := (applications claims).filter (!·.hasLooseBVars)
  let definitions ← (← reached isOwn claims).mapM fun name => do
    let isRecursive ← isRecursiveDefinition name
    let info ← getConstInfo name
    return {
      Name := name, Cite := ← cite name, IsDirect := constants.contains name, IsRecursive := isRecursive, WrapsFold := ← wrapsFold name
      Loops := isRecursive && (Structural.eqnInfoExt.find? env name).isNone, IsPredicate := info.type.getForallBody.isProp
      IsReducible := ← isReducible name, IsEarly := (← hasCases name) && !isRecursive && !closedCalls.any (·.isAppOf name) : Definition }
  let branches (e : Expr) := (applications #[e]).any fun call => !call.hasLooseBVars && (call.isIte || call.isDIte || isMatcherAppCore env call)
  let mut splits := if branches target then #["split"] else #[]
  let vars ← scrutinised isOwn claims
  let mut cases := #[]
  for h in ← hypotheses do
    let type ← instantiateMVars h.type
    if branches type then splits := splits.push s!"split at {h.userName}"
    if type.isAppOf ``Or then splits := splits.push s!"cases {h.userName}"
    if (← inductiveOf type).any (isOwn ·.name) then cases := cases.push h.toExpr
  cases := cases ++ (← vars.filterM fun x => return (← inductiveOf (← inferType x)).any (·.name != ``Int))
  let width := conjuncts target
  IO.setRandSeed 1
  return View.mk definitions constants (claims.any (·.hasFVar)) (!(← recursiveCalls isOwn #[target]).isEmpty) (← quotients closedCalls)
    (if width > 1 then #[s!"refine ⟨{", ".intercalate (List.replicate width "?_")}⟩"] else if target.isAppOf ``Iff then #["constructor"] else #[])
    splits (← (cases.take 3).mapM fun x => return s!"cases {← x.fvarId!.getUserName}")
    (← abstractions isOwn claims) (← inductions isOwn claims vars) (← guesses target)

/-- What `omega` knows all about. -/
def isLinear (name : Name) : Bool := name.components.any (·.toString.startsWith "inst") ||
  [``Eq, ``Ne, ``Not, ``And, ``Or, ``Iff, ``LE.le, ``LT.lt, ``GE.ge, ``GT.gt, ``HAdd.hAdd, ``HSub.hSub, ``Neg.neg, ``OfNat.ofNat, ``Nat.succ, ``Nat.pred, ``Nat.cast].contains name

/-- Finds theorems of the libraries whose conclusion fits the goal. -/
def library (r : Request) : IO Json := r.atGoal fun goal => do
  let isOwn ← r.isOwn
  let target ← instantiateMVars (← goal.getType)
  let mut ranked := #[]
  for (name, side) in (← LibrarySearch.libSearchFindDecls target).take 150 do
    if isOwn name then continue
    let body := (← getConstInfo name).type.getForallBody
    let (conclusion, suffix) := match side with | .none => (body, "") | .mp => (body.appArg!, ".mp") | .mpr => (body.appFn!.appArg!, ".mpr")
    if (applications #[conclusion]).all (·.getAppFn.constName?.all isLinear) then continue
    let left ← possibly <| withoutModifyingState <| withReducible do
      let goals ← goal.apply (← LibrarySearch.mkLibrarySearchLemma name side)
      let goals ← goals.filterM fun g => return !(← g.isAssigned) && !(← isProp (← g.getType) <&&> g.assumptionCore)
      let types ← (← goals.filterM fun g => return !(← g.isAssigned)).mapM fun g => do instantiateMVars (← g.getType)
      guard (types.length ≤ 2 && !types.any (·.hasExprMVar))
      return types.foldl (· + ·.sizeWithoutSharing) 0
    let some size := left | continue
    let theorem_ ← cite name
    ranked := ranked.push (size, s!"apply {theorem_}{suffix} <;> try assumption")
    if size == 0 then break
  return ((ranked.insertionSort (·.1 < ·.1)).take 3).map (·.2)

unsafe def handlers : Handlers := [
  ("step", step), ("state", state), ("forget", forget), ("verify", verify), ("survey", survey), ("usage", usage), ("knows", knows),
  ("view", view), ("library", library), ("refute", refute),
  ("screen", screen), ("generalise", generalise), ("functions", functions), ("lookalikes", lookalikes)]

end Proofmark
