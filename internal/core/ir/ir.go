// Package ir is the small language that proofs are about: its syntax, a printed form, a validator, and
// a plain evaluator that defines what it means.
//
// Values are immutable and dynamically typed, and variables are local to a function. A front end writes
// a change in place as an assignment, once it has shown that no alias could see the difference.
//
// A run ends by returning, by raising, or by getting stuck. Stuck means "this language does not say":
// an operation on types that it does not list, or a variable with no value. A proof must show that it
// cannot happen, so leaving a case out is always sound.
package ir

import (
	"fmt"

	"proofmark/internal/core/value"
)

// Position is the place in a source that a node came from.
type Position struct {
	File string
	Line int
}

// Unsupported is the construct that keeps code from being proven.
type Unsupported struct {
	Construct string // a noun phrase, such as "a call of print"
	At        Position
}

func (u *Unsupported) Error() string {
	return fmt.Sprintf("%s (%s:%d)", u.Construct, u.At.File, u.At.Line)
}

// Function is a named body with parameters. Calls link functions directly, and may form cycles.
type Function struct {
	Name   string
	Params []Param
	Body   []Stmt // reaching its end returns None
	At     Position
	// FixedWidth says that its language's integers wrap. That changes no meaning, only how a proof goes about it.
	FixedWidth bool
}

// Param is a parameter. Only an entry function's need more than a name.
type Param struct {
	Name                        string
	Default                     *value.Value // immutable all the way down
	KeywordOnly, PositionalOnly bool
	// InPlace says that every assignment to the variable changes the caller's list, so its last value
	// is what the caller is left with. Only an entry function that nothing calls may have one.
	InPlace bool
}

// Class is an enum or a record, as one side defines it. The two sides' are matched by name.
type Class struct {
	Name    string
	Fields  []string      // of a record, in order; all are compared and all are set by the constructor
	Members []string      // of an enum that is no subclass of a plain type
	Values  []value.Value // of those members, all different
}

// Expr is an expression. Operands are evaluated from left to right.
type Expr interface{ isExpr() }

type (
	// Const is None, a Bool, Int, Float, Str or Enum, or a Tuple, List, Set, FrozenSet, Dict or Record of constants.
	Const struct{ Value value.Value }
	// Var reads a variable.
	Var struct {
		Name string
		At   Position
	}
	// Prim applies an operation; see ops.go.
	Prim struct {
		Op    Op
		Name  string // of the field, type or builtin, where the Op needs one
		Class *Class // for New, EnumValue and EnumName
		Args  []Expr
		At    Position
	}
	// Call passes one argument for each parameter.
	Call struct {
		Function *Function
		Args     []Expr
		At       Position
	}
	// Cond evaluates Then if Test is truthy, and otherwise Else.
	Cond struct{ Test, Then, Else Expr }
	// Block runs statements in the enclosing function's variables, and then evaluates Result.
	// They may raise, but never return, nor break or continue a loop outside the Block.
	Block struct {
		Body   []Stmt
		Result Expr
	}
)

// Stmt is a statement.
type Stmt interface{ isStmt() }

type (
	// Assign sets a variable.
	Assign struct {
		Name  string
		Value Expr
	}
	// If runs Then if Test is truthy, and otherwise Else.
	If struct {
		Test       Expr
		Then, Else []Stmt
	}
	// While runs Body for as long as Test is truthy.
	While struct {
		Test Expr
		Body []Stmt
		At   Position
	}
	// For evaluates Over once, then sets the variable to each of its Items and runs Body.
	For struct {
		Name string
		Over Expr
		Body []Stmt
		At   Position
	}
	// Break leaves the innermost loop.
	Break struct{}
	// Continue starts the next pass of the innermost loop.
	Continue struct{}
	// Return ends the function.
	Return struct{ Value Expr }
	// Raise raises an exception, which has no message.
	Raise struct {
		Exception Exception
		At        Position
	}
	// Halt gets stuck, where only a run can tell that the source does something that is not modelled.
	Halt struct{ Why Unsupported }
	// Try runs Body; then the first Handler that catches what it raised, or Else if it ran to its end.
	Try struct {
		Body     []Stmt
		Handlers []Handler
		Else     []Stmt
	}
)

// Handler catches an exception that has one of Classes in its lineage.
type Handler struct {
	Classes []string
	Body    []Stmt
}

// Exception is a class followed by its bases, named as workers name them: "builtins.ValueError", "ParseError".
type Exception []string

// The exceptions that operations raise.
var (
	ValueError        = builtIn("ValueError")
	ZeroDivisionError = builtIn("ZeroDivisionError", "ArithmeticError")
	OverflowError     = builtIn("OverflowError", "ArithmeticError")
	IndexError        = builtIn("IndexError", "LookupError")
	KeyError          = builtIn("KeyError", "LookupError")
)

func builtIn(names ...string) Exception {
	var lineage Exception
	for _, name := range append(names, "Exception", "BaseException") {
		lineage = append(lineage, "builtins."+name)
	}
	return lineage
}

func (*Const) isExpr() {}
func (*Var) isExpr()   {}
func (*Prim) isExpr()  {}
func (*Call) isExpr()  {}
func (*Cond) isExpr()  {}
func (*Block) isExpr() {}

func (*Assign) isStmt()   {}
func (*If) isStmt()       {}
func (*While) isStmt()    {}
func (*For) isStmt()      {}
func (*Break) isStmt()    {}
func (*Continue) isStmt() {}
func (*Return) isStmt()   {}
func (*Raise) isStmt()    {}
func (*Halt) isStmt()     {}
func (*Try) isStmt()      {}
