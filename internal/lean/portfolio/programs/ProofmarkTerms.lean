/-
What the portfolio's programs share: which definitions are the project's, and terms as text that reads back the same.
-/
import ProofmarkSession
import Lean.Elab.PreDefinition.Structural.Eqns
import Lean.Meta.RecExt

open Lean Elab Meta

namespace Proofmark

def Request.isOwn (r : Request) : MetaM (Name → Bool) := do
  let env ← getEnv
  let project ← r.names "Project"
  return fun name => env.contains name && (!env.isImportedConst name || project.contains (moduleOf env name))

/-- Runs an action in the context of the request's goal. -/
def Request.atGoal [ToJson α] (r : Request) (action : MVarId → MetaM α) : IO Json := do
  let spot ← r.spot
  r.run spot.context <| spot.goal.withContext <| toJson <$> action spot.goal

def locals : MetaM (Array LocalDecl) := return (← getLCtx).foldl (init := #[]) fun all d => if d.isImplementationDetail then all else all.push d

def hypotheses : MetaM (Array LocalDecl) := do (← locals).filterM (isProp ·.type)

/-- The target, and then the hypotheses. -/
def statements (goal : MVarId) : MetaM (Array Expr) := do
  (#[← goal.getType] ++ (← hypotheses).map (·.type)).mapM fun e => return (← instantiateMVars e).cleanupAnnotations

/-- Whether a term is a plain value: no proof, type, function or instance. -/
def isData (e : Expr) : MetaM Bool := do
  let type ← whnf (← inferType e)
  return !type.isSort && !type.isForall && !(← isProp type) && (← isClass? type).isNone

def isUnfoldable (name : Name) : MetaM Bool := do
  let .defnInfo info ← getConstInfo name | return false
  let env ← getEnv
  if (privateToUserName name).isInternalDetail || env.isProjectionFn name || isAuxRecursor env name || isNoConfusion env name then return false
  if name.getString! == "ctorIdx" || isAuxRecursor env name.getPrefix || (← isMatcher name) || (← isInstance name) || (← isInstance name.getPrefix) then return false
  forallTelescopeReducing info.type fun _ result => return result.isProp || !result.isSort && !(← isProp result)

/-- The project's definitions that some terms reach, each after those that it uses. -/
partial def reached (isOwn : Name → Bool) (terms : Array Expr) : MetaM (Array Name) := do
  let rec visit (name : Name) : StateT (NameSet × Array Name) MetaM Unit := do
    if !isOwn name || (← get).1.contains name then return
    modify fun (seen, order) => (seen.insert name, order)
    let .defnInfo info ← getConstInfo name | return
    info.value.getUsedConstants.forM visit
    if ← isUnfoldable name then modify fun (seen, order) => (seen, order.push name)
  return (← ((terms.flatMap (·.getUsedConstants)).forM visit).run ({}, #[])).2.2

/-- A claim such as `spec implementation` says nothing until both are unfolded. -/
def wrappers (isOwn : Name → Bool) (claim : Expr) : MetaM (Array Name) := do
  let parts := #[claim.getAppFn] ++ claim.getAppArgs
  if parts.size == 2 && parts.all (·.constName?.any isOwn) then (parts.map (·.constName!)).filterM isUnfoldable else return #[]

/-- Of a record of functions, this keeps only the fields that the claim uses. -/
def unwrapped (isOwn : Name → Bool) (claim : Expr) : MetaM Expr := do
  let names ← wrappers isOwn claim
  if names.isEmpty then return claim
  let context ← Simp.mkContext { instances := true } (simpTheorems := #[← names.foldlM (·.addDeclToUnfold ·) {}])
  return (← dsimp claim context).1

/-- The applications in some terms, with repeats, outermost first. Those of bound variables are included. -/
partial def applications (terms : Array Expr) : Array Expr := terms.foldl visit #[]
where visit (found : Array Expr) (e : Expr) : Array Expr :=
  if found.size > 2000 then found else match e with
  | .app .. => if e.isAppOf ``OfNat.ofNat then found.push e else e.getAppArgs.foldl visit (found.push e)
  | .lam _ a b _ | .forallE _ a b _ | .letE _ _ a b _ => visit (visit found a) b
  | .mdata _ a | .proj _ _ a => visit found a
  | _ => found

def distinct [BEq α] (all : Array α) : Array α := all.foldl (init := #[]) fun kept a => if kept.contains a then kept else kept.push a

def isFold (call : Expr) : Bool := call.isAppOfArity ``List.foldl 5 || call.isAppOfArity ``List.foldr 5

/-- Whether a definition is a fold in all but name. It is then treated as a recursive one. -/
def wrapsFold (name : Name) : MetaM Bool := do
  let .defnInfo info ← getConstInfo name | return false
  return info.value.getUsedConstants.any [``List.foldl, ``List.foldr].contains && !(← isRecursiveDefinition name) && !info.type.getForallBody.isProp

def hasCases (name : Name) : MetaM Bool := do
  let env ← getEnv
  return (← getConstInfo name).value!.getUsedConstants.any fun used => used == ``ite || used == ``dite || isMatcherCore env used

/-- The folds, and the calls of the project's recursive functions. -/
def recursiveCalls (isOwn : Name → Bool) (terms : Array Expr) : MetaM (Array Expr) :=
  distinct <$> (applications terms).filterM fun call => do
    let some name := call.getAppFn.constName? | return false
    return isFold call || isOwn name && ((← isRecursiveDefinition name) || (← wrapsFold name))

/-- The numerals in some terms and in the definitions that they reach. -/
def numerals (isOwn : Name → Bool) (terms : Array Expr) : MetaM (Array Nat) := do
  let bodies ← (← reached isOwn terms).mapM fun name => return (← getConstInfo name).value!
  return distinct ((terms ++ bodies).flatMap fun e => (applications #[e]).filterMap (·.nat?))

def cite (name : Name) : MetaM String := return toString (privateToUserName (← unresolveNameGlobalAvoidingLocals name))

/-- Gives each wish a name that no local, and no other wish, has. -/
def freshNames (wishes : Array Name) : MetaM (Array Name) := do
  let context ← getLCtx
  let tokens := Parser.getTokenTable (← getEnv)
  let mut names := #[]
  for wish in wishes do
    let stem := wish.eraseMacroScopes.toString
    let stem := if stem.all (fun c => isIdRest c) && !stem.startsWith "_" && (tokens.find? stem).isNone then stem else "x"
    let mut name := Name.mkSimple stem
    for i in [1:1000] do
      unless context.usesUserName name || names.contains name do break
      name := .mkSimple s!"{stem}{i}"
    names := names.push name
  return names

def spaced (names : Array Name) : String := " ".intercalate (names.toList.map toString)

def elaborating (action : TermElabM α) : MetaM α := action.run' { declName? := `attempt, errToSorry := false }

def readTerm (text : String) (type : Option Expr) : TermElabM Expr := do
  let e ← instantiateMVars (← Term.withSynthesize (Term.elabTermEnsuringType (← parseWith Parser.termParser.fn text) type))
  if e.hasExprMVar || e.hasSorry then throwError "the term is incomplete"
  return e

def readStatement (text : String) : MetaM Expr := elaborating do
  instantiateMVars (← Term.levelMVarToParam (← readTerm text (some (.sort .zero))))

/-- One line that means the same in any namespace. `precise` adds the types that Lean usually leaves out. -/
def spell (e : Expr) (precise := false) : MetaM String := do
  let levels := (collectLevelParams {} e).params.toList
  let e := e.instantiateLevelParams levels (← mkFreshLevelMVars levels.length)
  let settings := [(`pp.fullNames, true), (`pp.mvars, false), (`pp.deepTerms, true), (`pp.fieldNotation.generalized, !precise),
    (`pp.funBinderTypes, precise), (`pp.numericTypes, precise), (`pp.coercions.types, precise), (`pp.structureInstanceTypes, precise)]
  let text ← withOptions (settings.foldl (fun options (name, value) => options.set name value)) (ppExpr e)
  return " ".intercalate (((text.pretty 100000).splitOn "\n").map (·.trimAscii.toString))

def argument (e : Expr) : MetaM String := do
  let text ← spell e
  return if text.all isIdRest || e.listLit?.isSome then text else s!"({text})"

/-- Like `spell`, but fails unless the text reads back as the term. -/
def spellExactly (e : Expr) : MetaM String := [false, true].firstM fun precise => withoutModifyingState do
  let text ← spell e precise
  guard (← isDefEq (← elaborating (readTerm text none)) e)
  return text

/-- Gives up on an action that fails or runs too deep. -/
def possibly (action : MetaM α) : MetaM (Option α) := tryCatchRuntimeEx (some <$> action) fun _ => pure none

end Proofmark
