/-
A warm Lean: it elaborates one file, and then answers requests about it, one line of JSON for each.
Goals are kept with their whole state, so any number of tactics can be tried on one.
-/
import Lean.Elab.Frontend
import Lean.Elab.Tactic.Meta
import Lean.Meta.Closure
import Lean.Util.CollectAxioms

open Lean Elab Meta

namespace Proofmark

/-- A goal, with all that is needed to go on from it. -/
structure Spot where
  context : ContextInfo
  goal : MVarId

structure Session where
  /-- The imports are read once, since their memory is never given back. -/
  imported : Option (Array Import × Bool × Environment) := none
  /-- The end of the loaded file. -/
  last : Option ContextInfo := none
  trees : Array InfoTree := #[]
  /-- The file's holes come first. -/
  spots : Array Spot := #[]

structure Request where
  body : Json
  session : IO.Ref Session
  /-- Is set when the request's time is over. -/
  cancel : IO.CancelToken

def Request.get (r : Request) (α) [FromJson α] (key : String) : IO α := IO.ofExcept (r.body.getObjValAs? α key)

/-- Never fails, so an odd name costs no other its place. A module's name comes without its quotes. -/
def readName (text : String) : Name :=
  if text.toName.isAnonymous then (text.splitOn ".").foldl .str .anonymous else text.toName

def Request.names (r : Request) (key : String) : IO (Array Name) := return (← r.get (Array String) key).map readName

def Request.spot (r : Request) : IO Spot := do
  let some spot := (← r.session.get).spots[← r.get Nat "Spot"]? | throw (.userError "there is no such hole")
  return spot

def Request.last (r : Request) : IO ContextInfo := do
  let some last := (← r.session.get).last | throw (.userError "no file is loaded")
  return last

/-- Every failure, a spent limit included, becomes an `IO.Error` with Lean's own words. -/
def Request.run (r : Request) (c : ContextInfo) (action : MetaM α) : IO α := do
  let limit := (r.body.getObjValAs? Nat "Heartbeats").toOption.getD (maxHeartbeats.get c.options)
  let context : Core.Context := {
    fileName := "<attempt>", fileMap := c.fileMap, options := c.options, currNamespace := c.currNamespace, openDecls := c.openDecls
    maxRecDepth := maxRecDepth.get c.options, maxHeartbeats := limit * 1000, initHeartbeats := ← IO.getNumHeartbeats, cancelTk? := r.cancel }
  match ← ((action.run' {} { mctx := c.mctx }).run' context { env := c.env, ngen := c.ngen }).toBaseIO with
  | .ok result => return result
  | .error e =>
    if e.isInterrupt then throw (.userError "it ran out of time")
    -- To print why `grind` failed can cost more than the attempt.
    throw (.userError (← if (r.body.getObjVal? "IsTerse").isOk then pure "it failed" else e.toMessageData.toString))

def showGoal (goal : MVarId) : MetaM String := return toString (← ppGoal goal)

def failOnLoggedError : MetaM Unit := do
  if let some message := (← Core.getMessageLog).toList.find? (·.severity == .error) then throwError message.data

def parseWith (parser : Parser.ParserFn) (text : String) : MetaM Syntax := do
  let input := Parser.mkInputContext text "<attempt>"
  let module := { env := ← getEnv, options := ← getOptions, currNamespace := ← getCurrNamespace, openDecls := ← getOpenDecls }
  let s := (Parser.andthenFn Parser.whitespace parser).run input module (Parser.getTokenTable module.env) (Parser.mkParserState text)
  if s.allErrors.isEmpty && input.atEnd s.pos then return s.stxStack.back
  throwError (if s.allErrors.isEmpty then s.mkError "end of input" else s).toErrorMsg input

def runTactics (goal : MVarId) (text : String) : MetaM (List MVarId) := do
  let tactics ← parseWith Parser.Tactic.tacticSeq.fn text
  let run := Term.withSynthesize <| Tactic.run goal <| Tactic.withoutRecover (Tactic.evalTactic tactics)
  let goals ← run.run' { declName? := `attempt, errToSorry := false }
  failOnLoggedError
  return goals

/-- Has the kernel check a goal's proof, and returns the axioms under it. -/
def axiomsOfProof (goal : MVarId) : MetaM (Array Name) := goal.withContext do
  let proof ← instantiateMVars (.mvar goal)
  let type ← instantiateMVars (← goal.getType)
  if proof.hasExprMVar then throwError "the proof leaves a placeholder unfilled"
  let locals ← getLCtx
  if proof.hasAnyFVar fun id => (locals.find? id).any (·.isAuxDecl) then
    throwError "the proof calls the declaration that it is part of, and only a build can tell whether that terminates"
  if ← isProp type then discard <| mkAuxTheorem type proof (zetaDelta := true) else check proof
  failOnLoggedError
  (proof.getUsedConstants ++ type.getUsedConstants).flatMapM collectAxioms

def attempt (r : Request) : IO Json := do
  let spot ← r.spot
  r.run spot.context do
    let goals ← runTactics spot.goal (← r.get String "Tactics")
    let axioms ← if goals.isEmpty then axiomsOfProof spot.goal else pure #[]
    return .mkObj [("Goals", toJson (← goals.mapM showGoal)), ("Axioms", toJson axioms)]

def isSorry (stx : Syntax) : Bool :=
  [``Parser.Term.sorry, ``Parser.Tactic.tacticSorry, ``Parser.Tactic.tacticAdmit].contains stx.getKind && stx.getHeadInfo matches .original ..

def Request.spotOf (r : Request) (c : ContextInfo) : Info → IO (Option Spot)
  | .ofTacticInfo info => return info.goalsBefore.head?.map (⟨{ c with mctx := info.mctxBefore }, ·⟩)
  | .ofTermInfo info => r.run c <| withLCtx info.lctx #[] <| withLocalInstances (info.lctx.decls.toList.filterMap id) do
    let goal ← mkFreshExprSyntheticOpaqueMVar (← instantiateMVars (← info.expectedType?.getDM (inferType info.expr)))
    return some ⟨{ c with mctx := ← getMCtx, ngen := ← getNGen }, goal.mvarId!⟩
  | _ => return none

partial def infos (outer : Option ContextInfo) (found : Array (ContextInfo × Info)) : InfoTree → Array (ContextInfo × Info)
  | .context inner tree => infos (inner.mergeIntoOuter? outer) found tree
  | .node info children => children.foldl (infos (info.updateContext? outer)) (outer.elim found fun c => found.push (c, info))
  | .hole _ => found

/-- Lean records a goal with the environment after its command, where a theorem is already a rule for its own proof. -/
def Request.withoutOwnRules (r : Request) (before : Environment) (spot : Spot) : IO Spot := r.run spot.context do
  for (name, info) in (← getEnv).constants.map₂ do
    if info matches .thmInfo _ && !before.contains name then
      for rules in [`simp, `grind] do
        try Attribute.erase name rules catch _ => pure ()
  return { spot with context.env := ← getEnv }

def Request.sorries (r : Request) : IO (Array (Info × Spot)) := do
  let written := ((← r.session.get).trees.foldl (infos none) #[]).filter (isSorry ·.2.stx)
  let mut found : Array (Info × Spot) := #[]
  for (c, info) in written do
    let some spot ← r.spotOf c info | continue
    -- One sorry after `<;>` stands for several goals, but Lean also records a single one more than once.
    let isSame := fun (other, known) => other.stx.getPos? == info.stx.getPos? && (known.goal == spot.goal || info matches .ofTermInfo _)
    unless found.any isSame do found := found.push (info, spot)
  return found.insertionSort fun a b => a.1.stx.getPos?.getD 0 < b.1.stx.getPos?.getD 0

def describeHole (r : Request) (info : Info) (spot : Spot) : IO Json := do
  let start := spot.context.fileMap.toPosition (info.stx.getPos?.getD 0)
  let stop := spot.context.fileMap.toPosition (info.stx.getTailPos?.getD 0)
  return .mkObj [
    ("Declaration", toJson (spot.context.parentDecl?.elim "" (toString <| privateToUserName ·))), ("IsTactic", toJson (info matches .ofTacticInfo _)),
    ("Line", toJson start.line), ("Column", toJson start.column), ("EndLine", toJson stop.line), ("EndColumn", toJson stop.column),
    ("IsCode", toJson (← r.run spot.context <| spot.goal.withContext do return !(← isProp (← spot.goal.getType)))),
    ("Goal", toJson (← r.run spot.context (showGoal spot.goal)))]

unsafe def importOnce (r : Request) (header : HeaderSyntax) (options : Options) (input : Parser.InputContext) : IO (Environment × MessageLog) := do
  if let some (imports, isModule, env) := (← r.session.get).imported then
    if imports == header.imports && isModule == header.isModule then return (env, {})
  enableInitializersExecution
  let (env, messages) ← processHeader header options {} input (trustLevel := 1024) (leakEnv := true)
  unless messages.hasErrors do r.session.modify ({ · with imported := some (header.imports, header.isModule, env) })
  return (env, messages)

unsafe def load (r : Request) : IO Json := do
  let input := Parser.mkInputContext (← r.get String "Source") (← r.get String "File")
  let (header, position, headerMessages) ← Parser.parseHeader input
  let (env, importMessages) ← importOnce r header {} input
  let env := env.setMainModule (readName (← r.get String "Module"))
  let given := (← r.get (Array (String × String)) "Options").foldl (fun (all : Options) (name, value) => all.set name.toName value) {}
  -- Lean would otherwise check proofs in the background, and report their errors later.
  let options := Elab.async.set (← Language.Lean.reparseOptions given) false
  let start := Command.mkState env {} options
  let state ← if importMessages.hasErrors then pure start else (·.commandState) <$> IO.processCommands input position start
  let last : ContextInfo := { env := state.env, fileMap := input.fileMap, options, ngen := { namePrefix := `session } }
  r.session.modify ({ · with last, trees := state.infoState.trees.toArray })
  let sorries ← r.sorries
  let commands := state.infoState.trees.toArray.filterMap fun
    | .context (.commandCtx after) (.node info _) => info.stx.getTailPos?.map (·, after.env)
    | _ => none
  let spots ← sorries.mapM fun (info, spot) =>
    r.withoutOwnRules ((commands.findRev? (·.1 ≤ info.stx.getPos?.getD 0)).elim env (·.2)) spot
  r.session.modify ({ · with spots })
  let messages ← (headerMessages ++ importMessages ++ state.messages).toArray.filter (!·.isSilent) |>.mapM (·.toJson)
  return .mkObj [("Messages", toJson messages), ("Holes", toJson (← sorries.mapM fun (info, spot) => describeHole r info spot))]

def goalsAt (r : Request) : IO Json := do
  let text := (← r.last).fileMap
  let position := text.ofPosition ⟨← r.get Nat "Line", ← r.get Nat "Column"⟩
  let sorries := (← r.sorries).filter fun (info, _) => info.stx.getRange?.any (·.contains position)
  unless sorries.isEmpty do return toJson (← sorries.mapM fun (_, spot) => r.run spot.context (showGoal spot.goal))
  let found := (← r.session.get).trees.toList.flatMap (·.goalsAt? text position)
  if found.isEmpty then throw (.userError "there is no tactic and no sorry at that position")
  toJson <$> found.flatMapM fun { ctxInfo, tacticInfo := info, useAfter, .. } =>
    let (mctx, goals) := if useAfter then (info.mctxAfter, info.goalsAfter) else (info.mctxBefore, info.goalsBefore)
    r.run { ctxInfo with mctx } (goals.mapM showGoal)

def moduleOf (env : Environment) (name : Name) : Name :=
  (env.getModuleIdxFor? name).elim env.mainModule (env.header.modules[·.toNat]!.module)

def search (r : Request) : IO Json := do
  let last ← r.last
  let words ← r.get (Array String) "Words"
  let project ← r.names "Project"
  let has (name : Name) (word : String) := (name.toString (escape := false)).toLower.contains word
  -- Few constants occur in statements, so each is spelled only once.
  let mut wordsIn : Std.HashMap Name (Array String) := {}
  let mut found : Array (Nat × Name) := #[]
  for (name, info) in last.env.constants do
    unless info matches .thmInfo _ do continue
    let module := moduleOf last.env name
    let shown := if module == last.env.mainModule then privateToUserName name else name
    if shown.isInternalDetail || isReservedName last.env name then continue
    let unnamed := words.filter (!has shown ·)
    let mut missing := unnamed
    for used in if missing.isEmpty then #[] else info.type.getUsedConstants do
      let present := match wordsIn[used]? with | some known => known | none => words.filter (has used)
      wordsIn := wordsIn.insert used present
      unless present.isEmpty do missing := missing.filter (!present.contains ·)
    if missing.isEmpty && !Linter.isDeprecated last.env name then
      let isOwn := module == last.env.mainModule || project.contains module
      found := found.push ((if isOwn then 0 else 1000000) + 1000 * unnamed.size + shown.toString.length, name)
  let best := (found.qsort fun a b => a.1 < b.1 || a.1 == b.1 && a.2.lt b.2).take (← r.get Nat "Most")
  r.run last <| toJson <$> best.mapM fun (_, name) => do
    return Json.mkObj [("Name", toJson (privateToUserName name)), ("Module", toJson (moduleOf last.env name)),
      ("Type", toJson (toString (← ppExpr (← getConstInfo name).type)))]

abbrev Handlers := List (String × (Request → IO Json))

partial def watch (alarm : IO.Ref (Option (Nat × IO.CancelToken))) : IO Unit := do
  repeat
    IO.sleep 50
    if let some (deadline, cancel) ← alarm.get then
      if (← IO.monoMsNow) > deadline then cancel.set

unsafe def serve (further : Handlers) : IO Unit := do
  initSearchPath (← findSysroot)
  let handlers : Handlers := [("load", load), ("try", attempt), ("goals", goalsAt), ("search", search)] ++ further
  -- The file's own code gets no part in the conversation.
  let input ← IO.setStdin (.ofBuffer (← IO.mkRef {}))
  let output ← IO.setStdout (← IO.getStderr)
  let session ← IO.mkRef {}
  let alarm ← IO.mkRef none
  discard <| IO.asTask (watch alarm) .dedicated
  repeat
    let .ok body := Json.parse (← input.getLine) | IO.Process.exit 0
    let r : Request := { body, session, cancel := ← IO.CancelToken.new }
    alarm.set (some ((← IO.monoMsNow) + (← r.get Nat "Milliseconds"), r.cancel))
    let some handle := handlers.lookup (← r.get String "Verb") | IO.Process.exit 1
    let before ← IO.getNumHeartbeats
    let answer := match ← (handle r).toBaseIO with
      | .ok result => ("Result", result)
      | .error e => ("Failure", toJson (toString e))
    output.putStrLn ("\nproofmark " ++ (Json.mkObj [answer, ("Heartbeats", toJson (((← IO.getNumHeartbeats) - before) / 1000))]).compress)
    output.flush

end Proofmark
