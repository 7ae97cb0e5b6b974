package classad

import "strconv"

// An Op says what kind of node an [Expr] is.
type Op uint8

// The kinds of node. Beside each is its form, with its [Expr.Operands] as a, b
// and c, and its [Expr.Name] as n.
const (
	OpLiteral     Op = iota // 1, "text", true, undefined...; see [Expr.Constant]
	OpReference             // n
	OpAbsolute              // .n
	OpSelect                // a.n
	OpSubscript             // a[b]
	OpCall                  // n(a, b, ...)
	OpList                  // {a, b, ...}
	OpRecord                // [...]; see [Expr.Record]
	OpParens                // (a)
	OpConditional           // a ? b : c

	OpNegate // -a
	OpPlus   // +a
	OpNot    // !a
	OpBitNot // ~a

	OpElvis // a ?: b
	OpOr    // a || b
	OpAnd   // a && b

	OpBitOr              // a | b
	OpBitXor             // a ^ b
	OpBitAnd             // a & b
	OpIs                 // a =?= b
	OpIsnt               // a =!= b
	OpEqual              // a == b
	OpNotEqual           // a != b
	OpLess               // a < b
	OpLessEqual          // a <= b
	OpGreater            // a > b
	OpGreaterEqual       // a >= b
	OpShiftLeft          // a << b
	OpShiftRight         // a >> b
	OpShiftRightUnsigned // a >>> b
	OpAdd                // a + b
	OpSubtract           // a - b
	OpMultiply           // a * b
	OpDivide             // a / b
	OpModulo             // a % b

	// opThisRecord is what "my" stands for. It is never part of a tree.
	opThisRecord
)

// A precedence says how tightly an operator binds, loosest first.
type precedence uint8

const (
	precConditional precedence = iota
	precOr
	precAnd
	precBitOr
	precBitXor
	precBitAnd
	precEquality
	precOrder
	precShift
	precSum
	precProduct
	precPrefix
	precElvis
	precPostfix
)

var opSyntax = [...]struct {
	symbol string
	binds  precedence
}{
	OpLiteral:            {"literal", precPostfix},
	OpReference:          {"reference", precPostfix},
	OpAbsolute:           {"absolute reference", precPostfix},
	OpSelect:             {".", precPostfix},
	OpSubscript:          {"[]", precPostfix},
	OpCall:               {"call", precPostfix},
	OpList:               {"list", precPostfix},
	OpRecord:             {"record", precPostfix},
	OpParens:             {"()", precPostfix},
	OpConditional:        {"? :", precConditional},
	OpNegate:             {"-", precPrefix},
	OpPlus:               {"+", precPrefix},
	OpNot:                {"!", precPrefix},
	OpBitNot:             {"~", precPrefix},
	OpElvis:              {"?:", precElvis},
	OpOr:                 {"||", precOr},
	OpAnd:                {"&&", precAnd},
	OpBitOr:              {"|", precBitOr},
	OpBitXor:             {"^", precBitXor},
	OpBitAnd:             {"&", precBitAnd},
	OpIs:                 {"=?=", precEquality},
	OpIsnt:               {"=!=", precEquality},
	OpEqual:              {"==", precEquality},
	OpNotEqual:           {"!=", precEquality},
	OpLess:               {"<", precOrder},
	OpLessEqual:          {"<=", precOrder},
	OpGreater:            {">", precOrder},
	OpGreaterEqual:       {">=", precOrder},
	OpShiftLeft:          {"<<", precShift},
	OpShiftRight:         {">>", precShift},
	OpShiftRightUnsigned: {">>>", precShift},
	OpAdd:                {"+", precSum},
	OpSubtract:           {"-", precSum},
	OpMultiply:           {"*", precProduct},
	OpDivide:             {"/", precProduct},
	OpModulo:             {"%", precProduct},
}

// String returns an operator's symbol, or a word for any other node.
func (op Op) String() string {
	if int(op) < len(opSyntax) {
		return opSyntax[op].symbol
	}
	return "Op(" + strconv.Itoa(int(op)) + ")"
}

// IsUnary reports whether op is a prefix operator.
func (op Op) IsUnary() bool { return OpNegate <= op && op <= OpBitNot }

// IsBinary reports whether op is written between two operands.
func (op Op) IsBinary() bool { return OpElvis <= op && op <= OpModulo }
