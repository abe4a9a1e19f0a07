/* Custom forms that the ops of several dialects share. ir/format.h explains the notation. */
#ifndef WEFT_DIALECT_FORMATS_H
#define WEFT_DIALECT_FORMATS_H

#define WF_TERMINATOR_FORMAT "$attrs$[ $values : $types<0>$]"
#define WF_EMPTY_FORMAT "($indices)$attrs : $type<r>"
#define WF_CAST_FORMAT " $value$attrs : $type<0> to $type<r>"
#define WF_DIM_FORMAT "$attrs $value, $index : $type<0>$result<index>"
#define WF_LOAD_FORMAT " $value[$indices]$attrs : $type<0,er>"

#define WF_SLICE_LISTS "$mixed<static_offsets> $mixed<static_sizes> $mixed<static_strides>$segments"
#define WF_SLICE_FORMAT " $value" WF_SLICE_LISTS "$attrs : $type<0> to $type<r>"
#define WF_COLLAPSE_FORMAT " $value $attr<reassociation>$attrs : $type<0> into $type<r>"
/* Until MLIR 18 there was no output_shape. */
#define WF_EXPAND_FORMAT                                                               \
    " $value $attr<reassociation>$[ output_shape $mixed<static_output_shape>$]$attrs " \
    ": $type<0> into $type<r>"

#define WF_TOSA_FORMAT "$custom_only$[ $values$]$keyword_attrs : $signature"

#endif
