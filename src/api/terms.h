/* What the public functions on types and on attributes share. Each sets its own guard. */
#ifndef WEFT_API_TERMS_H
#define WEFT_API_TERMS_H

#include "api/api.h"

/* NULL on an error, which is reported. */
const wf_term *wf_parse_public_term(weft_module *module, const char *caller, const char *text);
/* Returns a term that was built from the caller's parts, unless it is too deep or too long to be
 * read back once it is printed. */
const wf_term *wf_within_limits(const char *caller, const wf_term *term);
/* These two take NULL. */
bool wf_public_terms_equal(const char *caller, const wf_term *a, const wf_term *b);
const char *wf_public_term_text(const wf_term *term);

#endif
