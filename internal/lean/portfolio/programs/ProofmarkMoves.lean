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
  deriving ToJson

structure View where
  Definitions : Array Definition
  Constants : Array Name
  HasVariables : Bool
  /-- Splits a conjunction or an equivalence. -/
  Parts : Array String
  Splits : Array String
  Cases : Array String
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
    else if isOwn name || name == ``List.range || name == ``HAppend.hAppend || name == ``Membership.mem then library := library ++ call.getAppArgs
  (distinct (own ++ library)).filterM fun x => pure x.isFVar <&&> isData x

def inductions (isOwn : Name → Bool) (claims vars : Array Expr) : MetaM (Array String) := do
  let calls ← (← recursiveCalls isOwn claims).filterM fun call => pure (!call.hasLooseBVars && !isFold call) <&&> isRecursiveDefinition call.getAppFn.constName!
  let byFunction ← (calls.take 2).filterMapM fun call => possibly do
    guard (call.getAppArgs.any (·.isFVar) && !(← whnf (← inferType call)).isForall)
    let isAlone := calls.countP (·.getAppFn == call.getAppFn) == 1
    return s!"fun_induction {← if isAlone then cite call.getAppFn.constName! else spell call}"
  let derivations ← (← hypotheses).filterM fun h => return (← inductiveOf h.type).any fun info => info.isRec && info.name != ``Nat.le
  let recursive ← vars.filterM fun x => return (← inductiveOf (← inferType x)).any (·.isRec)
  let byValue ← (derivations.map (·.toExpr) ++ recursive.take 3).mapM fun x => do
    let type ← instantiateMVars (← inferType x)
    let others ← (← locals).filterM fun d => pure (d.toExpr != x && !type.containsFVar d.fvarId && claims.any (·.containsFVar d.fvarId)) <&&> isData d.toExpr
    return s!"induction {← x.fvarId!.getUserName}" ++ if others.isEmpty then "" else s!" generalizing {spaced (others.map (·.userName))}"
  return byValue.take 1 ++ byFunction ++ byValue.drop 1

def guesses (target : Expr) : MetaM (Array String) := do
  let env ← getEnv
  let mut found := #[]
  if let some (_, a, b) := target.eq? then
    if a.isApp && a.getAppFn == b.getAppFn then found := found.push "congr 1"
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
          let values ← (← xs.toList.toArray.filterM isData).mapM fun x => do spell (← sample #[] (← inferType x) size)
          guard !values.isEmpty
          return " ".intercalate (values.toList.map fun v => if v.all Char.isAlphanum then v else s!"({v})")
        if let some values := values then found := found.push s!"have := {h.userName} {values}"
  return found

def view (r : Request) : IO Json := r.atGoal fun goal => do
  let isOwn ← r.isOwn
  let env ← getEnv
  let claims ← statements goal
  let target := claims[0]!
  let constants := distinct (claims.flatMap (·.getUsedConstants))
  let definitions ← (← reached isOwn claims).mapM fun name => do
    let isRecursive ← isRecursiveDefinition name
    return Definition.mk name (← cite name) (constants.contains name) isRecursive (isRecursive && (Structural.eqnInfoExt.find? env name).isNone) (← wrapsFold name)
  let branches (e : Expr) := (applications #[e]).any fun call => !call.hasLooseBVars && (call.isIte || call.isDIte || isMatcherAppCore env call)
  let mut splits := if branches target then #["split"] else #[]
  let vars ← scrutinised isOwn claims
  let mut cases := #[]
  for h in ← hypotheses do
    let type ← instantiateMVars h.type
    if branches type then splits := splits.push s!"split at {h.userName}"
    if (← inductiveOf type).any fun info => info.name == ``Or || isOwn info.name then cases := cases.push h.toExpr
  cases := cases ++ (← vars.filterM fun x => return (← inductiveOf (← inferType x)).any (·.name != ``Int))
  let width := (target.and?.map fun _ => conjuncts target).getD 0
  IO.setRandSeed 1
  return View.mk definitions constants (claims.any (·.hasFVar))
    (if width > 0 then #[s!"refine ⟨{", ".intercalate (List.replicate width "?_")}⟩"] else if target.isAppOf ``Iff then #["constructor"] else #[])
    splits (← (cases.take 3).mapM fun x => return s!"cases {← x.fvarId!.getUserName}") (← inductions isOwn claims vars) (← guesses target)
where conjuncts : Expr → Nat
  | .app (.app (.const ``And _) _) rest => conjuncts rest + 1
  | _ => 1

/-- Finds theorems of the libraries whose conclusion fits the goal, and says more than that two things are related. -/
def library (r : Request) : IO Json := r.atGoal fun goal => do
  let isOwn ← r.isOwn
  let target ← instantiateMVars (← goal.getType)
  let mut ranked := #[]
  for (name, side) in (← LibrarySearch.libSearchFindDecls target).take 150 do
    if isOwn name then continue
    let body := (← getConstInfo name).type.getForallBody
    let (conclusion, suffix) := match side with | .none => (body, "") | .mp => (body.appArg!, ".mp") | .mpr => (body.appFn!.appArg!, ".mpr")
    let detail := ((conclusion.getAppArgs.reverse.take 2).filter (·.isApp)).size
    if detail == 0 then continue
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
  ("step", step), ("state", state), ("forget", forget), ("verify", verify), ("survey", survey), ("usage", usage), ("view", view),
  ("library", library), ("refute", refute), ("screen", screen), ("generalise", generalise), ("functions", functions), ("lookalikes", lookalikes)]

end Proofmark
