package gosource

import (
	"errors"
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/trigate/trigate/internal/gotest/testname"
)

// A Call is what a running test knows of one call of Inline.
type Call struct {
	Stack []runtime.Frame // from the caller of Inline outwards
	Test  string          // the test's full name
	Want  string
}

// A Pick is the places that the want of a call may have come from.
type Pick struct {
	// Literals are those of the places that are literals.
	Literals []*Literal
	// Files are those that the pick rests on.
	Files []*File

	p       *Package
	sources []source
	err     error
}

// Pick narrows down where a call's want comes from. Each rule drops only what cannot be meant.
func (p *Package) Pick(c Call) *Pick {
	pick := &Pick{p: p}
	frames := p.locate(c.Stack)
	for _, f := range frames {
		if f.file != nil {
			pick.Files = append(pick.Files, f.file)
		}
	}
	found := false
	for _, call := range p.inlines {
		// 1. The call is on the line that the stack names.
		if len(frames) == 0 || !p.isAt(call, frames[0]) {
			continue
		}
		found = true
		for _, s := range p.calls[call] {
			// 2. The place has the value that arrived,
			// 3. the way from there goes through the helpers' callers that are on the stack,
			// 4. and its row has the name of the subtest.
			if s.mayGive(c.Want) && p.fitsStack(s, frames, c.Test) && p.fitsName(s, call, c.Test) {
				pick.add(s)
			}
		}
	}
	if !found {
		pick.err = errors.New("the call of Inline is not found in the source; " +
			"call it by its name, in this package or in a helper package of this module")
	}
	return pick
}

func (k *Pick) add(s source) {
	k.sources = append(k.sources, s)
	if s.literal != nil && !slices.Contains(k.Literals, s.literal) {
		k.Literals, k.Files = append(k.Literals, s.literal), append(k.Files, s.literal.File)
	}
}

// Rewrite returns the one literal that is meant, and the value with which the call would get
// the text. An error says why there is none, as a clause.
func (k *Pick) Rewrite(text string) (l *Literal, value string, err error) {
	// 1. It must be certain which place is meant,
	if k.err != nil {
		return nil, "", k.err
	}
	if len(k.sources) == 0 {
		return nil, "", errors.New("no literal that leads to this call has the expected text")
	}
	if len(k.Literals) == 0 {
		return nil, "", fmt.Errorf("the expected text at %s %s", k.p.place(k.sources[0].at), k.sources[0].why)
	}
	l = k.Literals[0]
	if i := slices.IndexFunc(k.sources, func(s source) bool { return s.literal != l }); i >= 0 {
		return nil, "", fmt.Errorf("the expected text may be the one at %s or at %s; "+
			"give each row a subtest with a name of its own", k.p.place(l.pos()), k.p.place(k.sources[i].at))
	}
	// 2. and that place must be an expectation, and nothing else.
	here := k.p.place(l.pos())
	if use := k.p.misused[l]; use.IsValid() {
		return nil, "", fmt.Errorf("the text at %s is also used at %s, so it may be an input", here, k.p.place(use))
	}
	// 3. The new value must give the text, by each way that it may take.
	value = k.sources[0].conversion().invert(l.Value, text)
	for _, s := range k.sources {
		if result, ok := s.conversion().apply(value); !ok || result != text {
			return nil, "", fmt.Errorf("the text at %s goes through a call that cannot give the result", here)
		}
	}
	// 4. It must not switch the check off, or another one on.
	if use := k.p.compared[l]; use.IsValid() && (value == "") != (l.Value == "") {
		return nil, "", fmt.Errorf("the test asks at %s whether the text at %s is empty, and that would change",
			k.p.place(use), here)
	}
	if l.hasComment() {
		return nil, "", fmt.Errorf("the text at %s has a comment among its pieces, which would be lost", here)
	}
	return l, value, nil
}

// conversion returns all that happens to the source's value on its way.
func (s *source) conversion() conversion {
	whole := unchanged
	for _, c := range s.calls {
		whole = c.then(whole)
	}
	return whole
}

// text returns the string that arrives from the source, if that is known.
func (s *source) text() (text string, known bool) {
	if s.value == nil || s.value.Kind() != constant.String {
		return "", false
	}
	return s.conversion().apply(constant.StringVal(s.value))
}

func (s *source) mayGive(want string) bool {
	text, known := s.text()
	return !known || text == want
}

// A frame is one of the stack's, with its file if that is a test or a helper.
type frame struct {
	file *File
	line int
}

// locate finds the frames' files by their paths from the module's root, since what comes
// before that depends on -trimpath and on links.
func (p *Package) locate(stack []runtime.Frame) []frame {
	byPath := map[string]*File{}
	for _, f := range p.files {
		rel, _ := filepath.Rel(p.root, f.Path) // it was joined to the root
		byPath["/"+filepath.ToSlash(rel)] = f
	}
	frames := make([]frame, len(stack))
	root := ""
	for i, called := range stack {
		// The first frame is in the module, so the longest end of its path that names a file tells.
		for n := 0; i == 0 && n < len(called.File) && byPath[called.File[len(root):]] == nil; n++ {
			root = called.File[:n]
		}
		if rel, ok := strings.CutPrefix(called.File, root); ok {
			frames[i] = frame{byPath[rel], called.Line}
		}
	}
	return frames
}

func (p *Package) isAt(node ast.Node, f frame) bool {
	if f.file == nil || p.fileOf(node.Pos()) != f.file {
		return false
	}
	return p.fset.Position(node.Pos()).Line <= f.line && f.line <= p.fset.Position(node.End()).Line
}

func (p *Package) fitsStack(s source, frames []frame, test string) bool {
	test, _, _ = strings.Cut(test, "/")
	for _, c := range s.choices {
		helper := p.byNode[c.at]
		if helper == nil || c.returns {
			continue
		}
		// A helper may start a subtest, whose stack ends before the helper's caller.
		if outer := p.outermost(c.taken); outer != nil && outer.isTest() && outer.name != test {
			return false
		}
		if !is[*ast.CallExpr](c.taken) || p.isLater(c.taken) {
			continue
		}
		onStack, fromThere := false, false
		for i, f := range frames[:len(frames)-1] {
			if p.isDirectlyIn(helper, f) && frames[i+1].file != nil {
				onStack, fromThere = true, fromThere || p.isAt(c.taken, frames[i+1])
			}
		}
		if onStack && !fromThere {
			return false
		}
	}
	return true
}

// isLater reports whether a call is deferred, so that the stack has another line for it.
func (p *Package) isLater(call ast.Node) bool {
	return is[*ast.DeferStmt](p.parents[call]) || is[*ast.GoStmt](p.parents[call])
}

// isDirectlyIn reports whether a frame is surely one of the function's own, and not of a
// function literal inside it or beside it.
func (p *Package) isDirectlyIn(helper *function, f frame) bool {
	if !p.isAt(helper.node, f) {
		return false
	}
	sharesLine := func(node ast.Node) bool {
		return p.fset.Position(node.Pos()).Line == f.line || p.fset.Position(node.End()).Line == f.line
	}
	if is[*ast.FuncLit](helper.node) && sharesLine(helper.node) && helper.node != p.onlyCallAround(f) {
		return false
	}
	for node := range ast.Preorder(helper.node) {
		if node != helper.node && is[*ast.FuncLit](node) && p.isAt(node, f) {
			return false
		}
	}
	return true
}

// onlyCallAround returns the function that has all the calls on a frame's line, or nil.
func (p *Package) onlyCallAround(f frame) (around ast.Node) {
	for node := range ast.Preorder(f.file.tree) {
		call, isCall := node.(*ast.CallExpr)
		if !isCall || p.fset.Position(call.Lparen).Line != f.line {
			continue
		}
		within := p.functionOf(call)
		if within == nil || (around != nil && around != within.node) {
			return nil
		}
		around = within.node
	}
	return around
}

func (p *Package) outermost(node ast.Node) (outer *function) {
	for f := p.functionOf(node); f != nil; f = p.functionOf(f.node) {
		outer = f
	}
	return outer
}

// isTest reports whether only go test calls the function.
func (f *function) isTest() bool {
	declared, ok := f.node.(*ast.FuncDecl)
	if !ok || declared.Recv != nil || len(f.callers) > 0 || len(f.signature.Params.List) != 1 {
		return false
	}
	return strings.HasPrefix(f.name, "Test") && f.name != "TestMain"
}

// fitsName reports whether each t.Run around the way could have given the test its name,
// with the rows and callers that the way has taken.
func (p *Package) fitsName(s source, inline *ast.CallExpr, test string) bool {
	places := []ast.Node{inline}
	for _, c := range s.choices {
		if p.byNode[c.at] != nil && !c.returns {
			places = append(places, c.taken)
		}
	}
	for _, place := range places {
		for inner, node := place, p.parents[place]; node != nil; inner, node = node, p.parents[node] {
			run, ok := node.(*ast.CallExpr)
			if ok && p.isRun(run) && run.Args[1] == inner && !p.mayName(run.Args[0], s, test) {
				return false
			}
		}
	}
	return true
}

func (p *Package) isRun(call *ast.CallExpr) bool {
	method, ok := call.Fun.(*ast.SelectorExpr)
	return ok && method.Sel.Name == "Run" && len(call.Args) == 2 && p.isTesting(method.X)
}

func (p *Package) mayName(name ast.Expr, s source, test string) bool {
	// go test numbers a name that it has seen before.
	matches, err := regexp.MatchString(`/`+p.namePattern(name, s)+`(#\d+)?(/|$)`, test)
	return matches || err != nil
}

const anyName = `.*`

// namePattern returns a regular expression for the names that an expression may give along a way.
func (p *Package) namePattern(name ast.Expr, along source) string {
	if sum, ok := name.(*ast.BinaryExpr); ok && sum.Op == token.ADD {
		return p.namePattern(sum.X, along) + p.namePattern(sum.Y, along)
	}
	if call, ok := name.(*ast.CallExpr); ok && p.foreign(call.Fun) == "fmt.Sprintf" && len(call.Args) > 1 {
		return p.formatPattern(call, along)
	}
	if p.names[name] == nil {
		p.names[name] = p.trace(name, nil, nil)
	}
	var names []string
	for _, s := range p.names[name] {
		if !agree(s.choices, along.choices) {
			continue
		}
		text, known := s.text()
		if s.value != nil && s.value.Kind() == constant.Int {
			text, known = s.value.String(), true
		}
		if !known {
			return anyName
		}
		names = append(names, regexp.QuoteMeta(testname.Spell(text)))
	}
	if names == nil {
		return anyName
	}
	return "(" + strings.Join(names, "|") + ")"
}

var anyVerb = regexp.MustCompile(`%[^a-zA-Z%]*[a-zA-Z%]`)

func (p *Package) formatPattern(call *ast.CallExpr, along source) string {
	format, isLiteral := valueOf(call.Args[0])
	verbs, between := anyVerb.FindAllString(format, -1), anyVerb.Split(format, -1)
	if !isLiteral || len(verbs) != len(call.Args)-1 || strings.Contains(format, "%%") || strings.Contains(format, "[") {
		return anyName
	}
	var pattern strings.Builder
	for i, text := range between {
		pattern.WriteString(regexp.QuoteMeta(testname.Spell(text)))
		if i == len(verbs) {
			break
		}
		// A named type may print itself in any way.
		isPlain := is[*types.Basic](p.info.TypeOf(call.Args[i+1]))
		if isPlain && slices.Contains([]string{"%s", "%v", "%d"}, verbs[i]) {
			pattern.WriteString(p.namePattern(call.Args[i+1], along))
		} else {
			pattern.WriteString(anyName)
		}
	}
	return pattern.String()
}

// agree reports whether two ways can be taken at once: wherever both choose, they choose the same.
// A function that is followed through its result may be called many times, so it tells nothing.
func agree(a, b []choice) bool {
	for _, mine := range a {
		conflicts := func(other choice) bool {
			return other.at == mine.at && other.taken != mine.taken && !other.returns && !mine.returns
		}
		if slices.ContainsFunc(b, conflicts) {
			return false
		}
	}
	return true
}
