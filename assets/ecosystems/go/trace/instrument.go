package main

import (
	"bytes"
	_ "embed"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"sort"
	"strings"
)

//go:embed counters.go.txt
var counterCode string

const imports = `; import (VT_syscall "syscall"; VT_unsafe "unsafe"; VT_runtime "runtime"; VT_time "time")`

// Where a measured run leaves what it records.
var reports = os.Getenv("VULNTRIAL_REPORTS")

type counter struct {
	// Kind is "call", "statement", or "true" and "false" for the two ways of a condition.
	Kind  string `json:"kind"`
	Lines []int  `json:"lines"`
	Count uint64 `json:"count"`
}

type insertion struct {
	offset int
	text   string
}

// No insertion holds a line break, so that a stack trace has the lines of the file as it stands.
type tracedFile struct {
	Path       string    `json:"path"`
	Counters   []counter `json:"counters"`
	id         string
	text       []byte
	positions  *token.FileSet
	insertions []insertion
}

func instrument(path, id string, text []byte) (*tracedFile, error) {
	file := &tracedFile{Path: path, Counters: []counter{}, id: id, text: text, positions: token.NewFileSet()}
	tree, err := parser.ParseFile(file.positions, path, text, 0)
	if err != nil {
		return nil, err
	}
	file.insert(tree.Name.End(), imports)
	ast.Inspect(tree, file.visit)
	return file, nil
}

func (file *tracedFile) visit(node ast.Node) bool {
	switch node := node.(type) {
	case *ast.FuncDecl:
		if node.Body != nil {
			file.count(node.Body.Lbrace+1, "call", file.linesOf(node, node.Body.Lbrace))
		}
	case *ast.FuncLit:
		file.count(node.Body.Lbrace+1, "call", file.linesOf(node, node.Body.Lbrace))
	case *ast.BlockStmt:
		file.countStatements(node.List)
	case *ast.CaseClause:
		file.count(node.Colon+1, "statement", file.linesOf(node, node.Colon))
		file.countStatements(node.Body)
	case *ast.CommClause:
		file.count(node.Colon+1, "statement", file.linesOf(node, node.Colon))
		file.countStatements(node.Body)
	case *ast.IfStmt:
		file.countCondition(node.Cond)
	case *ast.ForStmt:
		file.countCondition(node.Cond)
	}
	return true
}

func (file *tracedFile) countStatements(statements []ast.Stmt) {
	for _, statement := range statements {
		switch statement.(type) {
		case *ast.CaseClause, *ast.CommClause, *ast.EmptyStmt:
			continue
		}
		// `goto` skips what stands before a label, and `break` needs its label right before the loop.
		if labelled, ok := statement.(*ast.LabeledStmt); ok && bodyOf(labelled.Stmt) == nil {
			file.countStatements([]ast.Stmt{labelled.Stmt})
			continue
		}
		end := statement.End()
		if body := bodyOf(statement); body != nil {
			end = body.Lbrace
		}
		file.count(statement.Pos(), "statement", file.linesOf(statement, end))
	}
}

func bodyOf(statement ast.Stmt) *ast.BlockStmt {
	switch statement := statement.(type) {
	case *ast.BlockStmt:
		return statement
	case *ast.IfStmt:
		return statement.Body
	case *ast.ForStmt:
		return statement.Body
	case *ast.RangeStmt:
		return statement.Body
	case *ast.SwitchStmt:
		return statement.Body
	case *ast.TypeSwitchStmt:
		return statement.Body
	case *ast.SelectStmt:
		return statement.Body
	case *ast.LabeledStmt:
		return bodyOf(statement.Stmt)
	}
	return nil
}

func (file *tracedFile) countCondition(condition ast.Expr) {
	if condition == nil {
		return
	}
	lines := file.linesOf(condition, condition.End())
	// The comparison turns a named boolean type into a plain one.
	file.insert(condition.Pos(), fmt.Sprintf("VT_branch(%d, (0 == 0) == (", len(file.Counters)))
	file.insert(condition.End(), "))")
	file.Counters = append(file.Counters, counter{Kind: "true", Lines: lines}, counter{Kind: "false", Lines: lines})
}

func (file *tracedFile) count(at token.Pos, kind string, lines []int) {
	file.insert(at, fmt.Sprintf(" VT_hit(%d); ", len(file.Counters)))
	file.Counters = append(file.Counters, counter{Kind: kind, Lines: lines})
}

// The lines of a node up to `end`, without those inside a closure, which may never run.
func (file *tracedFile) linesOf(node ast.Node, end token.Pos) []int {
	inClosure := map[int]bool{}
	ast.Inspect(node, func(inner ast.Node) bool {
		if closure, ok := inner.(*ast.FuncLit); ok && inner != node {
			for line := file.lineOf(closure.Body.Lbrace) + 1; line < file.lineOf(closure.Body.Rbrace); line++ {
				inClosure[line] = true
			}
		}
		return inner != nil && inner.Pos() < end
	})
	var lines []int
	for line := file.lineOf(node.Pos()); line <= file.lineOf(end); line++ {
		if !inClosure[line] {
			lines = append(lines, line)
		}
	}
	return lines
}

// Generated files have `//line` comments, which are passed over.
func (file *tracedFile) lineOf(at token.Pos) int {
	return file.positions.PositionFor(at, false).Line
}

func (file *tracedFile) insert(at token.Pos, text string) {
	file.insertions = append(file.insertions, insertion{file.positions.PositionFor(at, false).Offset, text})
}

func (file *tracedFile) countsPath() string {
	return reports + "/go." + file.id
}

func (file *tracedFile) rewritten() []byte {
	// Several files of one package may be traced, so each has names of its own.
	names := strings.NewReplacer("VT_", "_vt"+file.id+"_", "FILE_ID", file.id, "REPORTS", reports, "SLOTS", fmt.Sprint(len(file.Counters)+1))
	sort.SliceStable(file.insertions, func(a, b int) bool { return file.insertions[a].offset < file.insertions[b].offset })
	var out bytes.Buffer
	from := 0
	for _, insertion := range file.insertions {
		out.Write(file.text[from:insertion.offset])
		out.WriteString(names.Replace(insertion.text))
		from = insertion.offset
	}
	out.Write(file.text[from:])
	out.WriteString("\n" + names.Replace(counterCode))
	return out.Bytes()
}
