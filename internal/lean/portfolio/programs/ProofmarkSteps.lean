/-
Takes a proof one tactic further, and checks a whole one. The search that chooses the tactics is in Go.
-/
import ProofmarkTerms
import Lean.Meta.Tactic.Grind.Attr

open Lean Elab Meta

namespace Proofmark

structure Goal where
  Spot : Nat
  Text : String
  /-- Is the same for targets that differ only in the names of bound variables. -/
  Key : String
  /-- The names that `rename_i` has to give, for later tactics to reach every local. -/
  Names : Array Name
  /-- A tactic that only tidies, and loses nothing. -/
  Tidy : String
  deriving ToJson

partial def binderNames : Expr → MetaM (Array Name)
  | .forallE name type body _ => do
    let name := if ← isProp type then (if name.hasMacroScopes then `h else name) else name
    withLocalDeclD name type fun x => return #[name] ++ (← binderNames (body.instantiate1 x))
  | .mdata _ e => binderNames e
  | e => return if e.isAppOf ``Not then #[`h] else #[]

def conjuncts : Expr → Nat
  | .app (.app (.const ``And _) _) rest => conjuncts rest + 1
  | _ => 1

def tidying (goal : MVarId) : MetaM String := do
  let target := (← instantiateMVars (← goal.getType)).cleanupAnnotations
  let wishes ← binderNames target
  unless wishes.isEmpty do return s!"intro {spaced (← freshNames wishes)}"
  if target.isLet then return "dsimp only"
  if let some (type, _, _) := target.eq? then
    let wishes ← forallTelescopeReducing type fun xs _ => xs.mapM (·.fvarId!.getUserName)
    unless wishes.isEmpty do return s!"funext {spaced (← freshNames wishes)}"
  for h in ← hypotheses do
    let parts ← match_expr (← instantiateMVars h.type) with
      | And _ rest => pure (Array.replicate (conjuncts rest + 1) `h)
      | Exists _ body => pure #[if body.isLambda then body.bindingName! else `x, `h]
      | _ => continue
    return s!"obtain ⟨{", ".intercalate ((← freshNames parts).toList.map toString)}⟩ := {h.userName}"
  return ""

def Request.keep (r : Request) (c : ContextInfo) (goal : MVarId) : MetaM Goal := do
  let (goal, names) ← goal.withContext do
    let context ← getLCtx
    let hidden := (← locals).filter fun d => d.userName.hasMacroScopes || (context.findFromUserName? d.userName).any (·.fvarId != d.fvarId)
    let names ← freshNames (← hidden.mapM fun d => return if (← isProp d.type) && !(toString d.userName.eraseMacroScopes).contains "ih" then `h else d.userName)
    if names.isEmpty then return (goal, names)
    return ((← runTactics goal s!"rename_i {spaced names}").headD goal, names)
  goal.withContext do
    -- Goals are solved apart from each other, so they must share no unknown.
    if (← statements goal).any (·.hasExprMVar) || !(← isProp (← goal.getType)) then throwError "a goal has an unknown in it"
    let spot : Spot := ⟨{ c with env := ← getEnv, mctx := ← getMCtx, ngen := (← getNGen).mkChild.1 }, goal⟩
    setNGen (← getNGen).mkChild.2
    let number ← r.session.modifyGet fun s => (s.spots.size, { s with spots := s.spots.push spot })
    return ⟨number, ← showGoal goal, toString (hash (← instantiateMVars (← goal.getType))), names, ← tidying goal⟩

/-- Lemmas that were proved since the file was loaded are known by their statements only. -/
def Request.withLemmas (r : Request) : IO Spot := do
  let spot ← r.spot
  let missing := (← r.get (Array (Name × String)) "Lemmas").filter (!spot.context.env.contains ·.1)
  if missing.isEmpty then return spot
  let env ← r.run spot.context do
    for (name, statement) in missing do
      let type ← readStatement statement
      addDecl (.axiomDecl { name, levelParams := (collectLevelParams {} type).params.toList, type, isUnsafe := false })
    getEnv
  let spot := { spot with context.env := env }
  let number ← r.get Nat "Spot"
  r.session.modify fun s => { s with spots := s.spots.set! number spot }
  return spot

def step (r : Request) : IO Json := do
  let spot ← r.withLemmas
  r.run spot.context do
    let goals ← runTactics spot.goal (← r.get String "Tactics")
    toJson <$> goals.mapM (r.keep spot.context)

/-- Makes a goal of a statement, where the request's goal is but with none of its locals. -/
def state (r : Request) : IO Json := do
  let spot ← r.spot
  r.run spot.context do
    let goal ← mkFreshExprSyntheticOpaqueMVar (← readStatement (← r.get String "Tactics"))
    return toJson [← r.keep spot.context goal.mvarId!]

/-- Frees the goals that are not the file's holes. -/
def forget (r : Request) : IO Json := do
  let holes ← r.get Nat "Holes"
  r.session.modify fun s => { s with spots := s.spots.take holes }
  return .null

/-- The axioms under some terms, where the theorems in `proved` count as axioms. -/
partial def footing (isOwn : Name → Bool) (proved : Array Name) (terms : Array Expr) : MetaM (Array Name) := do
  let rec visit (name : Name) : StateT (NameSet × Array Name) MetaM Unit := do
    if (← get).1.contains name then return
    modify fun (seen, found) => (seen.insert name, found)
    let info ← getConstInfo name
    let isLeaf := proved.contains (privateToUserName name) || info matches .axiomInfo _
    if !isLeaf && isOwn name then return ← info.getUsedConstantsAsSet.toArray.forM visit
    let axioms ← if isLeaf then pure #[privateToUserName name] else collectAxioms name
    modify fun (seen, found) => (seen, found ++ axioms)
  return distinct (← ((terms.flatMap (·.getUsedConstants)).forM visit).run ({}, #[])).2.2

def Request.footing (r : Request) (terms : Array Expr) : MetaM (Array Name) := do
  Proofmark.footing (← r.isOwn) (← r.names "Proved") (← terms.mapM instantiateMVars)

/-- Runs a whole script, has the kernel check it, and says what it rests on. -/
def verify (r : Request) : IO Json := do
  discard r.withLemmas
  r.atGoal fun goal => do
    unless (← runTactics goal (← r.get String "Tactics")).isEmpty do throwError "goals are left"
    discard (axiomsOfProof goal)
    r.footing #[.mvar goal]

structure Theorem where
  Name : Name
  Cite : String
  /-- The definitions that its statement reaches. -/
  About : Array Lean.Name
  /-- What to unfold, if the statement is no more than a name for a claim. -/
  Wrappers : Array String
  deriving ToJson

/-- The theorems that are known to rest on no sorry, with the definitions that each reaches. -/
initialize soundTheorems : IO.Ref (NameMap (Array Name)) ← IO.mkRef {}

def Request.describeTheorem (r : Request) (isOwn : Name → Bool) (proved : Array Name) (name : Name) : MetaM (Option Theorem) := do
  let .thmInfo info ← getConstInfo name | return none
  unless (← soundTheorems.get).contains name do
    if info.value.hasSorry && !proved.contains (privateToUserName name) then return none
    if (← findDeclarationRangesCore? name).isNone || (← r.footing #[.const name []]).contains ``sorryAx then return none
    let about ← reached isOwn #[← unwrapped isOwn info.type]
    soundTheorems.modify (·.insert name about)
  return some ⟨privateToUserName name, ← cite name, (← soundTheorems.get).getD name #[], ← (← wrappers isOwn info.type).mapM cite⟩

/-- Says whether a hole can close at all, and which of the project's theorems it can cite. -/
def survey (r : Request) : IO Json := r.atGoal fun goal => do
  let isOwn ← r.isOwn
  let env ← getEnv
  let target := (← instantiateMVars (← goal.getType)).cleanupAnnotations
  let proved ← r.names "Proved"
  let imported := (env.header.modules.zip env.header.moduleData).flatMap fun (_, data) =>
    if data.constNames[0]?.any isOwn then data.constNames.filter (!isPrivateName ·) else #[]
  let names := imported ++ (env.constants.map₂.toArray.map (·.1)).qsort Name.lt
  let theorems ← names.filterMapM (r.describeTheorem isOwn proved)
  let rules ← getSimpTheorems
  let patterns := (Grind.grindExt.getState env).ematch
  let unproved (isRule : Name → Bool) : MetaM (Array String) := do
    (← (names.filter isRule).filterM fun name => return (← r.footing #[.const name []]).contains ``sorryAx).mapM cite
  return Json.mkObj [
    ("IsBlocked", toJson (!(← isProp target) || (← r.footing (← statements goal)).contains ``sorryAx)),
    ("InNamespace", toJson !(← getCurrNamespace).isAnonymous), ("Theorems", toJson theorems),
    ("About", toJson (← reached isOwn (← (← statements goal).mapM (unwrapped isOwn)))),
    ("UnprovedRules", toJson (← unproved (rules.isLemma <| .decl ·))), ("UnprovedPatterns", toJson (← unproved (patterns.contains <| .decl ·))),
    ("Wrappers", toJson (← (← wrappers isOwn target).mapM cite))]

/-- Says how a lemma may be handed to `simp` and `grind`. It fails if the lemma means nothing here. -/
def usage (r : Request) : IO Json := do
  discard r.withLemmas
  r.atGoal fun _ => withLCtx {} #[] do
    let text ← r.get String "Cite"
    let type := (← getConstInfo (← realizeGlobalConstNoOverloadCore text.toName)).type
    let accepts (tactic : String) := Option.isSome <$> possibly do runTactics (← mkFreshExprSyntheticOpaqueMVar (mkConst ``True)).mvarId! tactic
    let loops ← withoutModifyingState do
      let (unknowns, _, claim) ← forallMetaTelescope type
      let some (left, _) := claim.eq?.map (·.2) <|> claim.iff? | return false
      if left.getAppFn.isMVar then return true
      forallTelescope type fun _ claim => (applications #[claim.appArg!]).anyM fun part =>
        withoutModifyingState <| withReducible <| pure (!part.hasLooseBVars && !unknowns.isEmpty) <&&> isDefEq left part
    let forGrind ← ["", "← ", "→ ", "=_ "].findM? fun mark => accepts s!"grind [{mark}{text}]"
    return Json.mkObj [("Simp", toJson (if loops then "" else text)), ("Grind", toJson (forGrind.elim "" (· ++ text)))]

def knows (r : Request) : IO Json := r.atGoal fun _ => do return (← getConstInfo (← r.get Name "Name")).name

end Proofmark
