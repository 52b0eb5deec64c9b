package golang

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"strings"
)

// What parts of a statement cost, in ticks of about two nanoseconds. The search paces itself by them, so that it needs no clock.
const (
	appendTicks     = 4
	mapTicks        = 10
	divisionTicks   = 3
	allocationTicks = 20
	libraryTicks    = 16
	formatTicks     = 80
	channelTicks    = 60
	goroutineTicks  = 400
	regexpTicks     = 1000
)

// ticks is the cost of a statement or an expression, less that of the blocks in it.
func (in *instrumenter) ticks(root ast.Node) int {
	total := 1
	if root == nil {
		return total
	}
	ast.Inspect(root, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.BlockStmt:
			return false
		case *ast.IfStmt:
			return n == root
		case *ast.GoStmt:
			total += goroutineTicks
		case *ast.SendStmt:
			total += channelTicks
		case *ast.IndexExpr:
			if t := in.info.TypeOf(n.X); t != nil {
				if _, isMap := t.Underlying().(*types.Map); isMap {
					total += mapTicks
				}
			}
		case *ast.BinaryExpr:
			if n.Op == token.QUO || n.Op == token.REM {
				total += divisionTicks
			} else if n.Op == token.ADD && in.is(n, types.IsString) {
				total += allocationTicks
			}
			return in.info.Types[n].Value == nil
		case *ast.CallExpr:
			total += in.callTicks(n)
		}
		return true
	})
	return total
}

func (in *instrumenter) callTicks(call *ast.CallExpr) int {
	switch callee := strings.TrimLeft(calleeOf(in.info, call), "(*"); {
	case callee == "append":
		return appendTicks
	case callee == "make":
		var count int64
		if size := in.info.Types[call.Args[len(call.Args)-1]].Value; size != nil {
			count, _ = constant.Int64Val(constant.ToInt(size))
		}
		return allocationTicks + int(min(count, 1<<20))
	case strings.HasPrefix(callee, "regexp."):
		return regexpTicks
	case strings.HasPrefix(callee, "fmt."), strings.HasPrefix(callee, "sort."), strings.HasPrefix(callee, "math/big."):
		return formatTicks
	case strings.Contains(callee, ".") && !strings.HasPrefix(callee, in.pkg.Path()+"."):
		return libraryTicks
	default:
		return 0
	}
}
