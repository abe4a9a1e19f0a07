/* MLIR's generic form, and the few custom forms that no format can say. The text of any other op is
 * read by formatted.c or opaque.c, which come back here for its types, attributes and regions. */

%require "3.6"
%define api.pure full
%define api.prefix {wf_yy}
%define api.token.prefix {TOK_}
%define api.location.type {wf_source_span}
%define api.header.include {"parser.h"}
%define parse.error custom
%locations
%param {wf_parser *p}
%expect 0

%code requires {
#include "grammar/build.h"
}

%code provides {
int wf_next_token(WF_YYSTYPE *value, wf_source_span *span, void *scanner);
}

%code {
#include "ir/attr.h"

#define YYMALLOC(size) wf_alloc(p->scratch, size)
#define YYFREE(memory) ((void)0)
#define YYLLOC_DEFAULT(span, parts, count)                                           \
    do {                                                                             \
        (span).begin = (count) ? YYRHSLOC(parts, 1).begin : YYRHSLOC(parts, 0).end;  \
        (span).end = YYRHSLOC(parts, count).end;                                     \
    } while (0)

static int wf_yylex(WF_YYSTYPE *value, wf_source_span *span, wf_parser *p)
{
#define X(name) [WF_CUE_##name] = TOK_##name,
    static const int tokens[] = {WF_CUES(X)};
#undef X
    wf_cue cue = p->cue;
    if (cue == WF_NO_CUE)
        return wf_next_token(value, span, p->scanner);
    p->cue = WF_NO_CUE;
    return tokens[cue];
}

/* Syntax errors have their own function, so this one means that the stack is full. */
static void wf_yyerror(const wf_source_span *span, wf_parser *p, const char *message)
{
    (void)message;
    wf_fail(p, span->begin, "nesting is too deep");
}

/* The #name in loc(#name), which is one token since nearly every op has one. */
#define ALIAS_IN(span) wf_alias_at(p, (wf_source_span){(span).begin + 4, (span).end - 1})

#define ACCEPT_PIECE(term, span)        \
    do {                                \
        p->parsed = term;               \
        p->parsed_end = (span).end;     \
        YYACCEPT;                       \
    } while (0)
}

%union {
    const wf_term *term;
    const wf_dimensions *dimensions;
    const wf_function_head *function;
    weft_op *op;
    wf_signature signature;
    size_t count;
    int64_t number;
    bool flag;
}

%token START_FILE START_TERM START_TYPE START_ATTRIBUTE START_AFFINE_MAP START_LOCATION
%token END_OF_OP END_OF_ALIASES END_OF_ARGUMENTS
%token VALUE "a %value" LABEL "a ^label" SYMBOL "a @symbol" STRING "a string" WORD "a name"
%token INTEGER "an integer" FLOAT "a float" ARROW "'->'" RESOURCES "'{-#'" ELEMENTS "'dense<'"
%token LOCATION_ALIAS ATTRIBUTE_ALIAS "an #alias" TYPE_ALIAS "a !type alias"
%token <term> SCALAR_TYPE KNOWN_TYPE KNOWN_DICTIONARY KNOWN_LOCATION DIALECT_ATTRIBUTE
%token <dimensions> TENSOR MEMREF VECTOR
%token COMPLEX TUPLE ARRAY STRIDED AFFINE_MAP AFFINE_SET DISTINCT LOC "'loc('" CALLSITE "'callsite('"
%token BOOL "true or false" UNIT UNKNOWN "'unknown'" FUSED "'fused'" AT "'at'" TO "'to'"
%token STEP "'step'" UNSIGNED "'unsigned'" ITER_ARGS "'iter_args'" OFFSET "'offset'"
%token ATTRIBUTES "'attributes'"
%token VISIBILITY DIVISION "'mod'"
%token MODULE DEVICE FUNC FOR

%type <op> any_op custom_op
%type <term> type plain_type shaped_type colon_type attribute plain_attribute array dictionary
%type <term> attributes keyword_attributes properties entry symbol optional_symbol device
%type <term> location given_location place compound_place fused_metadata
%type <function> function_head
%type <signature> signature
%type <count> types type_list result_types attribute_list elements entries entry_list places place_list
%type <count> operands operand_list array_elements strides stride_list
%type <count> function_results function_result_list loop_results
%type <count> memref_parts affine_map affine_results affine_result_list constraints constraint_list
%type <number> extent
%type <flag> loop_head loop_sign

%left '+' '-'
%left '*' DIVISION
%precedence NEGATION

%%

/* A piece is accepted at its last token. Only an attribute may have to look at the next. */
start:
  START_FILE { wf_open_file(p); } top_level { wf_close_file(p); }
| START_TERM attribute { p->parsed = $2; }
| START_TYPE type { ACCEPT_PIECE($2, @2); }
| START_ATTRIBUTE attribute { ACCEPT_PIECE($2, @2); }
| START_AFFINE_MAP affine_map { ACCEPT_PIECE(wf_read_affine_map(p, @2, $2), @2); }
| START_LOCATION given_location { ACCEPT_PIECE($2, @2); }
;

top_level:
  %empty
| top_level op { p->aliases_before_last_op = p->module->aliases.count; }
| top_level alias_name '=' attribute { wf_define_alias(p, wf_alias_at(p, @2), $4); }
| top_level alias_name END_OF_ALIASES
| top_level TYPE_ALIAS '=' type { wf_define_alias(p, wf_alias_at(p, @2), $4); }
| top_level RESOURCES
;

/* Ops, regions and blocks */

op: unnamed_op | result_list '=' unnamed_op;
unnamed_op: any_op location { $1->location = $2; } | generic_name END_OF_OP;

result_list: result | result_list ',' result;
result:
  VALUE { wf_push_result(p, @1, NULL); }
| VALUE ':' INTEGER { wf_push_result(p, @1, &@3); }
;

any_op:
  generic_name '(' operands ')' successors properties regions attributes ':' signature
    { $$ = wf_read_generic_op(p, $properties, $attributes, $signature); }
| op_text END_OF_OP { $$ = wf_end_op_text(p); }
| custom_op
;

/* These reduce with no lookahead, so the text that follows is still unread. */
generic_name: STRING { wf_read_generic_ops(p, @1); };
alias_name: ATTRIBUTE_ALIAS { wf_read_location_aliases(p, @1); };
op_text:
  WORD { wf_begin_op_text(p, @1); }
| op_text region { wf_resume_op_text(p, @2); }
;

operands: %empty { $$ = 0; } | operand_list;
operand_list:
  VALUE { wf_push_operand(p, @1); $$ = 1; }
| operand_list ',' VALUE { wf_push_operand(p, @3); $$ = $1 + 1; }
;
operand: VALUE { wf_push_operand(p, @1); };

successors: %empty | '[' successor_list ']';
successor_list: successor | successor_list ',' successor;
successor: LABEL { wf_push_successor(p, @1); };

properties: %empty { $$ = NULL; } | '<' attribute '>' { $$ = $2; };
attributes: %empty { $$ = NULL; } | dictionary;
keyword_attributes: %empty { $$ = NULL; } | ATTRIBUTES dictionary { $$ = $2; };

regions: %empty | '(' region_list ')';
region_list: region | region_list ',' region;
region: region_start ops blocks '}' { wf_close_region(p); };
region_start: '{' { wf_open_region(p, @1); };

blocks: %empty | blocks block_start ops;
block_start: LABEL block_arguments ':' { wf_start_block(p, @1); };
block_arguments: %empty | '(' ')' | '(' block_argument_list ')';
block_argument_list: block_argument | block_argument_list ',' block_argument;
block_argument: VALUE ':' type location { wf_push_argument(p, @1, $3, NULL, $4); };

ops: %empty | ops op;

/* Custom forms */

custom_op:
  MODULE { wf_begin_op(p, @1); } optional_symbol keyword_attributes region
    { $$ = wf_read_module(p, $optional_symbol, $keyword_attributes); }
| DEVICE symbol '=' device attributes
    { wf_begin_op(p, @1); $$ = wf_read_device(p, $symbol, $device, $attributes); }
| function_head { $$ = wf_read_function(p, $1, false); }
| function_head region { $$ = wf_read_function(p, $1, true); }
| loop_head region attributes { $$ = wf_read_loop(p, $1, $3); }
;

optional_symbol: %empty { $$ = NULL; } | symbol;

/* The attribute is named after the op, which stands three places down the stack. */
device:
  '<' { $$ = wf_read_device_body(p, @-2, @1); }
| DIALECT_ATTRIBUTE
| ATTRIBUTE_ALIAS { $$ = wf_use_alias(p, @1); }
;

function_head:
  FUNC visibility symbol function_arguments ')' function_results keyword_attributes
    { wf_begin_op(p, @1);
      $$ = wf_read_function_head(p, @visibility, $symbol, $function_results, $keyword_attributes); }
;
visibility: %empty | VISIBILITY;
function_arguments: arguments_start | arguments_start function_argument_list | arguments_start END_OF_ARGUMENTS;
arguments_start: '(' { wf_read_named_arguments(p, @1); };
function_argument_list: function_argument | function_argument_list ',' function_argument;
function_argument:
  VALUE ':' type attributes location { wf_push_argument(p, @1, $3, $4, $5); }
| type attributes location { wf_push_argument(p, @1, $1, $2, $3); }
;
function_results:
  %empty { $$ = 0; }
| ARROW plain_type { wf_push_term(p, $2); wf_push_term(p, NULL); $$ = 1; }
| ARROW '(' ')' { $$ = 0; }
| ARROW '(' function_result_list ')' { $$ = $3; }
;
function_result_list:
  function_result { $$ = 1; }
| function_result_list ',' function_result { $$ = $1 + 1; }
;
function_result: type attributes { wf_push_term(p, $1); wf_push_term(p, $2); };

loop_head:
  FOR loop_sign loop_variable TO operand STEP operand loop_results colon_type
    { wf_begin_op(p, @1); wf_read_loop_head(p, $loop_results, $colon_type); $$ = $loop_sign; }
;
loop_sign: %empty { $$ = false; } | UNSIGNED { $$ = true; };
loop_variable: VALUE '=' operand { wf_push_argument(p, @1, NULL, NULL, NULL); };
loop_variables: loop_variable | loop_variables ',' loop_variable;
loop_results:
  %empty { $$ = 0; }
| ITER_ARGS '(' ')' ARROW result_types { $$ = $result_types; }
| ITER_ARGS '(' loop_variables ')' ARROW result_types { $$ = $result_types; }
;

/* Types */

type: plain_type | signature { $$ = wf_read_function_type(p, @1, $1); };

plain_type:
  SCALAR_TYPE
| KNOWN_TYPE
| TYPE_ALIAS { $$ = wf_use_alias(p, @1); }
| shaped_type
| VECTOR type '>' { $$ = wf_read_vector(p, @$, $1, $2); }
| COMPLEX type '>' { wf_push_term(p, $2); $$ = wf_read_list(p, @$, WF_COMPLEX_TYPE, "complex<", 1, ">"); }
| TUPLE types '>' { $$ = wf_read_list(p, @$, WF_TUPLE_TYPE, "tuple<", $2, ">"); }
;

shaped_type:
  TENSOR type '>' { $$ = wf_read_tensor(p, @$, $1, $2, NULL); }
| TENSOR type ',' attribute '>' { $$ = wf_read_tensor(p, @$, $1, $2, $4); }
| MEMREF memref_parts '>' { $$ = wf_read_memref(p, @$, $1, $2); }
;
memref_parts:
  type { wf_push_term(p, $1); $$ = 1; }
| memref_parts ',' attribute { wf_push_term(p, $3); $$ = $1 + 1; }
;

signature: '(' types ')' ARROW result_types { $$ = (wf_signature){(uint32_t)$2, (uint32_t)$5}; };
result_types: plain_type { wf_push_term(p, $1); $$ = 1; } | '(' types ')' { $$ = $2; };
types: %empty { $$ = 0; } | type_list;
type_list:
  type { wf_push_term(p, $1); $$ = 1; }
| type_list ',' type { wf_push_term(p, $3); $$ = $1 + 1; }
;
colon_type: %empty { $$ = NULL; } | ':' type { $$ = $2; };

/* Attributes */

attribute: plain_attribute | dictionary;

plain_attribute:
  type
| array
| symbol
| signed_integer colon_type { $$ = wf_read_integer(p, @1, $2); }
| signed_float colon_type { $$ = wf_read_float(p, @1, $2); }
| STRING colon_type { $$ = wf_read_literal(p, WF_STRING, @1, $2); }
| BOOL { $$ = wf_bool_attr(p->module, p->text[@1.begin] == 't'); }
| UNIT { $$ = p->module->unit; }
| ATTRIBUTE_ALIAS { $$ = wf_use_alias(p, @1); }
| DIALECT_ATTRIBUTE colon_type { $$ = wf_add_type(p, @$, $1, $2); }
| ELEMENTS ':' type { $$ = wf_read_elements(p, @1, $3); }
| ARRAY type '>' { $$ = wf_read_dense_array(p, $2, 0, @2); }
| ARRAY type ':' array_elements '>' { $$ = wf_read_dense_array(p, $2, $4, @4); }
| STRIDED '[' strides ']' '>' { $$ = wf_read_strided(p, @$, $3, 0); }
| STRIDED '[' strides ']' ',' OFFSET ':' extent '>' { $$ = wf_read_strided(p, @$, $3, $extent); }
| AFFINE_MAP affine_map '>' { $$ = wf_read_affine_map(p, @$, $2); }
| AFFINE_SET affine_names ':' '(' constraints ')' '>' { $$ = wf_read_affine_set(p, @$, $5); }
| distinct '<' '>' { $$ = wf_read_prefixed(p, WF_DISTINCT, @1, WF_STR("<>"), WF_NO_TERMS); }
| distinct '<' attribute '>' { $$ = wf_read_prefixed(p, WF_DISTINCT, @1, WF_STR("<\0>"), WF_TERMS($3)); }
| LOC place ')' { $$ = wf_read_location(p, @$, $2); }
| LOCATION_ALIAS { $$ = wf_read_location(p, @1, wf_use_location_alias(p, ALIAS_IN(@1), false)); }
| KNOWN_LOCATION
;

symbol: SYMBOL { $$ = wf_read_symbol(p, @1); };
signed_integer: INTEGER | '-' INTEGER;
signed_float: FLOAT | '-' FLOAT;
distinct: DISTINCT INTEGER ']';

array: '[' elements ']' { $$ = wf_read_list(p, @$, WF_ARRAY, "[", $2, "]"); };
elements: %empty { $$ = 0; } | attribute_list;
attribute_list:
  attribute { wf_push_term(p, $1); $$ = 1; }
| attribute_list ',' attribute { wf_push_term(p, $3); $$ = $1 + 1; }
;

dictionary: KNOWN_DICTIONARY | '{' entries '}' { $$ = wf_read_dictionary(p, @$, $2); };
entries: %empty { $$ = 0; } | entry_list;
entry_list:
  entry { wf_push_term(p, $1); $$ = 1; }
| entry_list ',' entry { wf_push_term(p, $3); $$ = $1 + 1; }
;
entry: key { $$ = wf_read_entry(p, @1, NULL); } | key '=' attribute { $$ = wf_read_entry(p, @1, $3); };
key: word | DIVISION | STRING;

word:
  WORD | SCALAR_TYPE | BOOL | UNIT | UNKNOWN | FUSED | AT | TO | STEP | UNSIGNED | ITER_ARGS | OFFSET
| ATTRIBUTES | VISIBILITY | MODULE | DEVICE | FUNC | FOR
;

/* The element type stands two places down the stack, before the colon. */
array_elements:
  array_element { wf_read_array_element(p, $<term>-1, @1); $$ = 1; }
| array_elements ',' array_element { wf_read_array_element(p, $<term>-1, @3); $$ = $1 + 1; }
;
array_element: signed_integer | signed_float | BOOL;

strides: %empty { $$ = 0; } | stride_list;
stride_list:
  extent { wf_push_int(p, $1); $$ = 1; }
| stride_list ',' extent { wf_push_int(p, $3); $$ = $1 + 1; }
;
extent: '?' { $$ = WF_UNKNOWN; } | signed_integer { $$ = wf_read_int(p, @1); };

/* Affine maps and sets */

affine_map: affine_names ARROW '(' affine_results ')' { $$ = $4; };
affine_names: affine_dims | affine_dims '[' declarations ']';
affine_dims:
  '(' { wf_affine_begin(p); } declarations ')' { p->affine_dims = p->affine_names.count; }
;
declarations: %empty | declaration_list;
declaration_list:
  word { wf_affine_declare(p, @1); }
| declaration_list ',' word { wf_affine_declare(p, @3); }
;

affine_results: %empty { $$ = 0; } | affine_result_list;
affine_result_list:
  expression { $$ = wf_affine_count(p, @1, 1); }
| affine_result_list ',' expression { $$ = wf_affine_count(p, @3, $1 + 1); }
;
constraints: %empty { $$ = 0; } | constraint_list;
constraint_list:
  constraint { $$ = 1; }
| constraint_list ',' constraint { $$ = wf_affine_count(p, @3, $1 + 1); }
;
constraint: expression comparison '=' expression { wf_affine_combine(p, WF_AFFINE_SUBTRACT); };
comparison: '>' | '<' | '=';

expression:
  word { wf_affine_name(p, @1); }
| INTEGER { wf_affine_constant(p, @1); }
| '(' expression ')'
| '-' expression %prec NEGATION { wf_affine_negate(p); }
| expression '+' expression { wf_affine_combine(p, WF_AFFINE_ADD); }
| expression '-' expression { wf_affine_combine(p, WF_AFFINE_SUBTRACT); }
| expression '*' expression { wf_affine_combine(p, WF_AFFINE_MULTIPLY); }
| expression DIVISION expression { wf_affine_divide(p, @2); }
;

/* Locations */

location: %empty { $$ = NULL; } | given_location;
given_location:
  LOCATION_ALIAS { $$ = wf_use_location_alias(p, ALIAS_IN(@1), true); }
| LOC ATTRIBUTE_ALIAS ')' { $$ = wf_use_location_alias(p, wf_alias_at(p, @2), true); }
| LOC compound_place ')' { $$ = wf_read_location(p, @$, $2); }
| KNOWN_LOCATION
;

place: ATTRIBUTE_ALIAS { $$ = wf_use_location_alias(p, wf_alias_at(p, @1), false); } | compound_place;
compound_place:
  simple_place { $$ = wf_read_literal(p, WF_LOCATION, @1, NULL); }
| STRING '(' place ')' { $$ = wf_read_prefixed(p, WF_LOCATION, @1, WF_STR("(\0)"), WF_TERMS($3)); }
| CALLSITE place AT place ')'
    { $$ = wf_read_prefixed(p, WF_LOCATION, @1, WF_STR("\0 at \0)"), WF_TERMS($2, $4)); }
| FUSED fused_metadata '[' places ']' { $$ = wf_read_fused(p, @$, $2, $4); }
| DIALECT_ATTRIBUTE
;
simple_place:
  UNKNOWN
| STRING
| STRING ':' INTEGER
| STRING ':' INTEGER ':' INTEGER
| STRING ':' INTEGER ':' INTEGER TO ':' INTEGER
| STRING ':' INTEGER ':' INTEGER TO INTEGER ':' INTEGER
;
fused_metadata: %empty { $$ = NULL; } | '<' attribute '>' { $$ = $2; };
places: %empty { $$ = 0; } | place_list;
place_list:
  place { wf_push_term(p, $1); $$ = 1; }
| place_list ',' place { wf_push_term(p, $3); $$ = $1 + 1; }
;

%%

/* Long lists of tokens say less than the name of what they start. */
static const char *name_of_choice(const bool *expected)
{
    if (expected[YYSYMBOL_ITER_ARGS] && expected[YYSYMBOL_WORD])
        return expected[YYSYMBOL_INTEGER] ? "an affine expression" : "a name";
    if (expected[YYSYMBOL_STRIDED])
        return "an attribute";
    if (expected[YYSYMBOL_TENSOR])
        return expected[YYSYMBOL_VALUE] ? "an argument" : "a type";
    if (expected[YYSYMBOL_FUNC])
        return expected[YYSYMBOL_RESOURCES] ? "an op or an alias definition" : "an op";
    return expected[YYSYMBOL_CALLSITE] ? "a location" : NULL;
}

/* Tokens that stand for a run of others, which the message names instead. */
static bool is_shortcut(yysymbol_kind_t token)
{
    return token == YYSYMBOL_KNOWN_DICTIONARY || token == YYSYMBOL_END_OF_OP ||
           token == YYSYMBOL_END_OF_ALIASES || token == YYSYMBOL_END_OF_ARGUMENTS ||
          
           token == YYSYMBOL_KNOWN_LOCATION || token == YYSYMBOL_LOCATION_ALIAS;
}

static int yyreport_syntax_error(const yypcontext_t *context, wf_parser *p)
{
    yysymbol_kind_t tokens[YYNTOKENS];
    bool expected[YYNTOKENS] = {false};
    int count = yypcontext_expected_tokens(context, tokens, YYNTOKENS);
    for (int i = 0; i < count; i++)
        expected[tokens[i]] = true;

    wf_text wanted = {.arena = p->scratch};
    const char *choice = name_of_choice(expected);
    for (int i = 0; i < count && !choice; i++)
        if (!is_shortcut(tokens[i]))
            wf_putf(&wanted, "%s%s", wanted.length ? " or " : "", yysymbol_name(tokens[i]));
    choice = choice ? choice : wf_text_c(&wanted);

    wf_source_span span = *yypcontext_location(context);
    wf_fail_at_token(p, span, choice);
}
