/* The scanner. Tokens are spans of the source. Where one is not regular (a shape, a dialect's body),
 * a rule matches its start and scan.c or body.c reads on.
 *
 * Flex writes in its buffer, and writing in a mapped file would copy each page. So it gets a small
 * window of the source, which moves to wherever the next token is. */

%top{
#include "grammar/reader.h"
#include "parser.h"

#define YYSTYPE WF_YYSTYPE
#define YYLTYPE WF_YYLTYPE
#define YY_DECL int wf_next_token(YYSTYPE *yylval_param, YYLTYPE *yylloc_param, void *yyscanner)
#define YY_BUF_SIZE 1024
#define YY_READ_BUF_SIZE INT32_MAX
#define YY_FATAL_ERROR(message) wf_fail(wf_yyget_extra(yyscanner), 0, "%s", message)
}

%option reentrant bison-bridge bison-locations extra-type="wf_parser *"
%option fast 8bit never-interactive nodefault warn
%option noyywrap nounput noinput noyyalloc noyyrealloc noyyfree
%option prefix="wf_yy" outfile="lex.yy.c"

%{
#include "ir/type.h"

enum {
    LEAST_READ = 256
};

#define YY_INPUT(buffer, count, room) (count) = read_on(yyextra, buffer, room)
#define YY_USER_ACTION p->at = span->end = span->begin + (uint32_t)yyleng;

/* Flex scans a token again after each read, so reads grow with it. */
static int read_on(wf_parser *p, char *buffer, int room)
{
    int64_t wanted = wf_max(LEAST_READ, (int64_t)p->window_end - p->at);
    uint32_t count = (uint32_t)wf_min(wf_min(wanted, room), p->length - p->window_end);
    memcpy(buffer, p->text + p->window_end, count);
    p->window_end += count;
    return (int)count;
}

static void move_window(yyscan_t scanner, uint32_t offset);

/* Ends a token that a function has extended. */
#define RETURN_EXTENDED(token)         \
    do {                               \
        wf_lexer_seek(p, span->end);   \
        return token;                  \
    } while (0)

#define RETURN_IF_RECALLED(token, open, close)           \
    if ((value->term = wf_recall(p, span, open, close))) \
        RETURN_EXTENDED(token)
%}

BLANK   [ \t\n\f\v]
DIGIT   [0-9]
HEX     [0-9a-fA-F]
WORD    [a-zA-Z_][a-zA-Z0-9_$.]*
NAME    {DIGIT}+|[a-zA-Z_$.-][a-zA-Z0-9_$.-]*
ALIAS   {DIGIT}+|[a-zA-Z_$-][a-zA-Z0-9_$-]*
STRING  \"([^"\\\n]|\\["\\nt]|\\{HEX}{HEX})*\"
GAP     ({BLANK}|"//".*\n)*
TT      "tt"("core")?"."

%%
    /* A dialect's body runs the scanner within itself, which overwrites yylval and yylloc. */
    YYSTYPE *value = yylval_param;
    wf_source_span *span = yylloc_param;
    wf_parser *p = yyextra;
    /* Matching blanks by a rule would take as long as matching the tokens between them. */
    span->begin = p->at = wf_skip_blanks(p, p->at);
    move_window(yyscanner, span->begin);

[()\[\]}<>,:=*+?-]  return yytext[0];
"->"                return TOK_ARROW;
"{"                 { RETURN_IF_RECALLED(TOK_KNOWN_DICTIONARY, '{', '}'); return '{'; }
"{-#"               { wf_scan_resources(p, span); RETURN_EXTENDED(TOK_RESOURCES); }

"%"{NAME}("#"{DIGIT}+)?  return TOK_VALUE;
"^"{NAME}                return TOK_LABEL;
"@"({WORD}|{STRING})({GAP}"::"{GAP}"@"({WORD}|{STRING}))*  return TOK_SYMBOL;
\"                       { span->end = wf_scan_string(p, span->begin); RETURN_EXTENDED(TOK_STRING); }
{DIGIT}+|"0x"{HEX}+      return TOK_INTEGER;
{DIGIT}+"."{DIGIT}*([eE][-+]?{DIGIT}+)?  return TOK_FLOAT;

[#!]{ALIAS} {
    if (p->text[span->end] != '<')
        return yytext[0] == '#' ? TOK_ATTRIBUTE_ALIAS : TOK_TYPE_ALIAS;
    goto dialect_term;
}
[#!]{NAME} {
dialect_term:
    value->term = wf_scan_dialect_term(p, wf_span_text(p, *span), &span->end);
    RETURN_EXTENDED(p->text[span->begin] == '#' ? TOK_DIALECT_ATTRIBUTE : TOK_KNOWN_TYPE);
}

("tensor"|"memref"){GAP}"<" {
    RETURN_IF_RECALLED(TOK_KNOWN_TYPE, '<', '>');
    value->dimensions = wf_scan_dimensions(p, &span->end, false);
    RETURN_EXTENDED(yytext[0] == 't' ? TOK_TENSOR : TOK_MEMREF);
}
"vector"{GAP}"<" {
    value->dimensions = wf_scan_dimensions(p, &span->end, true);
    RETURN_EXTENDED(TOK_VECTOR);
}
("dense"|"sparse"|"dense_resource"){GAP}"<" {
    span->end = wf_skip_elements(p, span->end - 1);
    RETURN_EXTENDED(TOK_ELEMENTS);
}
[su]?"i"{DIGIT}+|[bt]?"f"{DIGIT}[a-zA-Z0-9]*|"index"|"none" {
    value->term = wf_scalar_type(p->module, wf_span_text(p, *span));
    return value->term ? TOK_SCALAR_TYPE : TOK_WORD;
}

"complex"{GAP}"<"     return TOK_COMPLEX;
"tuple"{GAP}"<"       return TOK_TUPLE;
"array"{GAP}"<"       return TOK_ARRAY;
"strided"{GAP}"<"     return TOK_STRIDED;
"affine_map"{GAP}"<"  return TOK_AFFINE_MAP;
"affine_set"{GAP}"<"  return TOK_AFFINE_SET;
"distinct"{GAP}"["    return TOK_DISTINCT;
"loc"{GAP}"("         { RETURN_IF_RECALLED(TOK_KNOWN_LOCATION, '(', ')'); return TOK_LOC; }
"loc(#"{ALIAS}")"     return TOK_LOCATION_ALIAS;
"callsite"{GAP}"("    return TOK_CALLSITE;

"true"|"false"               return TOK_BOOL;
"unit"                       return TOK_UNIT;
"unknown"                    return TOK_UNKNOWN;
"fused"                      return TOK_FUSED;
"at"                         return TOK_AT;
"to"                         return TOK_TO;
"step"                       return TOK_STEP;
"unsigned"                   return TOK_UNSIGNED;
"iter_args"                  return TOK_ITER_ARGS;
"offset"                     return TOK_OFFSET;
"attributes"                 return TOK_ATTRIBUTES;
"public"|"private"|"nested"  return TOK_VISIBILITY;
"floordiv"|"ceildiv"|"mod"   return TOK_DIVISION;

"builtin."?"module"|{TT}("device"|"cpu")"_module"  return TOK_MODULE;
{TT}"device"                 return TOK_DEVICE;
"func.func"                  return TOK_FUNC;
"scf.for"                    return TOK_FOR;
{WORD}                       return TOK_WORD;

.|\n  wf_refuse_byte(p, span->begin);
<<EOF>> {
    /* An error here should point at the last line that has text. */
    uint32_t end = p->length;
    while (end && wf_is_space(p->text[end - 1]))
        end--;
    *span = (wf_source_span){end, end};
    RETURN_EXTENDED(TOK_YYEOF);
}

%%

/* What yyless does, but in either direction and by any distance. */
static void move_window(yyscan_t scanner, uint32_t offset)
{
    struct yyguts_t *yyg = scanner;
    YY_BUFFER_STATE window = YY_CURRENT_BUFFER_LVALUE;
    uint32_t end = yyextra->window_end;
    *yyg->yy_c_buf_p = yyg->yy_hold_char;
    if (offset < end && end - offset <= (uint32_t)yyg->yy_n_chars) {
        yyg->yy_c_buf_p = window->yy_ch_buf + yyg->yy_n_chars - (end - offset);
        yyg->yy_hold_char = *yyg->yy_c_buf_p;
    } else {
        yy_flush_buffer(window, scanner);
        yyextra->window_end = offset;
    }
}

/* Each block starts with its size, which wf_yyrealloc needs. */
void *wf_yyalloc(yy_size_t size, yyscan_t scanner)
{
    size_t *block = wf_alloc(wf_yyget_extra(scanner)->scratch, sizeof *block + size);
    *block = size;
    return block + 1;
}

/* Flex only ever grows a block. */
void *wf_yyrealloc(void *memory, yy_size_t size, yyscan_t scanner)
{
    return memcpy(wf_yyalloc(size, scanner), memory, ((size_t *)memory)[-1]);
}

void wf_yyfree(void *memory, yyscan_t scanner)
{
    (void)memory;
    (void)scanner;
}

void wf_lexer_open(wf_parser *p)
{
    wf_yylex_init_extra(p, &p->scanner);
}
