// The syntax of ClassAd expressions and new-style ads.
//
// Runs of operators are flat lists here, and package classad gives them their
// precedence. That keeps the grammar LL(1), which is what ANTLR parses fastest,
// and keeps a long chain from becoming a deep recursion.
grammar ClassAd;

wholeExpression : expression EOF ;
wholeRecord     : record EOF ;

// c ? a : b, and a ? : b. Groups right to left.
expression : chain branch* ;
branch     : QUESTION expression? COLON chain ;

// Loosest first, a line a level. Each groups left to right.
chain : operand (infix operand)* ;
infix
    : OR
    | AND
    | BIT_OR
    | BIT_XOR
    | BIT_AND
    | EQUAL | NOT_EQUAL | IS | ISNT
    | LESS | LESS_EQUAL | GREATER | GREATER_EQUAL
    | SHIFT_LEFT | SHIFT_RIGHT | SHIFT_RIGHT_UNSIGNED
    | PLUS | MINUS
    | TIMES | DIVIDE | MODULO
    ;

// A minus that touches a number is the number's sign. That is the only minus
// that may follow ELVIS.
operand  : (MINUS | PLUS | NOT | BIT_NOT)* postfixed fallback* ;
fallback : ELVIS MINUS? postfixed ;

postfixed : primary suffix* ;
suffix    : DOT name | LBRACKET expression RBRACKET ;

primary
    : INTEGER | REAL | STRING | TRUE | FALSE | UNDEFINED | ERROR
    | name arguments?
    | DOT name
    | LPAREN expression RPAREN
    | list
    | record
    ;

arguments : LPAREN (expression ((COMMA | SEMICOLON) expression)*)? RPAREN ;
list      : LBRACE (expression (COMMA expression)*)? RBRACE ;
record    : LBRACKET attribute? (SEMICOLON attribute?)* RBRACKET ;
attribute : name ASSIGN expression ;
name      : NAME | QUOTED_NAME ;

TRUE      options { caseInsensitive = true; } : 'true' ;
FALSE     options { caseInsensitive = true; } : 'false' ;
UNDEFINED options { caseInsensitive = true; } : 'undefined' ;
ERROR     options { caseInsensitive = true; } : 'error' ;
IS        options { caseInsensitive = true; } : '=?=' | 'is' ;
ISNT      options { caseInsensitive = true; } : '=!=' | 'isnt' ;

OR                   : '||' ;
AND                  : '&&' ;
BIT_OR               : '|' ;
BIT_XOR              : '^' ;
BIT_AND              : '&' ;
EQUAL                : '==' ;
NOT_EQUAL            : '!=' ;
LESS                 : '<' ;
LESS_EQUAL           : '<=' ;
GREATER              : '>' ;
GREATER_EQUAL        : '>=' ;
SHIFT_LEFT           : '<<' ;
SHIFT_RIGHT          : '>>' ;
SHIFT_RIGHT_UNSIGNED : '>>>' ;
PLUS                 : '+' ;
MINUS                : '-' ;
TIMES                : '*' ;
DIVIDE               : '/' ;
MODULO               : '%' ;
NOT                  : '!' ;
BIT_NOT              : '~' ;
ELVIS                : '?:' ;
QUESTION             : '?' ;
COLON                : ':' ;
ASSIGN               : '=' ;
DOT                  : '.' ;
COMMA                : ',' ;
SEMICOLON            : ';' ;
LPAREN               : '(' ;
RPAREN               : ')' ;
LBRACKET             : '[' ;
RBRACKET             : ']' ;
LBRACE               : '{' ;
RBRACE               : '}' ;

INTEGER : '0' | [1-9] DIGIT* ;
REAL    : DIGIT* '.' DIGIT+ EXPONENT? | DIGIT+ EXPONENT ;
NAME    : [A-Za-z_] [A-Za-z0-9_]* ;

// Pieces with only white space between them are one token.
STRING      : DOUBLE_QUOTED (SPACE* DOUBLE_QUOTED)* ;
QUOTED_NAME : SINGLE_QUOTED (SPACE* SINGLE_QUOTED)* ;

WHITE_SPACE   : SPACE+ -> skip ;
LINE_COMMENT  : '//' ~'\n'* -> skip ;
BLOCK_COMMENT : '/*' .*? '*/' -> skip ;

// No rule of the parser takes these two, so each is reported as a whole.
BAD_NUMBER : DIGIT+ '.' | '0' DIGIT+ ;
STRAY      : . ;

fragment DIGIT         : [0-9] ;
fragment EXPONENT      : [eE] [+-]? DIGIT+ ;
fragment SPACE         : [ \t\r\n\f\u000B] ;
fragment DOUBLE_QUOTED : '"' ('\\' . | ~["\\])* '"' ;
fragment SINGLE_QUOTED : '\'' ('\\' . | ~['\\])* '\'' ;
