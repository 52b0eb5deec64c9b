/-
Evaluates propositions on small values. What it finds only guides the search: a disproof still has to be proved.
-/
import ProofmarkTerms
import Lean.Meta.Eval

open Lean Elab Meta

namespace Proofmark

def pick [Inhabited α] (choices : Array α) : IO α := return choices[← IO.rand 0 (choices.size - 1)]!

/-- A random value of a type. The larger ones may hold one of the `notable` numbers. -/
partial def sample (notable : Array Nat) (type : Expr) (size : Nat) : MetaM Expr := do
  let type ← whnf type
  let number : MetaM Nat := do if size > 2 && !notable.isEmpty && (← IO.rand 0 2) == 0 then pick notable else IO.rand 0 (size + 1)
  let list (element : Expr) := do mkListLit element (← (List.range (← IO.rand 0 (min size 4))).mapM fun _ => sample notable element (size - 1))
  let letter : IO Char := pick (#['a', 'b', ' ', '0', 'A', '/', '.', '-'].take (2 * size + 1))
  match_expr type with
  | Nat => toExpr <$> number
  | Int => do return toExpr ((← pick #[1, 1, -1]) * Int.ofNat (← number))
  | Char => toExpr <$> letter
  | String => do return toExpr (String.ofList (← (List.range (← IO.rand 0 size)).mapM fun _ => letter))
  | List element => list element
  | Array element => do mkAppM ``List.toArray #[← list element]
  | _ =>
    if let some numeral ← observing? (do mkNumeral type (← number)) then return numeral
    let .const name levels := type.getAppFn | failure
    let info ← getConstInfoInduct name
    guard (info.numIndices == 0 && !info.ctors.isEmpty)
    let mut value := mkAppN (.const (← if size == 0 then pure info.ctors.head! else pick info.ctors.toArray) levels) type.getAppArgs
    repeat
      let .forallE _ field _ _ ← whnf (← inferType value) | break
      if ← isProp field then
        guard ((← withAtLeastTransparency .default (whnf (← mkDecide field))).isConstOf ``true)
        value := value.app (← mkDecideProof field)
      else value := value.app (← withIncRecDepth (sample notable field (if info.isRec then size - 1 else size)))
    return value

/-- Small values of a type, smallest first, as terms and as the compiled code holds them. -/
structure Pool where
  terms : Array Expr
  values : Array NonScalar
  deriving Inhabited

initialize pools : IO.Ref (Std.HashMap (Expr × Array Nat) Pool) ← IO.mkRef {}

unsafe def evaluate (α) (e : Expr) : MetaM α :=
  withOptions (·.set `compiler.extract_closed false) <| evalExprCore α e (fun _ => pure ()) .unsafe (checkMeta := false)

unsafe def poolOf (notable : Array Nat) (type : Expr) : MetaM Pool := do
  let type ← whnf type
  if let some known := (← pools.get)[(type, notable)]? then return known
  guard !type.hasFVar
  IO.setRandSeed 1
  let drawn ← (Array.range 72).filterMapM fun i => possibly (sample notable type (if i < 2 then 0 else i / 16 + 1))
  let terms := if type.isConstOf ``Nat then distinct ((Array.range 9 ++ notable).map toExpr) else distinct drawn
  guard !terms.isEmpty
  let pool := ⟨terms, (← evaluate (List NonScalar) (← mkListLit type terms.toList)).toArray⟩
  pools.modify (·.insert (type, notable) pool)
  return pool

/-- Compares values whose type has no decidable equality. -/
unsafe def areAlike (a b : NonScalar) : Bool := let both := ShareCommon.shareCommon' (a, b); ptrEq both.1 both.2

structure Translation where
  /-- The values over which inner quantifiers range. -/
  ranges : Array (Array NonScalar) := #[]
  /-- A false answer may be wrong. -/
  isRough := false
  /-- A part could not be evaluated, and was taken in the way that makes the whole true. -/
  isPartial := false

def untyped := mkConst ``NonScalar
def coerce (type e : Expr) : MetaM Expr := do mkAppOptM ``unsafeCast #[none, type, e]

/-- Makes a function recursive, whatever its parameters are. -/
unsafe def tie (step : NonScalar → NonScalar → NonScalar) : NonScalar → NonScalar := fun a => step (unsafeCast (tie step)) a

structure Scope where
  notable : Array Nat
  /-- Variables that stand for `Translation.ranges`, `areAlike` and `tie`, which the project does not have. -/
  (ranges alike tie : Expr)
  /-- The recursive predicates that are being translated, with their polarity and the variable for their `Bool` form. -/
  predicates : List ((Expr × Bool) × Expr) := []
  quantifiers := 0

/-- A `Bool` for a proposition. -/
unsafe def translate (scope : Scope) (isPositive : Bool) (p : Expr) : StateT Translation MetaM Expr := do
  let p ← whnfCore p
  let go := translate scope
  let unknown : StateT Translation MetaM Expr := modifyGet fun s => (toExpr isPositive, { s with isPartial := true })
  let over (isAll : Bool) (type body : Expr) : StateT Translation MetaM Expr := do
    let some pool ← possibly (poolOf scope.notable type) | unknown
    let range := pool.values.take (match scope.quantifiers with | 0 => 24 | 1 => 6 | _ => 3)
    let number ← modifyGet fun s => (s.ranges.size, { s with ranges := s.ranges.push range, isRough := s.isRough || isAll != isPositive })
    withLocalDeclD `x type fun x => do
      let values ← coerce (← mkAppM ``List #[type]) (scope.ranges.app (toExpr number))
      let test ← translate { scope with quantifiers := scope.quantifiers + 1 } isPositive (body.beta #[x])
      mkAppM (if isAll then ``List.all else ``List.any) #[values, ← mkLambdaFVars #[x] test]
  if let some (.some decidable) ← possibly (trySynthInstance (mkApp (mkConst ``Decidable) p)) then return mkApp2 (mkConst ``Decidable.decide) p decidable
  if let .forallE name type body info := p then
    if let .forallE _ guard rest _ := body then
      if guard.isAppOfArity ``Membership.mem 5 && guard.appArg! == .bvar 0 && (guard.getArg! 1).isAppOf ``List && !(guard.getArg! 3).hasLooseBVars && !rest.hasLooseBVar 0 then
        return ← withLocalDeclD name type fun x => do
          mkAppM ``List.all #[guard.getArg! 3, ← mkLambdaFVars #[x] (← go isPositive (rest.instantiate #[x, x]))]
    unless ← isProp type do return ← over true type (.lam name type body info)
    return mkApp2 (mkConst ``or) (.app (mkConst ``not) (← go (!isPositive) type)) (← go isPositive (body.instantiate1 (.app (mkConst ``lcProof) type)))
  match_expr p with
  | And a b => return mkApp2 (mkConst ``and) (← go isPositive a) (← go isPositive b)
  | Or a b => return mkApp2 (mkConst ``or) (← go isPositive a) (← go isPositive b)
  | Iff a b => go isPositive (mkAnd (← mkArrow a b) (← mkArrow b a))
  | Exists type body => over false type body
  | ite _ c _ a b => go isPositive (mkAnd (← mkArrow c a) (← mkArrow (mkNot c) b))
  | Eq _ a b => if ← isData a then return mkApp2 scope.alike (← coerce untyped a) (← coerce untyped b) else unknown
  | _ =>
    if let some m ← matchMatcherApp? p then
      let motive ← lambdaTelescope m.motive fun xs _ => mkLambdaFVars xs (mkConst ``Bool)
      let alts ← m.alts.mapM fun alt => lambdaTelescope alt fun xs body => do mkLambdaFVars xs (← go isPositive body)
      return { m with motive, alts }.toExpr
    let head@(.const name levels) := p.getAppFn | unknown
    unless ← isRecursiveDefinition name do return ← (← unfoldDefinition? p).elim unknown (go isPositive)
    if let some self := scope.predicates.lookup (head, isPositive) then return mkAppN self p.getAppArgs
    let some equation ← getUnfoldEqnFor? name | unknown
    forallTelescope (← inferType (.const equation levels)) fun xs claim => do
      if xs.size != p.getAppNumArgs then return ← unknown
      let type ← mkForallFVars xs (mkConst ``Bool)
      withLocalDeclD `self type fun self => do
        let body ← translate { scope with predicates := ((head, isPositive), self) :: scope.predicates } isPositive claim.appArg!
        return mkAppN (← coerce type (scope.tie.app (← coerce untyped (← mkLambdaFVars (#[self] ++ xs) body)))) p.getAppArgs

structure Row where
  values : Array Expr
  truths : Array Bool
  deriving Inhabited

structure Table extends Translation where
  rows : Array Row

/-- Gives types the value `Nat`, and instances their own, so that only plain values stay variables. -/
partial def specialise (claims : Expr) (count : Nat) (vars : Array Expr) (k : Array Expr → Expr → MetaM α) : MetaM α := do
  let (count + 1, .lam name type body info) := (count, claims) | k vars claims
  if (← whnf type).isSort then return ← specialise (body.instantiate1 (mkConst ``Nat)) count vars k
  if (← isClass? type).isSome then return ← specialise (body.instantiate1 (← synthInstance type)) count vars k
  if ← isProp type then return ← specialise (body.instantiate1 (.app (mkConst ``lcProof) type)) count vars k
  withLocalDecl name info type fun x => specialise (body.instantiate1 x) count (vars.push x) k

/-- Evaluates claims, of which the first few are premises, for up to `most` values of the variables. -/
unsafe def tabulate (notable : Array Nat) (vars claims : Array Expr) (premises := 0) (most := 400) : MetaM Table := do
  let packed ← instantiateMVars (← mkLambdaFVars vars (← mkListLit (.sort .zero) claims.toList) (generalizeNondepLet := true))
  let levels := (collectLevelParams {} packed).params.toList
  let packed := (packed.instantiateLevelParams levels (levels.map fun _ => .zero)).replaceLevel fun l => if l.isMVar then some .zero else none
  withLCtx {} #[] <| specialise packed vars.size #[] fun vars packed => do
  let chosen ← vars.mapM fun x => do poolOf notable (← inferType x)
  withLocalDeclD `ranges (← mkArrow (mkConst ``Nat) untyped) fun ranges => do
  withLocalDeclD `alike (← mkArrowN #[untyped, untyped] (mkConst ``Bool)) fun alike => do
  withLocalDeclD `tie (← mkArrow untyped untyped) fun tie => do
  let claims := (packed.listLit?.map (·.2)).getD []
  let (tests, translation) ← (claims.mapIdxM fun i => translate { notable, ranges, alike, tie } (i ≥ premises)).run {}
  let code ← evaluate ((Nat → List NonScalar) → (NonScalar → NonScalar → Bool) → NonScalar → NonScalar)
    (← mkLambdaFVars (#[ranges, alike, tie] ++ vars) (← mkListLit (mkConst ``Bool) tests))
  let lists := translation.ranges.map (·.toList)
  let code := code (lists[·]!) areAlike (unsafeCast Proofmark.tie)
  let stop := (← IO.getNumHeartbeats) + 5000 * most
  let (all, sizes) := (chosen.foldl (· * ·.terms.size) 1, chosen.map (·.terms.size))
  let mut (rows, seed) := (#[], 1)
  for i in [0:min most all] do
    let mut (result, values, rest) := (code, #[], i)
    for pool in chosen, size in sizes do
      seed := (seed * 48271) % 2147483647
      -- Early rows draw from the smallest values, so that the first counterexample is a small one.
      let index := if all ≤ most then rest % size else seed / 7 % min size (2 + i * 4 * size / most)
      (result, values, rest) := ((unsafeCast result : NonScalar → NonScalar) pool.values[index]!, values.push pool.terms[index]!, rest / size)
    rows := rows.push ⟨values, (unsafeCast result : List Bool).toArray⟩
    if (← IO.getNumHeartbeats) > stop then break
  return { translation with rows }

/-- The numbers near those that the code mentions. Large ones would make loops and lists too long. -/
def notableIn (isOwn : Name → Bool) (terms : Array Expr) : MetaM (Array Nat) := do
  let found := ((← numerals isOwn terms).filter fun n => 5 < n && n ≤ 1100).take 5
  return (distinct (found.flatMap fun n => #[n - 1, n, n + 1])).qsort (· < ·)

structure Refutation where
  /-- For a reader, such as `n = 9`. -/
  Values : String
  /-- The false instance of a hypothesis `holds` that states the claim, with `?_` for the proofs of its premises. -/
  Instance : String
  IsRough : Bool
  deriving ToJson

/-- Walks into quantifiers and conjunctions. `use` spells the path so far, given the values of the variables. -/
unsafe def refuteClaim (notable : Array Nat) (most : Nat) (claim : Expr) (binders : Array Expr) (use : (Expr → String) → String) : MetaM (Option Refutation) := do
  let opened ← whnfCore claim
  if let .forallE name type body info := opened then
    return ← withLocalDecl name info type fun x => refuteClaim notable most (body.instantiate1 x) (binders.push x) fun text => s!"{use text} {text x}"
  if let some (a, b) := opened.and? then
    return ← [(a, 1), (b, 2)].findSomeM? fun (part, i) => refuteClaim notable most part binders fun text => s!"({use text}).{i}"
  if let some name := opened.getAppFn.constName? then
    if (← isUnfoldable name) && !(← isRecursiveDefinition name) && name != ``Not && name != ``Ne then
      if let some unfolded ← unfoldDefinition? opened then return ← refuteClaim notable most unfolded binders use
  let proofs ← binders.filterM fun x => return (← isProof x) && (← isClass? (← inferType x)).isNone
  let vars := binders.filter (!proofs.contains ·)
  let some table ← possibly do tabulate notable vars #[← mkForallFVars proofs opened] (most := most) | return none
  let some row := table.rows.find? (!·.truths[0]!) | return none
  let named ← ((← vars.filterM isData).zip row.values).mapM fun (x, value) => return (x, (← x.fvarId!.getUserName).eraseMacroScopes, ← spell value)
  let text (x : Expr) := (named.find? (·.1 == x)).elim (if proofs.contains x then "?_" else "_") fun (_, _, value) =>
    if value.all Char.isAlphanum || value.startsWith "[" then value else s!"({value})"
  return some ⟨", ".intercalate (named.toList.map fun (_, name, value) => s!"{name} = {value}"), use text, table.isRough⟩

unsafe def refute (r : Request) : IO Json := r.atGoal fun goal => do
  let target ← unwrapped (← r.isOwn) (← statements goal)[0]!
  let claim ← instantiateMVars (← mkForallFVars ((← locals).map (·.toExpr)) target)
  let notable ← if ← r.get Bool "Thorough" then notableIn (← r.isOwn) #[claim] else pure #[]
  withLCtx {} #[] <| refuteClaim notable (if ← r.get Bool "Thorough" then 1500 else 300) claim #[] fun _ => "@holds"

/-- Says which of some claims, under the same binders, held for all the values tried. -/
unsafe def screen (r : Request) : IO Json := r.atGoal fun _ => withLCtx {} #[] do
  let texts ← r.get (Array String) "Claims"
  forallTelescope (← readStatement s!"∀ {← r.get String "Binders"}, True") fun vars _ => do
    -- A fold's step is slow to elaborate, so the claims share it.
    let shared ← r.get String "Shared"
    let term ← elaborating (readTerm (if shared.isEmpty then "()" else shared) none)
    let claims ← withLocalDeclD `shared (← inferType term) fun x => texts.filterMapM fun text => possibly do
      let claim ← elaborating (readTerm (if shared.isEmpty then text else text.replace shared "shared") (some (.sort .zero)))
      return (text, claim.replaceFVar x term)
    let table ← tabulate (← notableIn (← r.isOwn) (claims.map (·.2))) vars (claims.map (·.2))
    return claims.zipIdx.filterMap fun ((text, _), i) => if !table.isPartial && table.rows.all (·.truths[i]!) then some text else none

end Proofmark
