/* Custom forms that many ops share. */
#ifndef WEFT_DIALECT_FORMATS_H
#define WEFT_DIALECT_FORMATS_H

#define WF_TOSA_FORMAT NULL

#endif
