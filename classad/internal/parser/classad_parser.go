// Code generated from ClassAd.g4 by ANTLR 4.13.2. DO NOT EDIT.

package parser // ClassAd
import (
	"fmt"
	"strconv"
	"sync"

	"github.com/antlr4-go/antlr/v4"
)

// Suppress unused import errors
var _ = fmt.Printf
var _ = strconv.Itoa
var _ = sync.Once{}

type ClassAdParser struct {
	*antlr.BaseParser
}

var ClassAdParserStaticData struct {
	once                   sync.Once
	serializedATN          []int32
	LiteralNames           []string
	SymbolicNames          []string
	RuleNames              []string
	PredictionContextCache *antlr.PredictionContextCache
	atn                    *antlr.ATN
	decisionToDFA          []*antlr.DFA
}

func classadParserInit() {
	staticData := &ClassAdParserStaticData
	staticData.LiteralNames = []string{
		"", "", "", "", "", "", "", "'||'", "'&&'", "'|'", "'^'", "'&'", "'=='",
		"'!='", "'<'", "'<='", "'>'", "'>='", "'<<'", "'>>'", "'>>>'", "'+'",
		"'-'", "'*'", "'/'", "'%'", "'!'", "'~'", "'?:'", "'?'", "':'", "'='",
		"'.'", "','", "';'", "'('", "')'", "'['", "']'", "'{'", "'}'",
	}
	staticData.SymbolicNames = []string{
		"", "TRUE", "FALSE", "UNDEFINED", "ERROR", "IS", "ISNT", "OR", "AND",
		"BIT_OR", "BIT_XOR", "BIT_AND", "EQUAL", "NOT_EQUAL", "LESS", "LESS_EQUAL",
		"GREATER", "GREATER_EQUAL", "SHIFT_LEFT", "SHIFT_RIGHT", "SHIFT_RIGHT_UNSIGNED",
		"PLUS", "MINUS", "TIMES", "DIVIDE", "MODULO", "NOT", "BIT_NOT", "ELVIS",
		"QUESTION", "COLON", "ASSIGN", "DOT", "COMMA", "SEMICOLON", "LPAREN",
		"RPAREN", "LBRACKET", "RBRACKET", "LBRACE", "RBRACE", "INTEGER", "REAL",
		"NAME", "STRING", "QUOTED_NAME", "WHITE_SPACE", "LINE_COMMENT", "BLOCK_COMMENT",
		"BAD_NUMBER", "STRAY",
	}
	staticData.RuleNames = []string{
		"wholeExpression", "wholeRecord", "expression", "branch", "chain", "infix",
		"operand", "fallback", "postfixed", "suffix", "primary", "arguments",
		"list", "record", "attribute", "name",
	}
	staticData.PredictionContextCache = antlr.NewPredictionContextCache()
	staticData.serializedATN = []int32{
		4, 1, 50, 166, 2, 0, 7, 0, 2, 1, 7, 1, 2, 2, 7, 2, 2, 3, 7, 3, 2, 4, 7,
		4, 2, 5, 7, 5, 2, 6, 7, 6, 2, 7, 7, 7, 2, 8, 7, 8, 2, 9, 7, 9, 2, 10, 7,
		10, 2, 11, 7, 11, 2, 12, 7, 12, 2, 13, 7, 13, 2, 14, 7, 14, 2, 15, 7, 15,
		1, 0, 1, 0, 1, 0, 1, 1, 1, 1, 1, 1, 1, 2, 1, 2, 5, 2, 41, 8, 2, 10, 2,
		12, 2, 44, 9, 2, 1, 3, 1, 3, 3, 3, 48, 8, 3, 1, 3, 1, 3, 1, 3, 1, 4, 1,
		4, 1, 4, 1, 4, 5, 4, 57, 8, 4, 10, 4, 12, 4, 60, 9, 4, 1, 5, 1, 5, 1, 6,
		5, 6, 65, 8, 6, 10, 6, 12, 6, 68, 9, 6, 1, 6, 1, 6, 5, 6, 72, 8, 6, 10,
		6, 12, 6, 75, 9, 6, 1, 7, 1, 7, 3, 7, 79, 8, 7, 1, 7, 1, 7, 1, 8, 1, 8,
		5, 8, 85, 8, 8, 10, 8, 12, 8, 88, 9, 8, 1, 9, 1, 9, 1, 9, 1, 9, 1, 9, 1,
		9, 3, 9, 96, 8, 9, 1, 10, 1, 10, 1, 10, 1, 10, 1, 10, 1, 10, 1, 10, 1,
		10, 1, 10, 3, 10, 107, 8, 10, 1, 10, 1, 10, 1, 10, 1, 10, 1, 10, 1, 10,
		1, 10, 1, 10, 3, 10, 117, 8, 10, 1, 11, 1, 11, 1, 11, 1, 11, 5, 11, 123,
		8, 11, 10, 11, 12, 11, 126, 9, 11, 3, 11, 128, 8, 11, 1, 11, 1, 11, 1,
		12, 1, 12, 1, 12, 1, 12, 5, 12, 136, 8, 12, 10, 12, 12, 12, 139, 9, 12,
		3, 12, 141, 8, 12, 1, 12, 1, 12, 1, 13, 1, 13, 3, 13, 147, 8, 13, 1, 13,
		1, 13, 3, 13, 151, 8, 13, 5, 13, 153, 8, 13, 10, 13, 12, 13, 156, 9, 13,
		1, 13, 1, 13, 1, 14, 1, 14, 1, 14, 1, 14, 1, 15, 1, 15, 1, 15, 0, 0, 16,
		0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30, 0, 4, 1, 0,
		5, 25, 2, 0, 21, 22, 26, 27, 1, 0, 33, 34, 2, 0, 43, 43, 45, 45, 176, 0,
		32, 1, 0, 0, 0, 2, 35, 1, 0, 0, 0, 4, 38, 1, 0, 0, 0, 6, 45, 1, 0, 0, 0,
		8, 52, 1, 0, 0, 0, 10, 61, 1, 0, 0, 0, 12, 66, 1, 0, 0, 0, 14, 76, 1, 0,
		0, 0, 16, 82, 1, 0, 0, 0, 18, 95, 1, 0, 0, 0, 20, 116, 1, 0, 0, 0, 22,
		118, 1, 0, 0, 0, 24, 131, 1, 0, 0, 0, 26, 144, 1, 0, 0, 0, 28, 159, 1,
		0, 0, 0, 30, 163, 1, 0, 0, 0, 32, 33, 3, 4, 2, 0, 33, 34, 5, 0, 0, 1, 34,
		1, 1, 0, 0, 0, 35, 36, 3, 26, 13, 0, 36, 37, 5, 0, 0, 1, 37, 3, 1, 0, 0,
		0, 38, 42, 3, 8, 4, 0, 39, 41, 3, 6, 3, 0, 40, 39, 1, 0, 0, 0, 41, 44,
		1, 0, 0, 0, 42, 40, 1, 0, 0, 0, 42, 43, 1, 0, 0, 0, 43, 5, 1, 0, 0, 0,
		44, 42, 1, 0, 0, 0, 45, 47, 5, 29, 0, 0, 46, 48, 3, 4, 2, 0, 47, 46, 1,
		0, 0, 0, 47, 48, 1, 0, 0, 0, 48, 49, 1, 0, 0, 0, 49, 50, 5, 30, 0, 0, 50,
		51, 3, 8, 4, 0, 51, 7, 1, 0, 0, 0, 52, 58, 3, 12, 6, 0, 53, 54, 3, 10,
		5, 0, 54, 55, 3, 12, 6, 0, 55, 57, 1, 0, 0, 0, 56, 53, 1, 0, 0, 0, 57,
		60, 1, 0, 0, 0, 58, 56, 1, 0, 0, 0, 58, 59, 1, 0, 0, 0, 59, 9, 1, 0, 0,
		0, 60, 58, 1, 0, 0, 0, 61, 62, 7, 0, 0, 0, 62, 11, 1, 0, 0, 0, 63, 65,
		7, 1, 0, 0, 64, 63, 1, 0, 0, 0, 65, 68, 1, 0, 0, 0, 66, 64, 1, 0, 0, 0,
		66, 67, 1, 0, 0, 0, 67, 69, 1, 0, 0, 0, 68, 66, 1, 0, 0, 0, 69, 73, 3,
		16, 8, 0, 70, 72, 3, 14, 7, 0, 71, 70, 1, 0, 0, 0, 72, 75, 1, 0, 0, 0,
		73, 71, 1, 0, 0, 0, 73, 74, 1, 0, 0, 0, 74, 13, 1, 0, 0, 0, 75, 73, 1,
		0, 0, 0, 76, 78, 5, 28, 0, 0, 77, 79, 5, 22, 0, 0, 78, 77, 1, 0, 0, 0,
		78, 79, 1, 0, 0, 0, 79, 80, 1, 0, 0, 0, 80, 81, 3, 16, 8, 0, 81, 15, 1,
		0, 0, 0, 82, 86, 3, 20, 10, 0, 83, 85, 3, 18, 9, 0, 84, 83, 1, 0, 0, 0,
		85, 88, 1, 0, 0, 0, 86, 84, 1, 0, 0, 0, 86, 87, 1, 0, 0, 0, 87, 17, 1,
		0, 0, 0, 88, 86, 1, 0, 0, 0, 89, 90, 5, 32, 0, 0, 90, 96, 3, 30, 15, 0,
		91, 92, 5, 37, 0, 0, 92, 93, 3, 4, 2, 0, 93, 94, 5, 38, 0, 0, 94, 96, 1,
		0, 0, 0, 95, 89, 1, 0, 0, 0, 95, 91, 1, 0, 0, 0, 96, 19, 1, 0, 0, 0, 97,
		117, 5, 41, 0, 0, 98, 117, 5, 42, 0, 0, 99, 117, 5, 44, 0, 0, 100, 117,
		5, 1, 0, 0, 101, 117, 5, 2, 0, 0, 102, 117, 5, 3, 0, 0, 103, 117, 5, 4,
		0, 0, 104, 106, 3, 30, 15, 0, 105, 107, 3, 22, 11, 0, 106, 105, 1, 0, 0,
		0, 106, 107, 1, 0, 0, 0, 107, 117, 1, 0, 0, 0, 108, 109, 5, 32, 0, 0, 109,
		117, 3, 30, 15, 0, 110, 111, 5, 35, 0, 0, 111, 112, 3, 4, 2, 0, 112, 113,
		5, 36, 0, 0, 113, 117, 1, 0, 0, 0, 114, 117, 3, 24, 12, 0, 115, 117, 3,
		26, 13, 0, 116, 97, 1, 0, 0, 0, 116, 98, 1, 0, 0, 0, 116, 99, 1, 0, 0,
		0, 116, 100, 1, 0, 0, 0, 116, 101, 1, 0, 0, 0, 116, 102, 1, 0, 0, 0, 116,
		103, 1, 0, 0, 0, 116, 104, 1, 0, 0, 0, 116, 108, 1, 0, 0, 0, 116, 110,
		1, 0, 0, 0, 116, 114, 1, 0, 0, 0, 116, 115, 1, 0, 0, 0, 117, 21, 1, 0,
		0, 0, 118, 127, 5, 35, 0, 0, 119, 124, 3, 4, 2, 0, 120, 121, 7, 2, 0, 0,
		121, 123, 3, 4, 2, 0, 122, 120, 1, 0, 0, 0, 123, 126, 1, 0, 0, 0, 124,
		122, 1, 0, 0, 0, 124, 125, 1, 0, 0, 0, 125, 128, 1, 0, 0, 0, 126, 124,
		1, 0, 0, 0, 127, 119, 1, 0, 0, 0, 127, 128, 1, 0, 0, 0, 128, 129, 1, 0,
		0, 0, 129, 130, 5, 36, 0, 0, 130, 23, 1, 0, 0, 0, 131, 140, 5, 39, 0, 0,
		132, 137, 3, 4, 2, 0, 133, 134, 5, 33, 0, 0, 134, 136, 3, 4, 2, 0, 135,
		133, 1, 0, 0, 0, 136, 139, 1, 0, 0, 0, 137, 135, 1, 0, 0, 0, 137, 138,
		1, 0, 0, 0, 138, 141, 1, 0, 0, 0, 139, 137, 1, 0, 0, 0, 140, 132, 1, 0,
		0, 0, 140, 141, 1, 0, 0, 0, 141, 142, 1, 0, 0, 0, 142, 143, 5, 40, 0, 0,
		143, 25, 1, 0, 0, 0, 144, 146, 5, 37, 0, 0, 145, 147, 3, 28, 14, 0, 146,
		145, 1, 0, 0, 0, 146, 147, 1, 0, 0, 0, 147, 154, 1, 0, 0, 0, 148, 150,
		5, 34, 0, 0, 149, 151, 3, 28, 14, 0, 150, 149, 1, 0, 0, 0, 150, 151, 1,
		0, 0, 0, 151, 153, 1, 0, 0, 0, 152, 148, 1, 0, 0, 0, 153, 156, 1, 0, 0,
		0, 154, 152, 1, 0, 0, 0, 154, 155, 1, 0, 0, 0, 155, 157, 1, 0, 0, 0, 156,
		154, 1, 0, 0, 0, 157, 158, 5, 38, 0, 0, 158, 27, 1, 0, 0, 0, 159, 160,
		3, 30, 15, 0, 160, 161, 5, 31, 0, 0, 161, 162, 3, 4, 2, 0, 162, 29, 1,
		0, 0, 0, 163, 164, 7, 3, 0, 0, 164, 31, 1, 0, 0, 0, 17, 42, 47, 58, 66,
		73, 78, 86, 95, 106, 116, 124, 127, 137, 140, 146, 150, 154,
	}
	deserializer := antlr.NewATNDeserializer(nil)
	staticData.atn = deserializer.Deserialize(staticData.serializedATN)
	atn := staticData.atn
	staticData.decisionToDFA = make([]*antlr.DFA, len(atn.DecisionToState))
	decisionToDFA := staticData.decisionToDFA
	for index, state := range atn.DecisionToState {
		decisionToDFA[index] = antlr.NewDFA(state, index)
	}
}

// ClassAdParserInit initializes any static state used to implement ClassAdParser. By default the
// static state used to implement the parser is lazily initialized during the first call to
// NewClassAdParser(). You can call this function if you wish to initialize the static state ahead
// of time.
func ClassAdParserInit() {
	staticData := &ClassAdParserStaticData
	staticData.once.Do(classadParserInit)
}

// NewClassAdParser produces a new parser instance for the optional input antlr.TokenStream.
func NewClassAdParser(input antlr.TokenStream) *ClassAdParser {
	ClassAdParserInit()
	this := new(ClassAdParser)
	this.BaseParser = antlr.NewBaseParser(input)
	staticData := &ClassAdParserStaticData
	this.Interpreter = antlr.NewParserATNSimulator(this, staticData.atn, staticData.decisionToDFA, staticData.PredictionContextCache)
	this.RuleNames = staticData.RuleNames
	this.LiteralNames = staticData.LiteralNames
	this.SymbolicNames = staticData.SymbolicNames
	this.GrammarFileName = "ClassAd.g4"

	return this
}

// ClassAdParser tokens.
const (
	ClassAdParserEOF                  = antlr.TokenEOF
	ClassAdParserTRUE                 = 1
	ClassAdParserFALSE                = 2
	ClassAdParserUNDEFINED            = 3
	ClassAdParserERROR                = 4
	ClassAdParserIS                   = 5
	ClassAdParserISNT                 = 6
	ClassAdParserOR                   = 7
	ClassAdParserAND                  = 8
	ClassAdParserBIT_OR               = 9
	ClassAdParserBIT_XOR              = 10
	ClassAdParserBIT_AND              = 11
	ClassAdParserEQUAL                = 12
	ClassAdParserNOT_EQUAL            = 13
	ClassAdParserLESS                 = 14
	ClassAdParserLESS_EQUAL           = 15
	ClassAdParserGREATER              = 16
	ClassAdParserGREATER_EQUAL        = 17
	ClassAdParserSHIFT_LEFT           = 18
	ClassAdParserSHIFT_RIGHT          = 19
	ClassAdParserSHIFT_RIGHT_UNSIGNED = 20
	ClassAdParserPLUS                 = 21
	ClassAdParserMINUS                = 22
	ClassAdParserTIMES                = 23
	ClassAdParserDIVIDE               = 24
	ClassAdParserMODULO               = 25
	ClassAdParserNOT                  = 26
	ClassAdParserBIT_NOT              = 27
	ClassAdParserELVIS                = 28
	ClassAdParserQUESTION             = 29
	ClassAdParserCOLON                = 30
	ClassAdParserASSIGN               = 31
	ClassAdParserDOT                  = 32
	ClassAdParserCOMMA                = 33
	ClassAdParserSEMICOLON            = 34
	ClassAdParserLPAREN               = 35
	ClassAdParserRPAREN               = 36
	ClassAdParserLBRACKET             = 37
	ClassAdParserRBRACKET             = 38
	ClassAdParserLBRACE               = 39
	ClassAdParserRBRACE               = 40
	ClassAdParserINTEGER              = 41
	ClassAdParserREAL                 = 42
	ClassAdParserNAME                 = 43
	ClassAdParserSTRING               = 44
	ClassAdParserQUOTED_NAME          = 45
	ClassAdParserWHITE_SPACE          = 46
	ClassAdParserLINE_COMMENT         = 47
	ClassAdParserBLOCK_COMMENT        = 48
	ClassAdParserBAD_NUMBER           = 49
	ClassAdParserSTRAY                = 50
)

// ClassAdParser rules.
const (
	ClassAdParserRULE_wholeExpression = 0
	ClassAdParserRULE_wholeRecord     = 1
	ClassAdParserRULE_expression      = 2
	ClassAdParserRULE_branch          = 3
	ClassAdParserRULE_chain           = 4
	ClassAdParserRULE_infix           = 5
	ClassAdParserRULE_operand         = 6
	ClassAdParserRULE_fallback        = 7
	ClassAdParserRULE_postfixed       = 8
	ClassAdParserRULE_suffix          = 9
	ClassAdParserRULE_primary         = 10
	ClassAdParserRULE_arguments       = 11
	ClassAdParserRULE_list            = 12
	ClassAdParserRULE_record          = 13
	ClassAdParserRULE_attribute       = 14
	ClassAdParserRULE_name            = 15
)

// IWholeExpressionContext is an interface to support dynamic dispatch.
type IWholeExpressionContext interface {
	antlr.ParserRuleContext

	// GetParser returns the parser.
	GetParser() antlr.Parser

	// Getter signatures
	Expression() IExpressionContext
	EOF() antlr.TerminalNode

	// IsWholeExpressionContext differentiates from other interfaces.
	IsWholeExpressionContext()
}

type WholeExpressionContext struct {
	antlr.BaseParserRuleContext
	parser antlr.Parser
}

func NewEmptyWholeExpressionContext() *WholeExpressionContext {
	var p = new(WholeExpressionContext)
	antlr.InitBaseParserRuleContext(&p.BaseParserRuleContext, nil, -1)
	p.RuleIndex = ClassAdParserRULE_wholeExpression
	return p
}

func InitEmptyWholeExpressionContext(p *WholeExpressionContext) {
	antlr.InitBaseParserRuleContext(&p.BaseParserRuleContext, nil, -1)
	p.RuleIndex = ClassAdParserRULE_wholeExpression
}

func (*WholeExpressionContext) IsWholeExpressionContext() {}

func NewWholeExpressionContext(parser antlr.Parser, parent antlr.ParserRuleContext, invokingState int) *WholeExpressionContext {
	var p = new(WholeExpressionContext)

	antlr.InitBaseParserRuleContext(&p.BaseParserRuleContext, parent, invokingState)

	p.parser = parser
	p.RuleIndex = ClassAdParserRULE_wholeExpression

	return p
}

func (s *WholeExpressionContext) GetParser() antlr.Parser { return s.parser }

func (s *WholeExpressionContext) Expression() IExpressionContext {
	var t antlr.RuleContext
	for _, ctx := range s.GetChildren() {
		if _, ok := ctx.(IExpressionContext); ok {
			t = ctx.(antlr.RuleContext)
			break
		}
	}

	if t == nil {
		return nil
	}

	return t.(IExpressionContext)
}

func (s *WholeExpressionContext) EOF() antlr.TerminalNode {
	return s.GetToken(ClassAdParserEOF, 0)
}

func (s *WholeExpressionContext) GetRuleContext() antlr.RuleContext {
	return s
}

func (s *WholeExpressionContext) ToStringTree(ruleNames []string, recog antlr.Recognizer) string {
	return antlr.TreesStringTree(s, ruleNames, recog)
}

func (p *ClassAdParser) WholeExpression() (localctx IWholeExpressionContext) {
	localctx = NewWholeExpressionContext(p, p.GetParserRuleContext(), p.GetState())
	p.EnterRule(localctx, 0, ClassAdParserRULE_wholeExpression)
	p.EnterOuterAlt(localctx, 1)
	{
		p.SetState(32)
		p.Expression()
	}
	{
		p.SetState(33)
		p.Match(ClassAdParserEOF)
		if p.HasError() {
			// Recognition error - abort rule
			goto errorExit
		}
	}

	goto errorExit
errorExit:
	if p.HasError() {
		v := p.GetError()
		localctx.SetException(v)
		p.GetErrorHandler().ReportError(p, v)
		p.GetErrorHandler().Recover(p, v)
		p.SetError(nil)
	}
	p.ExitRule()
	return localctx
}

// IWholeRecordContext is an interface to support dynamic dispatch.
type IWholeRecordContext interface {
	antlr.ParserRuleContext

	// GetParser returns the parser.
	GetParser() antlr.Parser

	// Getter signatures
	Record() IRecordContext
	EOF() antlr.TerminalNode

	// IsWholeRecordContext differentiates from other interfaces.
	IsWholeRecordContext()
}

type WholeRecordContext struct {
	antlr.BaseParserRuleContext
	parser antlr.Parser
}

func NewEmptyWholeRecordContext() *WholeRecordContext {
	var p = new(WholeRecordContext)
	antlr.InitBaseParserRuleContext(&p.BaseParserRuleContext, nil, -1)
	p.RuleIndex = ClassAdParserRULE_wholeRecord
	return p
}

func InitEmptyWholeRecordContext(p *WholeRecordContext) {
	antlr.InitBaseParserRuleContext(&p.BaseParserRuleContext, nil, -1)
	p.RuleIndex = ClassAdParserRULE_wholeRecord
}

func (*WholeRecordContext) IsWholeRecordContext() {}

func NewWholeRecordContext(parser antlr.Parser, parent antlr.ParserRuleContext, invokingState int) *WholeRecordContext {
	var p = new(WholeRecordContext)

	antlr.InitBaseParserRuleContext(&p.BaseParserRuleContext, parent, invokingState)

	p.parser = parser
	p.RuleIndex = ClassAdParserRULE_wholeRecord

	return p
}

func (s *WholeRecordContext) GetParser() antlr.Parser { return s.parser }

func (s *WholeRecordContext) Record() IRecordContext {
	var t antlr.RuleContext
	for _, ctx := range s.GetChildren() {
		if _, ok := ctx.(IRecordContext); ok {
			t = ctx.(antlr.RuleContext)
			break
		}
	}

	if t == nil {
		return nil
	}

	return t.(IRecordContext)
}

func (s *WholeRecordContext) EOF() antlr.TerminalNode {
	return s.GetToken(ClassAdParserEOF, 0)
}

func (s *WholeRecordContext) GetRuleContext() antlr.RuleContext {
	return s
}

func (s *WholeRecordContext) ToStringTree(ruleNames []string, recog antlr.Recognizer) string {
	return antlr.TreesStringTree(s, ruleNames, recog)
}

func (p *ClassAdParser) WholeRecord() (localctx IWholeRecordContext) {
	localctx = NewWholeRecordContext(p, p.GetParserRuleContext(), p.GetState())
	p.EnterRule(localctx, 2, ClassAdParserRULE_wholeRecord)
	p.EnterOuterAlt(localctx, 1)
	{
		p.SetState(35)
		p.Record()
	}
	{
		p.SetState(36)
		p.Match(ClassAdParserEOF)
		if p.HasError() {
			// Recognition error - abort rule
			goto errorExit
		}
	}

	goto errorExit
errorExit:
	if p.HasError() {
		v := p.GetError()
		localctx.SetException(v)
		p.GetErrorHandler().ReportError(p, v)
		p.GetErrorHandler().Recover(p, v)
		p.SetError(nil)
	}
	p.ExitRule()
	return localctx
}

// IExpressionContext is an interface to support dynamic dispatch.
type IExpressionContext interface {
	antlr.ParserRuleContext

	// GetParser returns the parser.
	GetParser() antlr.Parser

	// Getter signatures
	Chain() IChainContext
	AllBranch() []IBranchContext
	Branch(i int) IBranchContext

	// IsExpressionContext differentiates from other interfaces.
	IsExpressionContext()
}

type ExpressionContext struct {
	antlr.BaseParserRuleContext
	parser antlr.Parser
}

func NewEmptyExpressionContext() *ExpressionContext {
	var p = new(ExpressionContext)
	antlr.InitBaseParserRuleContext(&p.BaseParserRuleContext, nil, -1)
	p.RuleIndex = ClassAdParserRULE_expression
	return p
}

func InitEmptyExpressionContext(p *ExpressionContext) {
	antlr.InitBaseParserRuleContext(&p.BaseParserRuleContext, nil, -1)
	p.RuleIndex = ClassAdParserRULE_expression
}

func (*ExpressionContext) IsExpressionContext() {}

func NewExpressionContext(parser antlr.Parser, parent antlr.ParserRuleContext, invokingState int) *ExpressionContext {
	var p = new(ExpressionContext)

	antlr.InitBaseParserRuleContext(&p.BaseParserRuleContext, parent, invokingState)

	p.parser = parser
	p.RuleIndex = ClassAdParserRULE_expression

	return p
}

func (s *ExpressionContext) GetParser() antlr.Parser { return s.parser }

func (s *ExpressionContext) Chain() IChainContext {
	var t antlr.RuleContext
	for _, ctx := range s.GetChildren() {
		if _, ok := ctx.(IChainContext); ok {
			t = ctx.(antlr.RuleContext)
			break
		}
	}

	if t == nil {
		return nil
	}

	return t.(IChainContext)
}

func (s *ExpressionContext) AllBranch() []IBranchContext {
	children := s.GetChildren()
	len := 0
	for _, ctx := range children {
		if _, ok := ctx.(IBranchContext); ok {
			len++
		}
	}

	tst := make([]IBranchContext, len)
	i := 0
	for _, ctx := range children {
		if t, ok := ctx.(IBranchContext); ok {
			tst[i] = t.(IBranchContext)
			i++
		}
	}

	return tst
}

func (s *ExpressionContext) Branch(i int) IBranchContext {
	var t antlr.RuleContext
	j := 0
	for _, ctx := range s.GetChildren() {
		if _, ok := ctx.(IBranchContext); ok {
			if j == i {
				t = ctx.(antlr.RuleContext)
				break
			}
			j++
		}
	}

	if t == nil {
		return nil
	}

	return t.(IBranchContext)
}

func (s *ExpressionContext) GetRuleContext() antlr.RuleContext {
	return s
}

func (s *ExpressionContext) ToStringTree(ruleNames []string, recog antlr.Recognizer) string {
	return antlr.TreesStringTree(s, ruleNames, recog)
}

func (p *ClassAdParser) Expression() (localctx IExpressionContext) {
	localctx = NewExpressionContext(p, p.GetParserRuleContext(), p.GetState())
	p.EnterRule(localctx, 4, ClassAdParserRULE_expression)
	var _la int

	p.EnterOuterAlt(localctx, 1)
	{
		p.SetState(38)
		p.Chain()
	}
	p.SetState(42)
	p.GetErrorHandler().Sync(p)
	if p.HasError() {
		goto errorExit
	}
	_la = p.GetTokenStream().LA(1)

	for _la == ClassAdParserQUESTION {
		{
			p.SetState(39)
			p.Branch()
		}

		p.SetState(44)
		p.GetErrorHandler().Sync(p)
		if p.HasError() {
			goto errorExit
		}
		_la = p.GetTokenStream().LA(1)
	}

	goto errorExit
errorExit:
	if p.HasError() {
		v := p.GetError()
		localctx.SetException(v)
		p.GetErrorHandler().ReportError(p, v)
		p.GetErrorHandler().Recover(p, v)
		p.SetError(nil)
	}
	p.ExitRule()
	return localctx
}

// IBranchContext is an interface to support dynamic dispatch.
type IBranchContext interface {
	antlr.ParserRuleContext

	// GetParser returns the parser.
	GetParser() antlr.Parser

	// Getter signatures
	QUESTION() antlr.TerminalNode
	COLON() antlr.TerminalNode
	Chain() IChainContext
	Expression() IExpressionContext

	// IsBranchContext differentiates from other interfaces.
	IsBranchContext()
}

type BranchContext struct {
	antlr.BaseParserRuleContext
	parser antlr.Parser
}

func NewEmptyBranchContext() *BranchContext {
	var p = new(BranchContext)
	antlr.InitBaseParserRuleContext(&p.BaseParserRuleContext, nil, -1)
	p.RuleIndex = ClassAdParserRULE_branch
	return p
}

func InitEmptyBranchContext(p *BranchContext) {
	antlr.InitBaseParserRuleContext(&p.BaseParserRuleContext, nil, -1)
	p.RuleIndex = ClassAdParserRULE_branch
}

func (*BranchContext) IsBranchContext() {}

func NewBranchContext(parser antlr.Parser, parent antlr.ParserRuleContext, invokingState int) *BranchContext {
	var p = new(BranchContext)

	antlr.InitBaseParserRuleContext(&p.BaseParserRuleContext, parent, invokingState)

	p.parser = parser
	p.RuleIndex = ClassAdParserRULE_branch

	return p
}

func (s *BranchContext) GetParser() antlr.Parser { return s.parser }

func (s *BranchContext) QUESTION() antlr.TerminalNode {
	return s.GetToken(ClassAdParserQUESTION, 0)
}

func (s *BranchContext) COLON() antlr.TerminalNode {
	return s.GetToken(ClassAdParserCOLON, 0)
}

func (s *BranchContext) Chain() IChainContext {
	var t antlr.RuleContext
	for _, ctx := range s.GetChildren() {
		if _, ok := ctx.(IChainContext); ok {
			t = ctx.(antlr.RuleContext)
			break
		}
	}

	if t == nil {
		return nil
	}

	return t.(IChainContext)
}

func (s *BranchContext) Expression() IExpressionContext {
	var t antlr.RuleContext
	for _, ctx := range s.GetChildren() {
		if _, ok := ctx.(IExpressionContext); ok {
			t = ctx.(antlr.RuleContext)
			break
		}
	}

	if t == nil {
		return nil
	}

	return t.(IExpressionContext)
}

func (s *BranchContext) GetRuleContext() antlr.RuleContext {
	return s
}

func (s *BranchContext) ToStringTree(ruleNames []string, recog antlr.Recognizer) string {
	return antlr.TreesStringTree(s, ruleNames, recog)
}

func (p *ClassAdParser) Branch() (localctx IBranchContext) {
	localctx = NewBranchContext(p, p.GetParserRuleContext(), p.GetState())
	p.EnterRule(localctx, 6, ClassAdParserRULE_branch)
	var _la int

	p.EnterOuterAlt(localctx, 1)
	{
		p.SetState(45)
		p.Match(ClassAdParserQUESTION)
		if p.HasError() {
			// Recognition error - abort rule
			goto errorExit
		}
	}
	p.SetState(47)
	p.GetErrorHandler().Sync(p)
	if p.HasError() {
		goto errorExit
	}
	_la = p.GetTokenStream().LA(1)

	if (int64(_la) & ^0x3f) == 0 && ((int64(1)<<_la)&68895778013214) != 0 {
		{
			p.SetState(46)
			p.Expression()
		}

	}
	{
		p.SetState(49)
		p.Match(ClassAdParserCOLON)
		if p.HasError() {
			// Recognition error - abort rule
			goto errorExit
		}
	}
	{
		p.SetState(50)
		p.Chain()
	}

	goto errorExit
errorExit:
	if p.HasError() {
		v := p.GetError()
		localctx.SetException(v)
		p.GetErrorHandler().ReportError(p, v)
		p.GetErrorHandler().Recover(p, v)
		p.SetError(nil)
	}
	p.ExitRule()
	return localctx
}

// IChainContext is an interface to support dynamic dispatch.
type IChainContext interface {
	antlr.ParserRuleContext

	// GetParser returns the parser.
	GetParser() antlr.Parser

	// Getter signatures
	AllOperand() []IOperandContext
	Operand(i int) IOperandContext
	AllInfix() []IInfixContext
	Infix(i int) IInfixContext

	// IsChainContext differentiates from other interfaces.
	IsChainContext()
}

type ChainContext struct {
	antlr.BaseParserRuleContext
	parser antlr.Parser
}

func NewEmptyChainContext() *ChainContext {
	var p = new(ChainContext)
	antlr.InitBaseParserRuleContext(&p.BaseParserRuleContext, nil, -1)
	p.RuleIndex = ClassAdParserRULE_chain
	return p
}

func InitEmptyChainContext(p *ChainContext) {
	antlr.InitBaseParserRuleContext(&p.BaseParserRuleContext, nil, -1)
	p.RuleIndex = ClassAdParserRULE_chain
}

func (*ChainContext) IsChainContext() {}

func NewChainContext(parser antlr.Parser, parent antlr.ParserRuleContext, invokingState int) *ChainContext {
	var p = new(ChainContext)

	antlr.InitBaseParserRuleContext(&p.BaseParserRuleContext, parent, invokingState)

	p.parser = parser
	p.RuleIndex = ClassAdParserRULE_chain

	return p
}

func (s *ChainContext) GetParser() antlr.Parser { return s.parser }

func (s *ChainContext) AllOperand() []IOperandContext {
	children := s.GetChildren()
	len := 0
	for _, ctx := range children {
		if _, ok := ctx.(IOperandContext); ok {
			len++
		}
	}

	tst := make([]IOperandContext, len)
	i := 0
	for _, ctx := range children {
		if t, ok := ctx.(IOperandContext); ok {
			tst[i] = t.(IOperandContext)
			i++
		}
	}

	return tst
}

func (s *ChainContext) Operand(i int) IOperandContext {
	var t antlr.RuleContext
	j := 0
	for _, ctx := range s.GetChildren() {
		if _, ok := ctx.(IOperandContext); ok {
			if j == i {
				t = ctx.(antlr.RuleContext)
				break
			}
			j++
		}
	}

	if t == nil {
		return nil
	}

	return t.(IOperandContext)
}

func (s *ChainContext) AllInfix() []IInfixContext {
	children := s.GetChildren()
	len := 0
	for _, ctx := range children {
		if _, ok := ctx.(IInfixContext); ok {
			len++
		}
	}

	tst := make([]IInfixContext, len)
	i := 0
	for _, ctx := range children {
		if t, ok := ctx.(IInfixContext); ok {
			tst[i] = t.(IInfixContext)
			i++
		}
	}

	return tst
}

func (s *ChainContext) Infix(i int) IInfixContext {
	var t antlr.RuleContext
	j := 0
	for _, ctx := range s.GetChildren() {
		if _, ok := ctx.(IInfixContext); ok {
			if j == i {
				t = ctx.(antlr.RuleContext)
				break
			}
			j++
		}
	}

	if t == nil {
		return nil
	}

	return t.(IInfixContext)
}

func (s *ChainContext) GetRuleContext() antlr.RuleContext {
	return s
}

func (s *ChainContext) ToStringTree(ruleNames []string, recog antlr.Recognizer) string {
	return antlr.TreesStringTree(s, ruleNames, recog)
}

func (p *ClassAdParser) Chain() (localctx IChainContext) {
	localctx = NewChainContext(p, p.GetParserRuleContext(), p.GetState())
	p.EnterRule(localctx, 8, ClassAdParserRULE_chain)
	var _la int

	p.EnterOuterAlt(localctx, 1)
	{
		p.SetState(52)
		p.Operand()
	}
	p.SetState(58)
	p.GetErrorHandler().Sync(p)
	if p.HasError() {
		goto errorExit
	}
	_la = p.GetTokenStream().LA(1)

	for (int64(_la) & ^0x3f) == 0 && ((int64(1)<<_la)&67108832) != 0 {
		{
			p.SetState(53)
			p.Infix()
		}
		{
			p.SetState(54)
			p.Operand()
		}

		p.SetState(60)
		p.GetErrorHandler().Sync(p)
		if p.HasError() {
			goto errorExit
		}
		_la = p.GetTokenStream().LA(1)
	}

	goto errorExit
errorExit:
	if p.HasError() {
		v := p.GetError()
		localctx.SetException(v)
		p.GetErrorHandler().ReportError(p, v)
		p.GetErrorHandler().Recover(p, v)
		p.SetError(nil)
	}
	p.ExitRule()
	return localctx
}

// IInfixContext is an interface to support dynamic dispatch.
type IInfixContext interface {
	antlr.ParserRuleContext

	// GetParser returns the parser.
	GetParser() antlr.Parser

	// Getter signatures
	OR() antlr.TerminalNode
	AND() antlr.TerminalNode
	BIT_OR() antlr.TerminalNode
	BIT_XOR() antlr.TerminalNode
	BIT_AND() antlr.TerminalNode
	EQUAL() antlr.TerminalNode
	NOT_EQUAL() antlr.TerminalNode
	IS() antlr.TerminalNode
	ISNT() antlr.TerminalNode
	LESS() antlr.TerminalNode
	LESS_EQUAL() antlr.TerminalNode
	GREATER() antlr.TerminalNode
	GREATER_EQUAL() antlr.TerminalNode
	SHIFT_LEFT() antlr.TerminalNode
	SHIFT_RIGHT() antlr.TerminalNode
	SHIFT_RIGHT_UNSIGNED() antlr.TerminalNode
	PLUS() antlr.TerminalNode
	MINUS() antlr.TerminalNode
	TIMES() antlr.TerminalNode
	DIVIDE() antlr.TerminalNode
	MODULO() antlr.TerminalNode

	// IsInfixContext differentiates from other interfaces.
	IsInfixContext()
}

type InfixContext struct {
	antlr.BaseParserRuleContext
	parser antlr.Parser
}

func NewEmptyInfixContext() *InfixContext {
	var p = new(InfixContext)
	antlr.InitBaseParserRuleContext(&p.BaseParserRuleContext, nil, -1)
	p.RuleIndex = ClassAdParserRULE_infix
	return p
}

func InitEmptyInfixContext(p *InfixContext) {
	antlr.InitBaseParserRuleContext(&p.BaseParserRuleContext, nil, -1)
	p.RuleIndex = ClassAdParserRULE_infix
}

func (*InfixContext) IsInfixContext() {}

func NewInfixContext(parser antlr.Parser, parent antlr.ParserRuleContext, invokingState int) *InfixContext {
	var p = new(InfixContext)

	antlr.InitBaseParserRuleContext(&p.BaseParserRuleContext, parent, invokingState)

	p.parser = parser
	p.RuleIndex = ClassAdParserRULE_infix

	return p
}

func (s *InfixContext) GetParser() antlr.Parser { return s.parser }

func (s *InfixContext) OR() antlr.TerminalNode {
	return s.GetToken(ClassAdParserOR, 0)
}

func (s *InfixContext) AND() antlr.TerminalNode {
	return s.GetToken(ClassAdParserAND, 0)
}

func (s *InfixContext) BIT_OR() antlr.TerminalNode {
	return s.GetToken(ClassAdParserBIT_OR, 0)
}

func (s *InfixContext) BIT_XOR() antlr.TerminalNode {
	return s.GetToken(ClassAdParserBIT_XOR, 0)
}

func (s *InfixContext) BIT_AND() antlr.TerminalNode {
	return s.GetToken(ClassAdParserBIT_AND, 0)
}

func (s *InfixContext) EQUAL() antlr.TerminalNode {
	return s.GetToken(ClassAdParserEQUAL, 0)
}

func (s *InfixContext) NOT_EQUAL() antlr.TerminalNode {
	return s.GetToken(ClassAdParserNOT_EQUAL, 0)
}

func (s *InfixContext) IS() antlr.TerminalNode {
	return s.GetToken(ClassAdParserIS, 0)
}

func (s *InfixContext) ISNT() antlr.TerminalNode {
	return s.GetToken(ClassAdParserISNT, 0)
}

func (s *InfixContext) LESS() antlr.TerminalNode {
	return s.GetToken(ClassAdParserLESS, 0)
}

func (s *InfixContext) LESS_EQUAL() antlr.TerminalNode {
	return s.GetToken(ClassAdParserLESS_EQUAL, 0)
}

func (s *InfixContext) GREATER() antlr.TerminalNode {
	return s.GetToken(ClassAdParserGREATER, 0)
}

func (s *InfixContext) GREATER_EQUAL() antlr.TerminalNode {
	return s.GetToken(ClassAdParserGREATER_EQUAL, 0)
}

func (s *InfixContext) SHIFT_LEFT() antlr.TerminalNode {
	return s.GetToken(ClassAdParserSHIFT_LEFT, 0)
}

func (s *InfixContext) SHIFT_RIGHT() antlr.TerminalNode {
	return s.GetToken(ClassAdParserSHIFT_RIGHT, 0)
}

func (s *InfixContext) SHIFT_RIGHT_UNSIGNED() antlr.TerminalNode {
	return s.GetToken(ClassAdParserSHIFT_RIGHT_UNSIGNED, 0)
}

func (s *InfixContext) PLUS() antlr.TerminalNode {
	return s.GetToken(ClassAdParserPLUS, 0)
}

func (s *InfixContext) MINUS() antlr.TerminalNode {
	return s.GetToken(ClassAdParserMINUS, 0)
}

func (s *InfixContext) TIMES() antlr.TerminalNode {
	return s.GetToken(ClassAdParserTIMES, 0)
}

func (s *InfixContext) DIVIDE() antlr.TerminalNode {
	return s.GetToken(ClassAdParserDIVIDE, 0)
}

func (s *InfixContext) MODULO() antlr.TerminalNode {
	return s.GetToken(ClassAdParserMODULO, 0)
}

func (s *InfixContext) GetRuleContext() antlr.RuleContext {
	return s
}

func (s *InfixContext) ToStringTree(ruleNames []string, recog antlr.Recognizer) string {
	return antlr.TreesStringTree(s, ruleNames, recog)
}

func (p *ClassAdParser) Infix() (localctx IInfixContext) {
	localctx = NewInfixContext(p, p.GetParserRuleContext(), p.GetState())
	p.EnterRule(localctx, 10, ClassAdParserRULE_infix)
	var _la int

	p.EnterOuterAlt(localctx, 1)
	{
		p.SetState(61)
		_la = p.GetTokenStream().LA(1)

		if !((int64(_la) & ^0x3f) == 0 && ((int64(1)<<_la)&67108832) != 0) {
			p.GetErrorHandler().RecoverInline(p)
		} else {
			p.GetErrorHandler().ReportMatch(p)
			p.Consume()
		}
	}

	goto errorExit
errorExit:
	if p.HasError() {
		v := p.GetError()
		localctx.SetException(v)
		p.GetErrorHandler().ReportError(p, v)
		p.GetErrorHandler().Recover(p, v)
		p.SetError(nil)
	}
	p.ExitRule()
	return localctx
}

// IOperandContext is an interface to support dynamic dispatch.
type IOperandContext interface {
	antlr.ParserRuleContext

	// GetParser returns the parser.
	GetParser() antlr.Parser

	// Getter signatures
	Postfixed() IPostfixedContext
	AllFallback() []IFallbackContext
	Fallback(i int) IFallbackContext
	AllMINUS() []antlr.TerminalNode
	MINUS(i int) antlr.TerminalNode
	AllPLUS() []antlr.TerminalNode
	PLUS(i int) antlr.TerminalNode
	AllNOT() []antlr.TerminalNode
	NOT(i int) antlr.TerminalNode
	AllBIT_NOT() []antlr.TerminalNode
	BIT_NOT(i int) antlr.TerminalNode

	// IsOperandContext differentiates from other interfaces.
	IsOperandContext()
}

type OperandContext struct {
	antlr.BaseParserRuleContext
	parser antlr.Parser
}

func NewEmptyOperandContext() *OperandContext {
	var p = new(OperandContext)
	antlr.InitBaseParserRuleContext(&p.BaseParserRuleContext, nil, -1)
	p.RuleIndex = ClassAdParserRULE_operand
	return p
}

func InitEmptyOperandContext(p *OperandContext) {
	antlr.InitBaseParserRuleContext(&p.BaseParserRuleContext, nil, -1)
	p.RuleIndex = ClassAdParserRULE_operand
}

func (*OperandContext) IsOperandContext() {}

func NewOperandContext(parser antlr.Parser, parent antlr.ParserRuleContext, invokingState int) *OperandContext {
	var p = new(OperandContext)

	antlr.InitBaseParserRuleContext(&p.BaseParserRuleContext, parent, invokingState)

	p.parser = parser
	p.RuleIndex = ClassAdParserRULE_operand

	return p
}

func (s *OperandContext) GetParser() antlr.Parser { return s.parser }

func (s *OperandContext) Postfixed() IPostfixedContext {
	var t antlr.RuleContext
	for _, ctx := range s.GetChildren() {
		if _, ok := ctx.(IPostfixedContext); ok {
			t = ctx.(antlr.RuleContext)
			break
		}
	}

	if t == nil {
		return nil
	}

	return t.(IPostfixedContext)
}

func (s *OperandContext) AllFallback() []IFallbackContext {
	children := s.GetChildren()
	len := 0
	for _, ctx := range children {
		if _, ok := ctx.(IFallbackContext); ok {
			len++
		}
	}

	tst := make([]IFallbackContext, len)
	i := 0
	for _, ctx := range children {
		if t, ok := ctx.(IFallbackContext); ok {
			tst[i] = t.(IFallbackContext)
			i++
		}
	}

	return tst
}

func (s *OperandContext) Fallback(i int) IFallbackContext {
	var t antlr.RuleContext
	j := 0
	for _, ctx := range s.GetChildren() {
		if _, ok := ctx.(IFallbackContext); ok {
			if j == i {
				t = ctx.(antlr.RuleContext)
				break
			}
			j++
		}
	}

	if t == nil {
		return nil
	}

	return t.(IFallbackContext)
}

func (s *OperandContext) AllMINUS() []antlr.TerminalNode {
	return s.GetTokens(ClassAdParserMINUS)
}

func (s *OperandContext) MINUS(i int) antlr.TerminalNode {
	return s.GetToken(ClassAdParserMINUS, i)
}

func (s *OperandContext) AllPLUS() []antlr.TerminalNode {
	return s.GetTokens(ClassAdParserPLUS)
}

func (s *OperandContext) PLUS(i int) antlr.TerminalNode {
	return s.GetToken(ClassAdParserPLUS, i)
}

func (s *OperandContext) AllNOT() []antlr.TerminalNode {
	return s.GetTokens(ClassAdParserNOT)
}

func (s *OperandContext) NOT(i int) antlr.TerminalNode {
	return s.GetToken(ClassAdParserNOT, i)
}

func (s *OperandContext) AllBIT_NOT() []antlr.TerminalNode {
	return s.GetTokens(ClassAdParserBIT_NOT)
}

func (s *OperandContext) BIT_NOT(i int) antlr.TerminalNode {
	return s.GetToken(ClassAdParserBIT_NOT, i)
}

func (s *OperandContext) GetRuleContext() antlr.RuleContext {
	return s
}

func (s *OperandContext) ToStringTree(ruleNames []string, recog antlr.Recognizer) string {
	return antlr.TreesStringTree(s, ruleNames, recog)
}

func (p *ClassAdParser) Operand() (localctx IOperandContext) {
	localctx = NewOperandContext(p, p.GetParserRuleContext(), p.GetState())
	p.EnterRule(localctx, 12, ClassAdParserRULE_operand)
	var _la int

	p.EnterOuterAlt(localctx, 1)
	p.SetState(66)
	p.GetErrorHandler().Sync(p)
	if p.HasError() {
		goto errorExit
	}
	_la = p.GetTokenStream().LA(1)

	for (int64(_la) & ^0x3f) == 0 && ((int64(1)<<_la)&207618048) != 0 {
		{
			p.SetState(63)
			_la = p.GetTokenStream().LA(1)

			if !((int64(_la) & ^0x3f) == 0 && ((int64(1)<<_la)&207618048) != 0) {
				p.GetErrorHandler().RecoverInline(p)
			} else {
				p.GetErrorHandler().ReportMatch(p)
				p.Consume()
			}
		}

		p.SetState(68)
		p.GetErrorHandler().Sync(p)
		if p.HasError() {
			goto errorExit
		}
		_la = p.GetTokenStream().LA(1)
	}
	{
		p.SetState(69)
		p.Postfixed()
	}
	p.SetState(73)
	p.GetErrorHandler().Sync(p)
	if p.HasError() {
		goto errorExit
	}
	_la = p.GetTokenStream().LA(1)

	for _la == ClassAdParserELVIS {
		{
			p.SetState(70)
			p.Fallback()
		}

		p.SetState(75)
		p.GetErrorHandler().Sync(p)
		if p.HasError() {
			goto errorExit
		}
		_la = p.GetTokenStream().LA(1)
	}

	goto errorExit
errorExit:
	if p.HasError() {
		v := p.GetError()
		localctx.SetException(v)
		p.GetErrorHandler().ReportError(p, v)
		p.GetErrorHandler().Recover(p, v)
		p.SetError(nil)
	}
	p.ExitRule()
	return localctx
}

// IFallbackContext is an interface to support dynamic dispatch.
type IFallbackContext interface {
	antlr.ParserRuleContext

	// GetParser returns the parser.
	GetParser() antlr.Parser

	// Getter signatures
	ELVIS() antlr.TerminalNode
	Postfixed() IPostfixedContext
	MINUS() antlr.TerminalNode

	// IsFallbackContext differentiates from other interfaces.
	IsFallbackContext()
}

type FallbackContext struct {
	antlr.BaseParserRuleContext
	parser antlr.Parser
}

func NewEmptyFallbackContext() *FallbackContext {
	var p = new(FallbackContext)
	antlr.InitBaseParserRuleContext(&p.BaseParserRuleContext, nil, -1)
	p.RuleIndex = ClassAdParserRULE_fallback
	return p
}

func InitEmptyFallbackContext(p *FallbackContext) {
	antlr.InitBaseParserRuleContext(&p.BaseParserRuleContext, nil, -1)
	p.RuleIndex = ClassAdParserRULE_fallback
}

func (*FallbackContext) IsFallbackContext() {}

func NewFallbackContext(parser antlr.Parser, parent antlr.ParserRuleContext, invokingState int) *FallbackContext {
	var p = new(FallbackContext)

	antlr.InitBaseParserRuleContext(&p.BaseParserRuleContext, parent, invokingState)

	p.parser = parser
	p.RuleIndex = ClassAdParserRULE_fallback

	return p
}

func (s *FallbackContext) GetParser() antlr.Parser { return s.parser }

func (s *FallbackContext) ELVIS() antlr.TerminalNode {
	return s.GetToken(ClassAdParserELVIS, 0)
}

func (s *FallbackContext) Postfixed() IPostfixedContext {
	var t antlr.RuleContext
	for _, ctx := range s.GetChildren() {
		if _, ok := ctx.(IPostfixedContext); ok {
			t = ctx.(antlr.RuleContext)
			break
		}
	}

	if t == nil {
		return nil
	}

	return t.(IPostfixedContext)
}

func (s *FallbackContext) MINUS() antlr.TerminalNode {
	return s.GetToken(ClassAdParserMINUS, 0)
}

func (s *FallbackContext) GetRuleContext() antlr.RuleContext {
	return s
}

func (s *FallbackContext) ToStringTree(ruleNames []string, recog antlr.Recognizer) string {
	return antlr.TreesStringTree(s, ruleNames, recog)
}

func (p *ClassAdParser) Fallback() (localctx IFallbackContext) {
	localctx = NewFallbackContext(p, p.GetParserRuleContext(), p.GetState())
	p.EnterRule(localctx, 14, ClassAdParserRULE_fallback)
	var _la int

	p.EnterOuterAlt(localctx, 1)
	{
		p.SetState(76)
		p.Match(ClassAdParserELVIS)
		if p.HasError() {
			// Recognition error - abort rule
			goto errorExit
		}
	}
	p.SetState(78)
	p.GetErrorHandler().Sync(p)
	if p.HasError() {
		goto errorExit
	}
	_la = p.GetTokenStream().LA(1)

	if _la == ClassAdParserMINUS {
		{
			p.SetState(77)
			p.Match(ClassAdParserMINUS)
			if p.HasError() {
				// Recognition error - abort rule
				goto errorExit
			}
		}

	}
	{
		p.SetState(80)
		p.Postfixed()
	}

	goto errorExit
errorExit:
	if p.HasError() {
		v := p.GetError()
		localctx.SetException(v)
		p.GetErrorHandler().ReportError(p, v)
		p.GetErrorHandler().Recover(p, v)
		p.SetError(nil)
	}
	p.ExitRule()
	return localctx
}

// IPostfixedContext is an interface to support dynamic dispatch.
type IPostfixedContext interface {
	antlr.ParserRuleContext

	// GetParser returns the parser.
	GetParser() antlr.Parser

	// Getter signatures
	Primary() IPrimaryContext
	AllSuffix() []ISuffixContext
	Suffix(i int) ISuffixContext

	// IsPostfixedContext differentiates from other interfaces.
	IsPostfixedContext()
}

type PostfixedContext struct {
	antlr.BaseParserRuleContext
	parser antlr.Parser
}

func NewEmptyPostfixedContext() *PostfixedContext {
	var p = new(PostfixedContext)
	antlr.InitBaseParserRuleContext(&p.BaseParserRuleContext, nil, -1)
	p.RuleIndex = ClassAdParserRULE_postfixed
	return p
}

func InitEmptyPostfixedContext(p *PostfixedContext) {
	antlr.InitBaseParserRuleContext(&p.BaseParserRuleContext, nil, -1)
	p.RuleIndex = ClassAdParserRULE_postfixed
}

func (*PostfixedContext) IsPostfixedContext() {}

func NewPostfixedContext(parser antlr.Parser, parent antlr.ParserRuleContext, invokingState int) *PostfixedContext {
	var p = new(PostfixedContext)

	antlr.InitBaseParserRuleContext(&p.BaseParserRuleContext, parent, invokingState)

	p.parser = parser
	p.RuleIndex = ClassAdParserRULE_postfixed

	return p
}

func (s *PostfixedContext) GetParser() antlr.Parser { return s.parser }

func (s *PostfixedContext) Primary() IPrimaryContext {
	var t antlr.RuleContext
	for _, ctx := range s.GetChildren() {
		if _, ok := ctx.(IPrimaryContext); ok {
			t = ctx.(antlr.RuleContext)
			break
		}
	}

	if t == nil {
		return nil
	}

	return t.(IPrimaryContext)
}

func (s *PostfixedContext) AllSuffix() []ISuffixContext {
	children := s.GetChildren()
	len := 0
	for _, ctx := range children {
		if _, ok := ctx.(ISuffixContext); ok {
			len++
		}
	}

	tst := make([]ISuffixContext, len)
	i := 0
	for _, ctx := range children {
		if t, ok := ctx.(ISuffixContext); ok {
			tst[i] = t.(ISuffixContext)
			i++
		}
	}

	return tst
}

func (s *PostfixedContext) Suffix(i int) ISuffixContext {
	var t antlr.RuleContext
	j := 0
	for _, ctx := range s.GetChildren() {
		if _, ok := ctx.(ISuffixContext); ok {
			if j == i {
				t = ctx.(antlr.RuleContext)
				break
			}
			j++
		}
	}

	if t == nil {
		return nil
	}

	return t.(ISuffixContext)
}

func (s *PostfixedContext) GetRuleContext() antlr.RuleContext {
	return s
}

func (s *PostfixedContext) ToStringTree(ruleNames []string, recog antlr.Recognizer) string {
	return antlr.TreesStringTree(s, ruleNames, recog)
}

func (p *ClassAdParser) Postfixed() (localctx IPostfixedContext) {
	localctx = NewPostfixedContext(p, p.GetParserRuleContext(), p.GetState())
	p.EnterRule(localctx, 16, ClassAdParserRULE_postfixed)
	var _la int

	p.EnterOuterAlt(localctx, 1)
	{
		p.SetState(82)
		p.Primary()
	}
	p.SetState(86)
	p.GetErrorHandler().Sync(p)
	if p.HasError() {
		goto errorExit
	}
	_la = p.GetTokenStream().LA(1)

	for _la == ClassAdParserDOT || _la == ClassAdParserLBRACKET {
		{
			p.SetState(83)
			p.Suffix()
		}

		p.SetState(88)
		p.GetErrorHandler().Sync(p)
		if p.HasError() {
			goto errorExit
		}
		_la = p.GetTokenStream().LA(1)
	}

	goto errorExit
errorExit:
	if p.HasError() {
		v := p.GetError()
		localctx.SetException(v)
		p.GetErrorHandler().ReportError(p, v)
		p.GetErrorHandler().Recover(p, v)
		p.SetError(nil)
	}
	p.ExitRule()
	return localctx
}

// ISuffixContext is an interface to support dynamic dispatch.
type ISuffixContext interface {
	antlr.ParserRuleContext

	// GetParser returns the parser.
	GetParser() antlr.Parser

	// Getter signatures
	DOT() antlr.TerminalNode
	Name() INameContext
	LBRACKET() antlr.TerminalNode
	Expression() IExpressionContext
	RBRACKET() antlr.TerminalNode

	// IsSuffixContext differentiates from other interfaces.
	IsSuffixContext()
}

type SuffixContext struct {
	antlr.BaseParserRuleContext
	parser antlr.Parser
}

func NewEmptySuffixContext() *SuffixContext {
	var p = new(SuffixContext)
	antlr.InitBaseParserRuleContext(&p.BaseParserRuleContext, nil, -1)
	p.RuleIndex = ClassAdParserRULE_suffix
	return p
}

func InitEmptySuffixContext(p *SuffixContext) {
	antlr.InitBaseParserRuleContext(&p.BaseParserRuleContext, nil, -1)
	p.RuleIndex = ClassAdParserRULE_suffix
}

func (*SuffixContext) IsSuffixContext() {}

func NewSuffixContext(parser antlr.Parser, parent antlr.ParserRuleContext, invokingState int) *SuffixContext {
	var p = new(SuffixContext)

	antlr.InitBaseParserRuleContext(&p.BaseParserRuleContext, parent, invokingState)

	p.parser = parser
	p.RuleIndex = ClassAdParserRULE_suffix

	return p
}

func (s *SuffixContext) GetParser() antlr.Parser { return s.parser }

func (s *SuffixContext) DOT() antlr.TerminalNode {
	return s.GetToken(ClassAdParserDOT, 0)
}

func (s *SuffixContext) Name() INameContext {
	var t antlr.RuleContext
	for _, ctx := range s.GetChildren() {
		if _, ok := ctx.(INameContext); ok {
			t = ctx.(antlr.RuleContext)
			break
		}
	}

	if t == nil {
		return nil
	}

	return t.(INameContext)
}

func (s *SuffixContext) LBRACKET() antlr.TerminalNode {
	return s.GetToken(ClassAdParserLBRACKET, 0)
}

func (s *SuffixContext) Expression() IExpressionContext {
	var t antlr.RuleContext
	for _, ctx := range s.GetChildren() {
		if _, ok := ctx.(IExpressionContext); ok {
			t = ctx.(antlr.RuleContext)
			break
		}
	}

	if t == nil {
		return nil
	}

	return t.(IExpressionContext)
}

func (s *SuffixContext) RBRACKET() antlr.TerminalNode {
	return s.GetToken(ClassAdParserRBRACKET, 0)
}

func (s *SuffixContext) GetRuleContext() antlr.RuleContext {
	return s
}

func (s *SuffixContext) ToStringTree(ruleNames []string, recog antlr.Recognizer) string {
	return antlr.TreesStringTree(s, ruleNames, recog)
}

func (p *ClassAdParser) Suffix() (localctx ISuffixContext) {
	localctx = NewSuffixContext(p, p.GetParserRuleContext(), p.GetState())
	p.EnterRule(localctx, 18, ClassAdParserRULE_suffix)
	p.SetState(95)
	p.GetErrorHandler().Sync(p)
	if p.HasError() {
		goto errorExit
	}

	switch p.GetTokenStream().LA(1) {
	case ClassAdParserDOT:
		p.EnterOuterAlt(localctx, 1)
		{
			p.SetState(89)
			p.Match(ClassAdParserDOT)
			if p.HasError() {
				// Recognition error - abort rule
				goto errorExit
			}
		}
		{
			p.SetState(90)
			p.Name()
		}

	case ClassAdParserLBRACKET:
		p.EnterOuterAlt(localctx, 2)
		{
			p.SetState(91)
			p.Match(ClassAdParserLBRACKET)
			if p.HasError() {
				// Recognition error - abort rule
				goto errorExit
			}
		}
		{
			p.SetState(92)
			p.Expression()
		}
		{
			p.SetState(93)
			p.Match(ClassAdParserRBRACKET)
			if p.HasError() {
				// Recognition error - abort rule
				goto errorExit
			}
		}

	default:
		p.SetError(antlr.NewNoViableAltException(p, nil, nil, nil, nil, nil))
		goto errorExit
	}

	goto errorExit
errorExit:
	if p.HasError() {
		v := p.GetError()
		localctx.SetException(v)
		p.GetErrorHandler().ReportError(p, v)
		p.GetErrorHandler().Recover(p, v)
		p.SetError(nil)
	}
	p.ExitRule()
	return localctx
}

// IPrimaryContext is an interface to support dynamic dispatch.
type IPrimaryContext interface {
	antlr.ParserRuleContext

	// GetParser returns the parser.
	GetParser() antlr.Parser

	// Getter signatures
	INTEGER() antlr.TerminalNode
	REAL() antlr.TerminalNode
	STRING() antlr.TerminalNode
	TRUE() antlr.TerminalNode
	FALSE() antlr.TerminalNode
	UNDEFINED() antlr.TerminalNode
	ERROR() antlr.TerminalNode
	Name() INameContext
	Arguments() IArgumentsContext
	DOT() antlr.TerminalNode
	LPAREN() antlr.TerminalNode
	Expression() IExpressionContext
	RPAREN() antlr.TerminalNode
	List() IListContext
	Record() IRecordContext

	// IsPrimaryContext differentiates from other interfaces.
	IsPrimaryContext()
}

type PrimaryContext struct {
	antlr.BaseParserRuleContext
	parser antlr.Parser
}

func NewEmptyPrimaryContext() *PrimaryContext {
	var p = new(PrimaryContext)
	antlr.InitBaseParserRuleContext(&p.BaseParserRuleContext, nil, -1)
	p.RuleIndex = ClassAdParserRULE_primary
	return p
}

func InitEmptyPrimaryContext(p *PrimaryContext) {
	antlr.InitBaseParserRuleContext(&p.BaseParserRuleContext, nil, -1)
	p.RuleIndex = ClassAdParserRULE_primary
}

func (*PrimaryContext) IsPrimaryContext() {}

func NewPrimaryContext(parser antlr.Parser, parent antlr.ParserRuleContext, invokingState int) *PrimaryContext {
	var p = new(PrimaryContext)

	antlr.InitBaseParserRuleContext(&p.BaseParserRuleContext, parent, invokingState)

	p.parser = parser
	p.RuleIndex = ClassAdParserRULE_primary

	return p
}

func (s *PrimaryContext) GetParser() antlr.Parser { return s.parser }

func (s *PrimaryContext) INTEGER() antlr.TerminalNode {
	return s.GetToken(ClassAdParserINTEGER, 0)
}

func (s *PrimaryContext) REAL() antlr.TerminalNode {
	return s.GetToken(ClassAdParserREAL, 0)
}

func (s *PrimaryContext) STRING() antlr.TerminalNode {
	return s.GetToken(ClassAdParserSTRING, 0)
}

func (s *PrimaryContext) TRUE() antlr.TerminalNode {
	return s.GetToken(ClassAdParserTRUE, 0)
}

func (s *PrimaryContext) FALSE() antlr.TerminalNode {
	return s.GetToken(ClassAdParserFALSE, 0)
}

func (s *PrimaryContext) UNDEFINED() antlr.TerminalNode {
	return s.GetToken(ClassAdParserUNDEFINED, 0)
}

func (s *PrimaryContext) ERROR() antlr.TerminalNode {
	return s.GetToken(ClassAdParserERROR, 0)
}

func (s *PrimaryContext) Name() INameContext {
	var t antlr.RuleContext
	for _, ctx := range s.GetChildren() {
		if _, ok := ctx.(INameContext); ok {
			t = ctx.(antlr.RuleContext)
			break
		}
	}

	if t == nil {
		return nil
	}

	return t.(INameContext)
}

func (s *PrimaryContext) Arguments() IArgumentsContext {
	var t antlr.RuleContext
	for _, ctx := range s.GetChildren() {
		if _, ok := ctx.(IArgumentsContext); ok {
			t = ctx.(antlr.RuleContext)
			break
		}
	}

	if t == nil {
		return nil
	}

	return t.(IArgumentsContext)
}

func (s *PrimaryContext) DOT() antlr.TerminalNode {
	return s.GetToken(ClassAdParserDOT, 0)
}

func (s *PrimaryContext) LPAREN() antlr.TerminalNode {
	return s.GetToken(ClassAdParserLPAREN, 0)
}

func (s *PrimaryContext) Expression() IExpressionContext {
	var t antlr.RuleContext
	for _, ctx := range s.GetChildren() {
		if _, ok := ctx.(IExpressionContext); ok {
			t = ctx.(antlr.RuleContext)
			break
		}
	}

	if t == nil {
		return nil
	}

	return t.(IExpressionContext)
}

func (s *PrimaryContext) RPAREN() antlr.TerminalNode {
	return s.GetToken(ClassAdParserRPAREN, 0)
}

func (s *PrimaryContext) List() IListContext {
	var t antlr.RuleContext
	for _, ctx := range s.GetChildren() {
		if _, ok := ctx.(IListContext); ok {
			t = ctx.(antlr.RuleContext)
			break
		}
	}

	if t == nil {
		return nil
	}

	return t.(IListContext)
}

func (s *PrimaryContext) Record() IRecordContext {
	var t antlr.RuleContext
	for _, ctx := range s.GetChildren() {
		if _, ok := ctx.(IRecordContext); ok {
			t = ctx.(antlr.RuleContext)
			break
		}
	}

	if t == nil {
		return nil
	}

	return t.(IRecordContext)
}

func (s *PrimaryContext) GetRuleContext() antlr.RuleContext {
	return s
}

func (s *PrimaryContext) ToStringTree(ruleNames []string, recog antlr.Recognizer) string {
	return antlr.TreesStringTree(s, ruleNames, recog)
}

func (p *ClassAdParser) Primary() (localctx IPrimaryContext) {
	localctx = NewPrimaryContext(p, p.GetParserRuleContext(), p.GetState())
	p.EnterRule(localctx, 20, ClassAdParserRULE_primary)
	var _la int

	p.SetState(116)
	p.GetErrorHandler().Sync(p)
	if p.HasError() {
		goto errorExit
	}

	switch p.GetTokenStream().LA(1) {
	case ClassAdParserINTEGER:
		p.EnterOuterAlt(localctx, 1)
		{
			p.SetState(97)
			p.Match(ClassAdParserINTEGER)
			if p.HasError() {
				// Recognition error - abort rule
				goto errorExit
			}
		}

	case ClassAdParserREAL:
		p.EnterOuterAlt(localctx, 2)
		{
			p.SetState(98)
			p.Match(ClassAdParserREAL)
			if p.HasError() {
				// Recognition error - abort rule
				goto errorExit
			}
		}

	case ClassAdParserSTRING:
		p.EnterOuterAlt(localctx, 3)
		{
			p.SetState(99)
			p.Match(ClassAdParserSTRING)
			if p.HasError() {
				// Recognition error - abort rule
				goto errorExit
			}
		}

	case ClassAdParserTRUE:
		p.EnterOuterAlt(localctx, 4)
		{
			p.SetState(100)
			p.Match(ClassAdParserTRUE)
			if p.HasError() {
				// Recognition error - abort rule
				goto errorExit
			}
		}

	case ClassAdParserFALSE:
		p.EnterOuterAlt(localctx, 5)
		{
			p.SetState(101)
			p.Match(ClassAdParserFALSE)
			if p.HasError() {
				// Recognition error - abort rule
				goto errorExit
			}
		}

	case ClassAdParserUNDEFINED:
		p.EnterOuterAlt(localctx, 6)
		{
			p.SetState(102)
			p.Match(ClassAdParserUNDEFINED)
			if p.HasError() {
				// Recognition error - abort rule
				goto errorExit
			}
		}

	case ClassAdParserERROR:
		p.EnterOuterAlt(localctx, 7)
		{
			p.SetState(103)
			p.Match(ClassAdParserERROR)
			if p.HasError() {
				// Recognition error - abort rule
				goto errorExit
			}
		}

	case ClassAdParserNAME, ClassAdParserQUOTED_NAME:
		p.EnterOuterAlt(localctx, 8)
		{
			p.SetState(104)
			p.Name()
		}
		p.SetState(106)
		p.GetErrorHandler().Sync(p)
		if p.HasError() {
			goto errorExit
		}
		_la = p.GetTokenStream().LA(1)

		if _la == ClassAdParserLPAREN {
			{
				p.SetState(105)
				p.Arguments()
			}

		}

	case ClassAdParserDOT:
		p.EnterOuterAlt(localctx, 9)
		{
			p.SetState(108)
			p.Match(ClassAdParserDOT)
			if p.HasError() {
				// Recognition error - abort rule
				goto errorExit
			}
		}
		{
			p.SetState(109)
			p.Name()
		}

	case ClassAdParserLPAREN:
		p.EnterOuterAlt(localctx, 10)
		{
			p.SetState(110)
			p.Match(ClassAdParserLPAREN)
			if p.HasError() {
				// Recognition error - abort rule
				goto errorExit
			}
		}
		{
			p.SetState(111)
			p.Expression()
		}
		{
			p.SetState(112)
			p.Match(ClassAdParserRPAREN)
			if p.HasError() {
				// Recognition error - abort rule
				goto errorExit
			}
		}

	case ClassAdParserLBRACE:
		p.EnterOuterAlt(localctx, 11)
		{
			p.SetState(114)
			p.List()
		}

	case ClassAdParserLBRACKET:
		p.EnterOuterAlt(localctx, 12)
		{
			p.SetState(115)
			p.Record()
		}

	default:
		p.SetError(antlr.NewNoViableAltException(p, nil, nil, nil, nil, nil))
		goto errorExit
	}

	goto errorExit
errorExit:
	if p.HasError() {
		v := p.GetError()
		localctx.SetException(v)
		p.GetErrorHandler().ReportError(p, v)
		p.GetErrorHandler().Recover(p, v)
		p.SetError(nil)
	}
	p.ExitRule()
	return localctx
}

// IArgumentsContext is an interface to support dynamic dispatch.
type IArgumentsContext interface {
	antlr.ParserRuleContext

	// GetParser returns the parser.
	GetParser() antlr.Parser

	// Getter signatures
	LPAREN() antlr.TerminalNode
	RPAREN() antlr.TerminalNode
	AllExpression() []IExpressionContext
	Expression(i int) IExpressionContext
	AllCOMMA() []antlr.TerminalNode
	COMMA(i int) antlr.TerminalNode
	AllSEMICOLON() []antlr.TerminalNode
	SEMICOLON(i int) antlr.TerminalNode

	// IsArgumentsContext differentiates from other interfaces.
	IsArgumentsContext()
}

type ArgumentsContext struct {
	antlr.BaseParserRuleContext
	parser antlr.Parser
}

func NewEmptyArgumentsContext() *ArgumentsContext {
	var p = new(ArgumentsContext)
	antlr.InitBaseParserRuleContext(&p.BaseParserRuleContext, nil, -1)
	p.RuleIndex = ClassAdParserRULE_arguments
	return p
}

func InitEmptyArgumentsContext(p *ArgumentsContext) {
	antlr.InitBaseParserRuleContext(&p.BaseParserRuleContext, nil, -1)
	p.RuleIndex = ClassAdParserRULE_arguments
}

func (*ArgumentsContext) IsArgumentsContext() {}

func NewArgumentsContext(parser antlr.Parser, parent antlr.ParserRuleContext, invokingState int) *ArgumentsContext {
	var p = new(ArgumentsContext)

	antlr.InitBaseParserRuleContext(&p.BaseParserRuleContext, parent, invokingState)

	p.parser = parser
	p.RuleIndex = ClassAdParserRULE_arguments

	return p
}

func (s *ArgumentsContext) GetParser() antlr.Parser { return s.parser }

func (s *ArgumentsContext) LPAREN() antlr.TerminalNode {
	return s.GetToken(ClassAdParserLPAREN, 0)
}

func (s *ArgumentsContext) RPAREN() antlr.TerminalNode {
	return s.GetToken(ClassAdParserRPAREN, 0)
}

func (s *ArgumentsContext) AllExpression() []IExpressionContext {
	children := s.GetChildren()
	len := 0
	for _, ctx := range children {
		if _, ok := ctx.(IExpressionContext); ok {
			len++
		}
	}

	tst := make([]IExpressionContext, len)
	i := 0
	for _, ctx := range children {
		if t, ok := ctx.(IExpressionContext); ok {
			tst[i] = t.(IExpressionContext)
			i++
		}
	}

	return tst
}

func (s *ArgumentsContext) Expression(i int) IExpressionContext {
	var t antlr.RuleContext
	j := 0
	for _, ctx := range s.GetChildren() {
		if _, ok := ctx.(IExpressionContext); ok {
			if j == i {
				t = ctx.(antlr.RuleContext)
				break
			}
			j++
		}
	}

	if t == nil {
		return nil
	}

	return t.(IExpressionContext)
}

func (s *ArgumentsContext) AllCOMMA() []antlr.TerminalNode {
	return s.GetTokens(ClassAdParserCOMMA)
}

func (s *ArgumentsContext) COMMA(i int) antlr.TerminalNode {
	return s.GetToken(ClassAdParserCOMMA, i)
}

func (s *ArgumentsContext) AllSEMICOLON() []antlr.TerminalNode {
	return s.GetTokens(ClassAdParserSEMICOLON)
}

func (s *ArgumentsContext) SEMICOLON(i int) antlr.TerminalNode {
	return s.GetToken(ClassAdParserSEMICOLON, i)
}

func (s *ArgumentsContext) GetRuleContext() antlr.RuleContext {
	return s
}

func (s *ArgumentsContext) ToStringTree(ruleNames []string, recog antlr.Recognizer) string {
	return antlr.TreesStringTree(s, ruleNames, recog)
}

func (p *ClassAdParser) Arguments() (localctx IArgumentsContext) {
	localctx = NewArgumentsContext(p, p.GetParserRuleContext(), p.GetState())
	p.EnterRule(localctx, 22, ClassAdParserRULE_arguments)
	var _la int

	p.EnterOuterAlt(localctx, 1)
	{
		p.SetState(118)
		p.Match(ClassAdParserLPAREN)
		if p.HasError() {
			// Recognition error - abort rule
			goto errorExit
		}
	}
	p.SetState(127)
	p.GetErrorHandler().Sync(p)
	if p.HasError() {
		goto errorExit
	}
	_la = p.GetTokenStream().LA(1)

	if (int64(_la) & ^0x3f) == 0 && ((int64(1)<<_la)&68895778013214) != 0 {
		{
			p.SetState(119)
			p.Expression()
		}
		p.SetState(124)
		p.GetErrorHandler().Sync(p)
		if p.HasError() {
			goto errorExit
		}
		_la = p.GetTokenStream().LA(1)

		for _la == ClassAdParserCOMMA || _la == ClassAdParserSEMICOLON {
			{
				p.SetState(120)
				_la = p.GetTokenStream().LA(1)

				if !(_la == ClassAdParserCOMMA || _la == ClassAdParserSEMICOLON) {
					p.GetErrorHandler().RecoverInline(p)
				} else {
					p.GetErrorHandler().ReportMatch(p)
					p.Consume()
				}
			}
			{
				p.SetState(121)
				p.Expression()
			}

			p.SetState(126)
			p.GetErrorHandler().Sync(p)
			if p.HasError() {
				goto errorExit
			}
			_la = p.GetTokenStream().LA(1)
		}

	}
	{
		p.SetState(129)
		p.Match(ClassAdParserRPAREN)
		if p.HasError() {
			// Recognition error - abort rule
			goto errorExit
		}
	}

	goto errorExit
errorExit:
	if p.HasError() {
		v := p.GetError()
		localctx.SetException(v)
		p.GetErrorHandler().ReportError(p, v)
		p.GetErrorHandler().Recover(p, v)
		p.SetError(nil)
	}
	p.ExitRule()
	return localctx
}

// IListContext is an interface to support dynamic dispatch.
type IListContext interface {
	antlr.ParserRuleContext

	// GetParser returns the parser.
	GetParser() antlr.Parser

	// Getter signatures
	LBRACE() antlr.TerminalNode
	RBRACE() antlr.TerminalNode
	AllExpression() []IExpressionContext
	Expression(i int) IExpressionContext
	AllCOMMA() []antlr.TerminalNode
	COMMA(i int) antlr.TerminalNode

	// IsListContext differentiates from other interfaces.
	IsListContext()
}

type ListContext struct {
	antlr.BaseParserRuleContext
	parser antlr.Parser
}

func NewEmptyListContext() *ListContext {
	var p = new(ListContext)
	antlr.InitBaseParserRuleContext(&p.BaseParserRuleContext, nil, -1)
	p.RuleIndex = ClassAdParserRULE_list
	return p
}

func InitEmptyListContext(p *ListContext) {
	antlr.InitBaseParserRuleContext(&p.BaseParserRuleContext, nil, -1)
	p.RuleIndex = ClassAdParserRULE_list
}

func (*ListContext) IsListContext() {}

func NewListContext(parser antlr.Parser, parent antlr.ParserRuleContext, invokingState int) *ListContext {
	var p = new(ListContext)

	antlr.InitBaseParserRuleContext(&p.BaseParserRuleContext, parent, invokingState)

	p.parser = parser
	p.RuleIndex = ClassAdParserRULE_list

	return p
}

func (s *ListContext) GetParser() antlr.Parser { return s.parser }

func (s *ListContext) LBRACE() antlr.TerminalNode {
	return s.GetToken(ClassAdParserLBRACE, 0)
}

func (s *ListContext) RBRACE() antlr.TerminalNode {
	return s.GetToken(ClassAdParserRBRACE, 0)
}

func (s *ListContext) AllExpression() []IExpressionContext {
	children := s.GetChildren()
	len := 0
	for _, ctx := range children {
		if _, ok := ctx.(IExpressionContext); ok {
			len++
		}
	}

	tst := make([]IExpressionContext, len)
	i := 0
	for _, ctx := range children {
		if t, ok := ctx.(IExpressionContext); ok {
			tst[i] = t.(IExpressionContext)
			i++
		}
	}

	return tst
}

func (s *ListContext) Expression(i int) IExpressionContext {
	var t antlr.RuleContext
	j := 0
	for _, ctx := range s.GetChildren() {
		if _, ok := ctx.(IExpressionContext); ok {
			if j == i {
				t = ctx.(antlr.RuleContext)
				break
			}
			j++
		}
	}

	if t == nil {
		return nil
	}

	return t.(IExpressionContext)
}

func (s *ListContext) AllCOMMA() []antlr.TerminalNode {
	return s.GetTokens(ClassAdParserCOMMA)
}

func (s *ListContext) COMMA(i int) antlr.TerminalNode {
	return s.GetToken(ClassAdParserCOMMA, i)
}

func (s *ListContext) GetRuleContext() antlr.RuleContext {
	return s
}

func (s *ListContext) ToStringTree(ruleNames []string, recog antlr.Recognizer) string {
	return antlr.TreesStringTree(s, ruleNames, recog)
}

func (p *ClassAdParser) List() (localctx IListContext) {
	localctx = NewListContext(p, p.GetParserRuleContext(), p.GetState())
	p.EnterRule(localctx, 24, ClassAdParserRULE_list)
	var _la int

	p.EnterOuterAlt(localctx, 1)
	{
		p.SetState(131)
		p.Match(ClassAdParserLBRACE)
		if p.HasError() {
			// Recognition error - abort rule
			goto errorExit
		}
	}
	p.SetState(140)
	p.GetErrorHandler().Sync(p)
	if p.HasError() {
		goto errorExit
	}
	_la = p.GetTokenStream().LA(1)

	if (int64(_la) & ^0x3f) == 0 && ((int64(1)<<_la)&68895778013214) != 0 {
		{
			p.SetState(132)
			p.Expression()
		}
		p.SetState(137)
		p.GetErrorHandler().Sync(p)
		if p.HasError() {
			goto errorExit
		}
		_la = p.GetTokenStream().LA(1)

		for _la == ClassAdParserCOMMA {
			{
				p.SetState(133)
				p.Match(ClassAdParserCOMMA)
				if p.HasError() {
					// Recognition error - abort rule
					goto errorExit
				}
			}
			{
				p.SetState(134)
				p.Expression()
			}

			p.SetState(139)
			p.GetErrorHandler().Sync(p)
			if p.HasError() {
				goto errorExit
			}
			_la = p.GetTokenStream().LA(1)
		}

	}
	{
		p.SetState(142)
		p.Match(ClassAdParserRBRACE)
		if p.HasError() {
			// Recognition error - abort rule
			goto errorExit
		}
	}

	goto errorExit
errorExit:
	if p.HasError() {
		v := p.GetError()
		localctx.SetException(v)
		p.GetErrorHandler().ReportError(p, v)
		p.GetErrorHandler().Recover(p, v)
		p.SetError(nil)
	}
	p.ExitRule()
	return localctx
}

// IRecordContext is an interface to support dynamic dispatch.
type IRecordContext interface {
	antlr.ParserRuleContext

	// GetParser returns the parser.
	GetParser() antlr.Parser

	// Getter signatures
	LBRACKET() antlr.TerminalNode
	RBRACKET() antlr.TerminalNode
	AllAttribute() []IAttributeContext
	Attribute(i int) IAttributeContext
	AllSEMICOLON() []antlr.TerminalNode
	SEMICOLON(i int) antlr.TerminalNode

	// IsRecordContext differentiates from other interfaces.
	IsRecordContext()
}

type RecordContext struct {
	antlr.BaseParserRuleContext
	parser antlr.Parser
}

func NewEmptyRecordContext() *RecordContext {
	var p = new(RecordContext)
	antlr.InitBaseParserRuleContext(&p.BaseParserRuleContext, nil, -1)
	p.RuleIndex = ClassAdParserRULE_record
	return p
}

func InitEmptyRecordContext(p *RecordContext) {
	antlr.InitBaseParserRuleContext(&p.BaseParserRuleContext, nil, -1)
	p.RuleIndex = ClassAdParserRULE_record
}

func (*RecordContext) IsRecordContext() {}

func NewRecordContext(parser antlr.Parser, parent antlr.ParserRuleContext, invokingState int) *RecordContext {
	var p = new(RecordContext)

	antlr.InitBaseParserRuleContext(&p.BaseParserRuleContext, parent, invokingState)

	p.parser = parser
	p.RuleIndex = ClassAdParserRULE_record

	return p
}

func (s *RecordContext) GetParser() antlr.Parser { return s.parser }

func (s *RecordContext) LBRACKET() antlr.TerminalNode {
	return s.GetToken(ClassAdParserLBRACKET, 0)
}

func (s *RecordContext) RBRACKET() antlr.TerminalNode {
	return s.GetToken(ClassAdParserRBRACKET, 0)
}

func (s *RecordContext) AllAttribute() []IAttributeContext {
	children := s.GetChildren()
	len := 0
	for _, ctx := range children {
		if _, ok := ctx.(IAttributeContext); ok {
			len++
		}
	}

	tst := make([]IAttributeContext, len)
	i := 0
	for _, ctx := range children {
		if t, ok := ctx.(IAttributeContext); ok {
			tst[i] = t.(IAttributeContext)
			i++
		}
	}

	return tst
}

func (s *RecordContext) Attribute(i int) IAttributeContext {
	var t antlr.RuleContext
	j := 0
	for _, ctx := range s.GetChildren() {
		if _, ok := ctx.(IAttributeContext); ok {
			if j == i {
				t = ctx.(antlr.RuleContext)
				break
			}
			j++
		}
	}

	if t == nil {
		return nil
	}

	return t.(IAttributeContext)
}

func (s *RecordContext) AllSEMICOLON() []antlr.TerminalNode {
	return s.GetTokens(ClassAdParserSEMICOLON)
}

func (s *RecordContext) SEMICOLON(i int) antlr.TerminalNode {
	return s.GetToken(ClassAdParserSEMICOLON, i)
}

func (s *RecordContext) GetRuleContext() antlr.RuleContext {
	return s
}

func (s *RecordContext) ToStringTree(ruleNames []string, recog antlr.Recognizer) string {
	return antlr.TreesStringTree(s, ruleNames, recog)
}

func (p *ClassAdParser) Record() (localctx IRecordContext) {
	localctx = NewRecordContext(p, p.GetParserRuleContext(), p.GetState())
	p.EnterRule(localctx, 26, ClassAdParserRULE_record)
	var _la int

	p.EnterOuterAlt(localctx, 1)
	{
		p.SetState(144)
		p.Match(ClassAdParserLBRACKET)
		if p.HasError() {
			// Recognition error - abort rule
			goto errorExit
		}
	}
	p.SetState(146)
	p.GetErrorHandler().Sync(p)
	if p.HasError() {
		goto errorExit
	}
	_la = p.GetTokenStream().LA(1)

	if _la == ClassAdParserNAME || _la == ClassAdParserQUOTED_NAME {
		{
			p.SetState(145)
			p.Attribute()
		}

	}
	p.SetState(154)
	p.GetErrorHandler().Sync(p)
	if p.HasError() {
		goto errorExit
	}
	_la = p.GetTokenStream().LA(1)

	for _la == ClassAdParserSEMICOLON {
		{
			p.SetState(148)
			p.Match(ClassAdParserSEMICOLON)
			if p.HasError() {
				// Recognition error - abort rule
				goto errorExit
			}
		}
		p.SetState(150)
		p.GetErrorHandler().Sync(p)
		if p.HasError() {
			goto errorExit
		}
		_la = p.GetTokenStream().LA(1)

		if _la == ClassAdParserNAME || _la == ClassAdParserQUOTED_NAME {
			{
				p.SetState(149)
				p.Attribute()
			}

		}

		p.SetState(156)
		p.GetErrorHandler().Sync(p)
		if p.HasError() {
			goto errorExit
		}
		_la = p.GetTokenStream().LA(1)
	}
	{
		p.SetState(157)
		p.Match(ClassAdParserRBRACKET)
		if p.HasError() {
			// Recognition error - abort rule
			goto errorExit
		}
	}

	goto errorExit
errorExit:
	if p.HasError() {
		v := p.GetError()
		localctx.SetException(v)
		p.GetErrorHandler().ReportError(p, v)
		p.GetErrorHandler().Recover(p, v)
		p.SetError(nil)
	}
	p.ExitRule()
	return localctx
}

// IAttributeContext is an interface to support dynamic dispatch.
type IAttributeContext interface {
	antlr.ParserRuleContext

	// GetParser returns the parser.
	GetParser() antlr.Parser

	// Getter signatures
	Name() INameContext
	ASSIGN() antlr.TerminalNode
	Expression() IExpressionContext

	// IsAttributeContext differentiates from other interfaces.
	IsAttributeContext()
}

type AttributeContext struct {
	antlr.BaseParserRuleContext
	parser antlr.Parser
}

func NewEmptyAttributeContext() *AttributeContext {
	var p = new(AttributeContext)
	antlr.InitBaseParserRuleContext(&p.BaseParserRuleContext, nil, -1)
	p.RuleIndex = ClassAdParserRULE_attribute
	return p
}

func InitEmptyAttributeContext(p *AttributeContext) {
	antlr.InitBaseParserRuleContext(&p.BaseParserRuleContext, nil, -1)
	p.RuleIndex = ClassAdParserRULE_attribute
}

func (*AttributeContext) IsAttributeContext() {}

func NewAttributeContext(parser antlr.Parser, parent antlr.ParserRuleContext, invokingState int) *AttributeContext {
	var p = new(AttributeContext)

	antlr.InitBaseParserRuleContext(&p.BaseParserRuleContext, parent, invokingState)

	p.parser = parser
	p.RuleIndex = ClassAdParserRULE_attribute

	return p
}

func (s *AttributeContext) GetParser() antlr.Parser { return s.parser }

func (s *AttributeContext) Name() INameContext {
	var t antlr.RuleContext
	for _, ctx := range s.GetChildren() {
		if _, ok := ctx.(INameContext); ok {
			t = ctx.(antlr.RuleContext)
			break
		}
	}

	if t == nil {
		return nil
	}

	return t.(INameContext)
}

func (s *AttributeContext) ASSIGN() antlr.TerminalNode {
	return s.GetToken(ClassAdParserASSIGN, 0)
}

func (s *AttributeContext) Expression() IExpressionContext {
	var t antlr.RuleContext
	for _, ctx := range s.GetChildren() {
		if _, ok := ctx.(IExpressionContext); ok {
			t = ctx.(antlr.RuleContext)
			break
		}
	}

	if t == nil {
		return nil
	}

	return t.(IExpressionContext)
}

func (s *AttributeContext) GetRuleContext() antlr.RuleContext {
	return s
}

func (s *AttributeContext) ToStringTree(ruleNames []string, recog antlr.Recognizer) string {
	return antlr.TreesStringTree(s, ruleNames, recog)
}

func (p *ClassAdParser) Attribute() (localctx IAttributeContext) {
	localctx = NewAttributeContext(p, p.GetParserRuleContext(), p.GetState())
	p.EnterRule(localctx, 28, ClassAdParserRULE_attribute)
	p.EnterOuterAlt(localctx, 1)
	{
		p.SetState(159)
		p.Name()
	}
	{
		p.SetState(160)
		p.Match(ClassAdParserASSIGN)
		if p.HasError() {
			// Recognition error - abort rule
			goto errorExit
		}
	}
	{
		p.SetState(161)
		p.Expression()
	}

	goto errorExit
errorExit:
	if p.HasError() {
		v := p.GetError()
		localctx.SetException(v)
		p.GetErrorHandler().ReportError(p, v)
		p.GetErrorHandler().Recover(p, v)
		p.SetError(nil)
	}
	p.ExitRule()
	return localctx
}

// INameContext is an interface to support dynamic dispatch.
type INameContext interface {
	antlr.ParserRuleContext

	// GetParser returns the parser.
	GetParser() antlr.Parser

	// Getter signatures
	NAME() antlr.TerminalNode
	QUOTED_NAME() antlr.TerminalNode

	// IsNameContext differentiates from other interfaces.
	IsNameContext()
}

type NameContext struct {
	antlr.BaseParserRuleContext
	parser antlr.Parser
}

func NewEmptyNameContext() *NameContext {
	var p = new(NameContext)
	antlr.InitBaseParserRuleContext(&p.BaseParserRuleContext, nil, -1)
	p.RuleIndex = ClassAdParserRULE_name
	return p
}

func InitEmptyNameContext(p *NameContext) {
	antlr.InitBaseParserRuleContext(&p.BaseParserRuleContext, nil, -1)
	p.RuleIndex = ClassAdParserRULE_name
}

func (*NameContext) IsNameContext() {}

func NewNameContext(parser antlr.Parser, parent antlr.ParserRuleContext, invokingState int) *NameContext {
	var p = new(NameContext)

	antlr.InitBaseParserRuleContext(&p.BaseParserRuleContext, parent, invokingState)

	p.parser = parser
	p.RuleIndex = ClassAdParserRULE_name

	return p
}

func (s *NameContext) GetParser() antlr.Parser { return s.parser }

func (s *NameContext) NAME() antlr.TerminalNode {
	return s.GetToken(ClassAdParserNAME, 0)
}

func (s *NameContext) QUOTED_NAME() antlr.TerminalNode {
	return s.GetToken(ClassAdParserQUOTED_NAME, 0)
}

func (s *NameContext) GetRuleContext() antlr.RuleContext {
	return s
}

func (s *NameContext) ToStringTree(ruleNames []string, recog antlr.Recognizer) string {
	return antlr.TreesStringTree(s, ruleNames, recog)
}

func (p *ClassAdParser) Name() (localctx INameContext) {
	localctx = NewNameContext(p, p.GetParserRuleContext(), p.GetState())
	p.EnterRule(localctx, 30, ClassAdParserRULE_name)
	var _la int

	p.EnterOuterAlt(localctx, 1)
	{
		p.SetState(163)
		_la = p.GetTokenStream().LA(1)

		if !(_la == ClassAdParserNAME || _la == ClassAdParserQUOTED_NAME) {
			p.GetErrorHandler().RecoverInline(p)
		} else {
			p.GetErrorHandler().ReportMatch(p)
			p.Consume()
		}
	}

	goto errorExit
errorExit:
	if p.HasError() {
		v := p.GetError()
		localctx.SetException(v)
		p.GetErrorHandler().ReportError(p, v)
		p.GetErrorHandler().Recover(p, v)
		p.SetError(nil)
	}
	p.ExitRule()
	return localctx
}
