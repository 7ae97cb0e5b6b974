package classad

import (
	"slices"

	"github.com/antlr4-go/antlr/v4"

	"github.com/symmatch/symmatch/classad/internal/parser"
)

// A treeBuilder turns ANTLR's parse tree into an Expr, with a method a rule.
type treeBuilder struct {
	source
	text string
}

var infixOps = map[int]Op{
	parser.ClassAdLexerOR:                   OpOr,
	parser.ClassAdLexerAND:                  OpAnd,
	parser.ClassAdLexerBIT_OR:               OpBitOr,
	parser.ClassAdLexerBIT_XOR:              OpBitXor,
	parser.ClassAdLexerBIT_AND:              OpBitAnd,
	parser.ClassAdLexerEQUAL:                OpEqual,
	parser.ClassAdLexerNOT_EQUAL:            OpNotEqual,
	parser.ClassAdLexerIS:                   OpIs,
	parser.ClassAdLexerISNT:                 OpIsnt,
	parser.ClassAdLexerLESS:                 OpLess,
	parser.ClassAdLexerLESS_EQUAL:           OpLessEqual,
	parser.ClassAdLexerGREATER:              OpGreater,
	parser.ClassAdLexerGREATER_EQUAL:        OpGreaterEqual,
	parser.ClassAdLexerSHIFT_LEFT:           OpShiftLeft,
	parser.ClassAdLexerSHIFT_RIGHT:          OpShiftRight,
	parser.ClassAdLexerSHIFT_RIGHT_UNSIGNED: OpShiftRightUnsigned,
	parser.ClassAdLexerPLUS:                 OpAdd,
	parser.ClassAdLexerMINUS:                OpSubtract,
	parser.ClassAdLexerTIMES:                OpMultiply,
	parser.ClassAdLexerDIVIDE:               OpDivide,
	parser.ClassAdLexerMODULO:               OpModulo,
}

var prefixOps = map[int]Op{
	parser.ClassAdLexerMINUS:   OpNegate,
	parser.ClassAdLexerPLUS:    OpPlus,
	parser.ClassAdLexerNOT:     OpNot,
	parser.ClassAdLexerBIT_NOT: OpBitNot,
}

func (b *treeBuilder) slice(token antlr.Token) string {
	return b.text[token.GetStart() : token.GetStop()+1]
}

func (b *treeBuilder) expression(ctx parser.IExpressionContext) *Expr {
	branches := ctx.AllBranch()
	if len(branches) == 0 {
		return b.chain(ctx.Chain())
	}
	e := b.chain(branches[len(branches)-1].Chain())
	for i, branch := range slices.Backward(branches) {
		condition := ctx.Chain()
		if i > 0 {
			condition = branches[i-1].Chain()
		}
		if then := branch.Expression(); then != nil {
			e = Conditional(b.chain(condition), b.expression(then), e)
		} else {
			e = Binary(OpElvis, b.chain(condition), e)
		}
	}
	return e
}

// chain gives a flat run of operators their precedence.
func (b *treeBuilder) chain(ctx parser.IChainContext) *Expr {
	var operands []*Expr
	var waiting []Op
	reduce := func(above precedence) {
		for len(waiting) > 0 && opSyntax[waiting[len(waiting)-1]].binds >= above {
			n := len(waiting)
			operands[n-1] = Binary(waiting[n-1], operands[n-1], operands[n])
			operands, waiting = operands[:n], waiting[:n-1]
		}
	}
	for _, child := range ctx.GetChildren() {
		switch child := child.(type) {
		case *parser.OperandContext:
			operands = append(operands, b.operand(child))
		case *parser.InfixContext:
			op := infixOps[child.GetStart().GetTokenType()]
			reduce(opSyntax[op].binds)
			waiting = append(waiting, op)
		}
	}
	reduce(precConditional)
	return operands[0]
}

func (b *treeBuilder) operand(ctx *parser.OperandContext) *Expr {
	var prefixes []antlr.Token
	for _, child := range ctx.GetChildren() {
		if terminal, ok := child.(antlr.TerminalNode); ok {
			prefixes = append(prefixes, terminal.GetSymbol())
		}
	}
	negative := len(prefixes) > 0 && isSign(prefixes[len(prefixes)-1], ctx.Postfixed().GetStart())
	if negative {
		prefixes = prefixes[:len(prefixes)-1]
	}
	e := b.postfixed(ctx.Postfixed(), negative)
	for _, fallback := range ctx.AllFallback() {
		minus := fallback.MINUS()
		if minus != nil && !isSign(minus.GetSymbol(), fallback.Postfixed().GetStart()) {
			b.failAt(minus.GetSymbol().GetStart(), `unexpected "-"`, `after "?:", put it in parentheses`)
		}
		e = Binary(OpElvis, e, b.postfixed(fallback.Postfixed(), minus != nil))
	}
	for _, prefix := range slices.Backward(prefixes) {
		e = Unary(prefixOps[prefix.GetTokenType()], e)
	}
	return e
}

// isSign reports whether a token is a minus that touches a number.
func isSign(minus, next antlr.Token) bool {
	kind := next.GetTokenType()
	return minus.GetTokenType() == parser.ClassAdLexerMINUS && minus.GetStop()+1 == next.GetStart() &&
		(kind == parser.ClassAdLexerINTEGER || kind == parser.ClassAdLexerREAL)
}

func (b *treeBuilder) postfixed(ctx parser.IPostfixedContext, negative bool) *Expr {
	e := b.primary(ctx.Primary(), negative)
	for _, suffix := range ctx.AllSuffix() {
		if name := suffix.Name(); name != nil {
			e = newNode(OpSelect, b.name(name), e)
		} else {
			e = Subscript(e, b.expression(suffix.Expression()))
		}
	}
	return e
}

func (b *treeBuilder) primary(ctx parser.IPrimaryContext, negative bool) *Expr {
	switch first := ctx.GetStart(); first.GetTokenType() {
	case parser.ClassAdLexerINTEGER, parser.ClassAdLexerREAL:
		return b.number(first, negative)
	case parser.ClassAdLexerSTRING:
		return intern(String(b.unquote(first)))
	case parser.ClassAdLexerNAME, parser.ClassAdLexerQUOTED_NAME:
		if args := ctx.Arguments(); args != nil {
			return b.call(ctx.Name(), args)
		}
		return newNode(OpReference, b.name(ctx.Name()))
	case parser.ClassAdLexerDOT:
		return newNode(OpAbsolute, b.name(ctx.Name()))
	case parser.ClassAdLexerLPAREN:
		return newNode(OpParens, Name{}, b.expression(ctx.Expression()))
	case parser.ClassAdLexerLBRACE:
		return ListExpr(b.expressions(ctx.List().AllExpression())...)
	case parser.ClassAdLexerLBRACKET:
		return b.record(ctx.Record())
	default:
		return keywordLiteral(b.slice(first))
	}
}

func (b *treeBuilder) number(token antlr.Token, negative bool) *Expr {
	start := token.GetStart()
	if negative {
		start--
	}
	text := b.text[start : token.GetStop()+1]
	v, ok := numberValue(text)
	if !ok {
		b.failAt(start, "integer "+excerpt(text)+" is beyond 64 bits", "write it as a real")
	}
	return intern(v)
}

func (b *treeBuilder) unquote(token antlr.Token) string {
	text := b.slice(token)
	if b.dialect == longForm && text[0] == '"' && b.dialect.endOfQuoted(text, 0) < len(text) {
		b.failAt(token.GetStart(), "two strings in a row", `inside a string, write a quote as \"`)
	}
	s, ok := b.dialect.unquote(text)
	if !ok {
		b.failAt(token.GetStart(), errZeroByte.Error(), "")
	}
	return s
}

func (b *treeBuilder) name(ctx parser.INameContext) Name {
	token := ctx.GetStart()
	if token.GetTokenType() == parser.ClassAdLexerNAME {
		return NewName(b.slice(token))
	}
	text := b.unquote(token)
	if text == "" {
		b.failAt(token.GetStart(), "empty name", "a string takes double quotes")
	}
	return NewName(text)
}

var timeForms = map[string]string{"abstime": `"2026-07-01T08:30:00+02:00"`, "reltime": `"1+02:03:04" or "1d 2h 3m 4s"`}

func (b *treeBuilder) call(name parser.INameContext, args parser.IArgumentsContext) *Expr {
	e := newCall(b.name(name), b.expressions(args.AllExpression()))
	form, isTime := timeForms[e.Name().Key().String()]
	if isTime && !e.node.constant && len(e.node.operands) == 1 {
		if arg := e.node.operands[0]; arg.node == nil && arg.value.kind == KindString {
			b.failAt(args.GetStart().GetStart()+1, "malformed time "+excerpt(arg.value.str()), "write it as "+form)
		}
	}
	return e
}

func (b *treeBuilder) expressions(all []parser.IExpressionContext) []*Expr {
	exprs := make([]*Expr, len(all))
	for i, ctx := range all {
		exprs[i] = b.expression(ctx)
	}
	return exprs
}

func (b *treeBuilder) record(ctx parser.IRecordContext) *Expr {
	outer := b.attribute
	var attrs []Attribute
	for _, a := range ctx.AllAttribute() {
		name := b.name(a.Name())
		if outer.IsZero() {
			b.attribute = name
		}
		attrs = append(attrs, Attribute{name, b.expression(a.Expression())})
	}
	b.attribute = outer
	return RecordExpr(New(attrs...))
}
